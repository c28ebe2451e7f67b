/* interrupt.h: lets a long command notice SIGINT or SIGTERM, and end with its summary. */
#ifndef LEAT_CLI_TERMINAL_INTERRUPT_H
#define LEAT_CLI_TERMINAL_INTERRUPT_H
#include <stdint.h>

#include "base/error.h"

/* A signal can land just before a wait begins, so no wait may go longer without looking. */
#define INTERRUPT_CHECK_MS 100
#define INTERRUPT_COUNT_OF_QUIT 3

/* From now on, those signals do not end the process. A blocked system call fails with EINTR. */
void interrupt_catch(void);
/* For a command whose programs would outlive it. SIGHUP counts only as a first interrupt, and
 * SIGQUIT as INTERRUPT_COUNT_OF_QUIT. One that is ignored, as under nohup, stays so. */
void interrupt_catch_hangup_and_quit(void);
/* SIGINT and SIGTERM end it again. */
void interrupt_release(void);
bool interrupt_is_pending(void);
int interrupt_count(void);
/* Sets the error "interrupted", with the code EINTR, and returns false. */
bool interrupt_fail(struct error *error);

/* Each returns early, with false, on an interrupt. The deadline is one of monotonic_ns. */
bool interrupt_sleep_until(int64_t deadline_ns);
bool interrupt_sleep(int64_t duration_ms);
/* Waits until the file can be read, or fails on an interrupt. */
bool interrupt_await_input(int fd, struct error *error);
#endif
