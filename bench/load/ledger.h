/* ledger.h: checks that messages 0 to N-1 each come back once, intact, and that no other does. */
#ifndef LEAT_LOAD_LEDGER_H
#define LEAT_LOAD_LEDGER_H
#include "base/error.h"
#include "base/slice.h"

struct ledger {
    uint64_t expected_count;
    uint64_t seen_count;
    uint8_t *seen; /* One bit for each message. */
};

void ledger_init(struct ledger *ledger, uint64_t expected_count);
/* Fails for a message that is damaged, was never sent, or has been seen before. */
bool ledger_record(struct ledger *ledger, struct slice payload, struct error *error);
/* Fails if any message has not been seen. */
bool ledger_check_whole(const struct ledger *ledger, struct error *error);
void ledger_free(struct ledger *ledger);
#endif
