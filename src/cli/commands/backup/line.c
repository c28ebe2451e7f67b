#include "cli/commands/backup/line.h"

#include <inttypes.h>

#include "cli/render/render.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/monotonic.h"
#include "cli/terminal/progress.h"
#include "cli/terminal/terminal.h"

static struct client_line *own(struct line *line)
{
    return CONTAINER_OF(line, struct client_line, line);
}

static bool send_call(struct line *line, struct client_call *call, struct error *error)
{
    return client_send(own(line)->client, call, error);
}

static int64_t back_off(struct line *line, const struct client_call *call,
                        const struct error *failure, int64_t *pause_ms)
{
    return client_back_off(own(line)->client, call, failure, pause_ms);
}

static int64_t now_ns(UNUSED struct line *line)
{
    return monotonic_ns();
}

static bool sleep_until(UNUSED struct line *line, int64_t deadline_ns)
{
    return interrupt_sleep_until(deadline_ns);
}

static void warn(UNUSED struct line *line, struct slice text)
{
    terminal_note("warning: %.*s", SLICE_PRINT(text));
}

static void show_progress(struct line *line, uint64_t messages, uint64_t bytes)
{
    struct buffer size = {0};
    render_size(&size, bytes);
    progress_show("%s %" PRIu64 " messages, %s", own(line)->verb, messages, buffer_text(&size));
    buffer_free(&size);
}

struct client_line client_line_of(struct client *client, const char *verb)
{
    return (struct client_line){
        {send_call, back_off, now_ns, sleep_until, warn, show_progress}, client, verb};
}
