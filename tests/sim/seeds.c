#include "sim/seeds.h"

#include "base/memory.h"
#include "base/slice.h"
#include "support/failure_note.h"

#define SEEDS_DEFAULT 200

static const char *program_name;

static uint64_t setting(const char *name, uint64_t fallback)
{
    const char *text = getenv(name); /* NOLINT(concurrency-mt-unsafe): one thread */
    int64_t value;
    return text && slice_to_int64(slice_of(text), &value) ? (uint64_t)value : fallback;
}

bool seeds_are_traced(void)
{
    return setting("LEAT_SIM_SEED", 0) != 0;
}

static void run_scenario(void **state)
{
    const struct scenario *scenario = *state;
    uint64_t first = setting("LEAT_SIM_SEED", setting("LEAT_SIM_FIRST_SEED", 1));
    uint64_t count = seeds_are_traced() ? 1 : setting("LEAT_SIM_SEEDS", SEEDS_DEFAULT);
    for (uint64_t seed = first; seed < first + count; seed++) {
        failure_note_set("replay with: LEAT_SIM_SEED=%" PRIu64 " %s %s\n", seed, program_name,
                         scenario->name);
        scenario->run(seed);
    }
    failure_note_clear();
}

int seeds_run(const char *program, const struct scenario *scenarios, size_t count)
{
    program_name = program;
    struct CMUnitTest *tests = memory_zeroed(count, sizeof *tests);
    for (size_t i = 0; i < count; i++)
        tests[i] = (struct CMUnitTest){scenarios[i].name, run_scenario, NULL,
                                       failure_note_tear_down, (void *)&scenarios[i]};
    int failed = _cmocka_run_group_tests(program, tests, count, NULL, NULL);
    free(tests);
    return failed;
}

void seed_fails(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort();
}
