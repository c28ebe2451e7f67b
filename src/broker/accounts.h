/* accounts.h: what a port has done with its source's messages, as far as that is durable. */
#ifndef LEAT_BROKER_ACCOUNTS_H
#define LEAT_BROKER_ACCOUNTS_H
#include "broker/cursor.h"

/* Start with a zeroed one. */
struct account {
    uint64_t fates[FATE_COUNT];
    uint64_t lag_messages;
    uint64_t lag_ms;        /* The age of the oldest of those. */
    struct cursor *blocked; /* That of the lowest partition in which it is, or NULL. */
};

struct port_account {
    const char *name;
    bool is_draining; /* The route was replaced by one without it. */
    struct account account;
};

/* The messages that have entered the link, by its source's offsets alone. */
uint64_t accounts_input(const struct topic *source, const struct link *link);
/* Adds one partition's part. If the oldest message is only on disk, this starts a read, and answers
 * from an earlier one: it errs on the old side. */
void accounts_add(struct account *account, struct cursor *cursor);
struct account accounts_of_port(const struct topic *source, uint64_t port_id);
/* Visits its ports, and then those of earlier versions that have messages left. */
void accounts_of_route(const struct topic *source, const struct link *link,
                       void (*visit)(void *context, const struct port_account *port),
                       void *context);
/* By how much the port's counts differ from the input. */
uint64_t accounts_unexplained(const struct account *account, uint64_t input);

void accounts_read_done(struct cursor *cursor);
#endif
