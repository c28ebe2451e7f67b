#include "cli/terminal/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/duration.h"
#include "base/utf8.h"
#include "cli/terminal/monotonic.h"
#include "cli/terminal/terminal.h"

#define CLEAR_LINE "\r\x1b[K"
#define PERIOD_NS (200 * NS_PER_MS)
#define TEXT_SIZE_MAX 256
#define USUAL_COLUMNS 80

/* A process has one stderr. */
static bool is_shown;
static int64_t due_ns;

bool progress_is_seen(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

/* A line that wraps could not be rewritten. */
static size_t room(void)
{
    struct winsize size = {0};
    (void)ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return (size.ws_col ? size.ws_col : USUAL_COLUMNS) - 1U;
}

void progress_show(const char *format, ...)
{
    if (monotonic_ns() < due_ns)
        return;
    due_ns = monotonic_ns() + PERIOD_NS;
    if (!progress_is_seen())
        return;
    char text[TEXT_SIZE_MAX];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(text, sizeof text, format, values);
    va_end(values);
    struct buffer line = {0};
    terminal_escape(&line, slice_of(text));
    struct slice visible = utf8_prefix(buffer_slice(&line), room());
    (void)fprintf(stderr, CLEAR_LINE "%.*s", SLICE_PRINT(visible));
    buffer_free(&line);
    is_shown = true;
}

void progress_clear(void)
{
    if (is_shown)
        (void)fputs(CLEAR_LINE, stderr);
    is_shown = false;
}
