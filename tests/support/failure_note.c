#include "support/failure_note.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

/* Made ahead, since a signal handler may not format. */
static char note[256];

static void print_note(void)
{
    if (write(STDERR_FILENO, note, strlen(note)) >= 0)
        note[0] = '\0';
}

static void on_abort(UNUSED int number)
{
    print_note();
}

void failure_note_set(const char *format, ...)
{
    (void)sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort}, NULL);
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_set_death_callback(print_note);
#endif
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
}

void failure_note_clear(void)
{
    note[0] = '\0';
}

int failure_note_tear_down(UNUSED void **state)
{
    print_note();
    return 0;
}
