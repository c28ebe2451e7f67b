#include "cli/terminal/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <time.h>

#include "base/duration.h"
#include "cli/terminal/monotonic.h"

/* A signal handler can reach nothing but a global. */
static volatile sig_atomic_t pending; /* NOLINT(*-avoid-non-const-global-variables) */

static void on_signal(UNUSED int number)
{
    pending = pending + (pending < SIG_ATOMIC_MAX);
}

static void handle_with(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

void interrupt_catch(void)
{
    handle_with(on_signal);
}

/* A terminal that closes can send two, one of them through its shell. */
static void on_hangup(UNUSED int number)
{
    pending = MAX(pending, 1);
}

static void on_quit(UNUSED int number)
{
    pending = MAX(pending, INTERRUPT_COUNT_OF_QUIT);
}

static void handle_unless_ignored(int number, void (*handler)(int))
{
    struct sigaction inherited;
    if (sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
}

void interrupt_catch_hangup_and_quit(void)
{
    handle_unless_ignored(SIGHUP, on_hangup);
    handle_unless_ignored(SIGQUIT, on_quit);
}

void interrupt_release(void)
{
    handle_with(SIG_DFL);
}

bool interrupt_is_pending(void)
{
    return pending;
}

int interrupt_count(void)
{
    return pending;
}

bool interrupt_fail(struct error *error)
{
    error_set(error, "interrupted");
    error->code = EINTR;
    return false;
}

bool interrupt_sleep_until(int64_t deadline_ns)
{
    while (!pending) {
        int64_t left_ns = deadline_ns - monotonic_ns();
        if (left_ns <= 0)
            return true;
        nanosleep(&(struct timespec){.tv_nsec = MIN(left_ns, INTERRUPT_CHECK_MS * NS_PER_MS)},
                  NULL);
    }
    return false;
}

bool interrupt_sleep(int64_t duration_ms)
{
    return interrupt_sleep_until(monotonic_ns() + duration_ms * NS_PER_MS);
}

bool interrupt_await_input(int fd, struct error *error)
{
    while (!pending)
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, INTERRUPT_CHECK_MS) > 0)
            return true;
    return interrupt_fail(error);
}
