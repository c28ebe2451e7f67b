#include "sim/seeds.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/slice.h"

#define SEEDS_DEFAULT 200

/* Made ahead, so that a signal handler can print it. */
static char replay_hint[256];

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

static void print_hint(UNUSED int signal_number)
{
    if (write(STDERR_FILENO, replay_hint, strlen(replay_hint)) < 0)
        _exit(EXIT_FAILURE);
}

static int end_scenario(UNUSED void **state)
{
    print_hint(0);
    return 0;
}

static void run_scenario(void **state)
{
    const struct scenario *scenario = *state;
    uint64_t first = setting("LEAT_SIM_SEED", 1);
    uint64_t count = seeds_are_traced() ? 1 : setting("LEAT_SIM_SEEDS", SEEDS_DEFAULT);
    for (uint64_t seed = first; seed < first + count; seed++) {
        (void)snprintf(replay_hint, sizeof replay_hint,
                       "replay with: LEAT_SIM_SEED=%" PRIu64 " simulation %s\n", seed,
                       scenario->name);
        scenario->run(seed);
    }
    replay_hint[0] = '\0';
}

int seeds_run(const struct scenario *scenarios, size_t count)
{
    struct CMUnitTest *tests = memory_zeroed(count, sizeof *tests);
    for (size_t i = 0; i < count; i++)
        tests[i] = (struct CMUnitTest){scenarios[i].name, run_scenario, NULL, end_scenario,
                                       (void *)&scenarios[i]};
    (void)signal(SIGABRT, print_hint);
    int failed = _cmocka_run_group_tests("simulation", tests, count, NULL, NULL);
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
