#include "support/property.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

/* Made ahead of each run, since a signal handler may not format. Empty once all seeds passed. */
static char report[40];
static int report_size;

static void write_report(void)
{
    if (write(STDERR_FILENO, report, (size_t)report_size) >= 0)
        report_size = 0;
}

static void on_abort(int number __attribute__((unused)))
{
    write_report();
}

static void run_seeds(void **state)
{
    const struct property *property = *state;
    (void)sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort}, NULL);
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_set_death_callback(write_report);
#endif
    for (uint64_t seed = 0; seed < property->seed_count; seed++) {
        report_size = snprintf(report, sizeof report, "failed at seed %" PRIu64 "\n", seed);
        property->check(&(struct prng){seed});
    }
    report_size = 0;
}

/* A failed assertion jumps out of the run, and cmocka then calls this. */
static int tear_down(void **state __attribute__((unused)))
{
    write_report();
    return 0;
}

struct CMUnitTest property_test(const char *name, struct property *property)
{
    return (struct CMUnitTest){name, run_seeds, NULL, tear_down, property};
}
