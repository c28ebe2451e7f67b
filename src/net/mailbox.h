/* mailbox.h: carries messages one way between two loops, in order, with one lock and one wake-up
 * for all that the sender posts in a pass. Senders bound what they post. */
#ifndef LEAT_NET_MAILBOX_H
#define LEAT_NET_MAILBOX_H
#include <uv.h>

#include "base/array.h"

struct mail {
    /* Runs on the receiving loop. */
    void (*deliver)(void *context, const struct mail *mail);
    union {
        void *pointer;
        uint64_t number;
    };
};

typedef ARRAY(struct mail) mail_batch;

struct mailbox {
    uv_idle_t flusher; /* On the sending loop. */
    mail_batch posted;
    uv_mutex_t mutex;
    mail_batch in_transit;
    uv_async_t bell; /* On the receiving loop. */
    mail_batch received;
    void *context;
};

/* Neither loop may be running on another thread. The owner closes `flusher` and `bell`, and then
 * calls mailbox_free. */
void mailbox_init(struct mailbox *mailbox, uv_loop_t *sender, uv_loop_t *receiver, void *context);
/* It leaves before the sending loop next sleeps. */
void mailbox_post(struct mailbox *mailbox, struct mail mail);
/* Sends what was posted, now. */
void mailbox_flush(struct mailbox *mailbox);
void mailbox_free(struct mailbox *mailbox);
#endif
