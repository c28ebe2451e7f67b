#include "support/property.h"

#include <inttypes.h>

#include "support/failure_note.h"

static void run_seeds(void **state)
{
    const struct property *property = *state;
    for (uint64_t seed = 0; seed < property->seed_count; seed++) {
        failure_note_set("failed at seed %" PRIu64 "\n", seed);
        property->check(&(struct prng){seed});
    }
    failure_note_clear();
}

struct CMUnitTest property_test(const char *name, struct property *property)
{
    return (struct CMUnitTest){name, run_seeds, NULL, failure_note_tear_down, property};
}
