#include "load/ledger.h"

#include <inttypes.h>

#include "base/memory.h"
#include "load/message.h"

static bool was_seen(const struct ledger *ledger, uint64_t number)
{
    return ledger->seen[number / 8] >> (number % 8) & 1;
}

void ledger_init(struct ledger *ledger, uint64_t expected_count)
{
    *ledger = (struct ledger){
        .expected_count = expected_count,
        .seen = memory_zeroed(expected_count / 8 + 1, 1),
    };
}

bool ledger_record(struct ledger *ledger, struct slice payload, struct error *error)
{
    uint64_t number;
    if (!message_read(payload, &number))
        return error_set(error, "a message came back damaged: %.*s", SLICE_PRINT(payload));
    if (number >= ledger->expected_count)
        return error_set(error, "message %" PRIu64 " came back, but was never sent", number);
    if (was_seen(ledger, number))
        return error_set(error, "message %" PRIu64 " came back twice", number);

    ledger->seen[number / 8] |= (uint8_t)(1U << (number % 8));
    ledger->seen_count++;
    return true;
}

bool ledger_check_whole(const struct ledger *ledger, struct error *error)
{
    if (ledger->seen_count == ledger->expected_count)
        return true;
    uint64_t first = 0;
    while (was_seen(ledger, first))
        first++;
    return error_set(error, "%" PRIu64 " of %" PRIu64 " messages missing, the first is %" PRIu64,
                     ledger->expected_count - ledger->seen_count, ledger->expected_count, first);
}

void ledger_free(struct ledger *ledger)
{
    free(ledger->seen);
}
