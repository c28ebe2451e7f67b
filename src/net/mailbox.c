#include "net/mailbox.h"

#include "base/invariant.h"
#include "base/macros.h"

static void on_bell(uv_async_t *bell)
{
    struct mailbox *mailbox = CONTAINER_OF(bell, struct mailbox, bell);
    uv_mutex_lock(&mailbox->mutex);
    mail_batch arrived = mailbox->in_transit;
    mailbox->in_transit = mailbox->received;
    uv_mutex_unlock(&mailbox->mutex);

    mailbox->received = arrived;
    ARRAY_EACH (mail, &mailbox->received)
        mail->deliver(mailbox->context, mail);
    mailbox->received.count = 0;
}

void mailbox_init(struct mailbox *mailbox, uv_loop_t *sender, uv_loop_t *receiver, void *context)
{
    *mailbox = (struct mailbox){.context = context};
    /* A loop has had its wake-up descriptor since uv_loop_init, so this needs no new one. */
    INVARIANT(uv_async_init(receiver, &mailbox->bell, on_bell) == 0);
    INVARIANT(uv_mutex_init(&mailbox->mutex) == 0);
    uv_idle_init(sender, &mailbox->flusher);
}

void mailbox_flush(struct mailbox *mailbox)
{
    uv_idle_stop(&mailbox->flusher);
    uv_mutex_lock(&mailbox->mutex);
    ARRAY_EACH (mail, &mailbox->posted)
        *ARRAY_PUSH(&mailbox->in_transit) = *mail;
    uv_mutex_unlock(&mailbox->mutex);
    mailbox->posted.count = 0;
    uv_async_send(&mailbox->bell);
}

static void on_flusher(uv_idle_t *flusher)
{
    mailbox_flush(CONTAINER_OF(flusher, struct mailbox, flusher));
}

void mailbox_post(struct mailbox *mailbox, struct mail mail)
{
    if (mailbox->posted.count == 0)
        uv_idle_start(&mailbox->flusher, on_flusher);
    *ARRAY_PUSH(&mailbox->posted) = mail;
}

void mailbox_free(struct mailbox *mailbox)
{
    uv_mutex_destroy(&mailbox->mutex);
    ARRAY_FREE(&mailbox->posted);
    ARRAY_FREE(&mailbox->in_transit);
    ARRAY_FREE(&mailbox->received);
}
