/* pub_lines.c: `pub --lines`. One batch is under way at a time, so the lines keep their order, and
 * all before some line are known to be stored. */
#include <inttypes.h>
#include <unistd.h>

#include "base/duration.h"
#include "cli/client/answer.h"
#include "cli/commands/produce/line_format.h"
#include "cli/commands/produce/line_reader.h"
#include "cli/commands/produce/pace.h"
#include "cli/commands/produce/pub.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/monotonic.h"
#include "cli/terminal/progress.h"
#include "cli/terminal/terminal.h"

#define BATCH_MESSAGES_MAX 1000
#define BATCH_BYTES_ENOUGH MIB
#define PACED_BATCHES_PER_SECOND 20

struct batched_line {
    int64_t line;
    size_t end; /* Of its message in the body. */
};

struct line_sender {
    struct client *client;
    struct client_call *call;
    const struct arguments *arguments;
    struct line_reader reader;
    struct line_format format;
    struct buffer body;
    ARRAY(struct batched_line) entries;
    int64_t next_line; /* All before it are stored. */
    int64_t accepted;
    int64_t duplicates;
    int64_t resent;   /* Without ids, after an attempt that may have stored them. */
    bool is_in_doubt; /* Such an attempt was made with this batch. */
};

/* Takes what has arrived, and waits only for the first line. */
static enum line_result fill_batch(struct line_sender *feed, size_t most, struct error *error)
{
    feed->entries.count = feed->body.size = 0;
    buffer_put_text(&feed->body, "{\"messages\":[");
    while (feed->entries.count < most && feed->body.size < BATCH_BYTES_ENOUGH) {
        struct slice line;
        enum line_result result = line_reader_next(&feed->reader, feed->next_line,
                                                   feed->entries.count == 0, &line, error);
        if (result != LINE_READ)
            return result;
        buffer_put_text(&feed->body, feed->entries.count ? "," : "");
        if (!line_format_put(&feed->format, &feed->body, line, feed->reader.number, error))
            return LINE_FAILED;
        *ARRAY_PUSH(&feed->entries) = (struct batched_line){feed->reader.number, feed->body.size};
    }
    return LINE_READ;
}

static bool send_patiently(struct line_sender *feed, struct error *error)
{
    struct client_call *call = feed->call;
    int64_t patience_ms = arguments_number(feed->arguments, "retry-for");
    int64_t start_ns = monotonic_ns();
    for (int64_t pause_ms = 0; !client_send(feed->client, call, error);) {
        feed->is_in_doubt |= call_may_have_stored(call);
        if (call->status == CALL_TOO_MANY_REQUESTS) /* A quota only slows it down. */
            start_ns = monotonic_ns();
        if (!call_may_retry(call) || (monotonic_ns() - start_ns) / NS_PER_MS >= patience_ms)
            return false;
        if (!interrupt_sleep(client_back_off(feed->client, call, error, &pause_ms)))
            return interrupt_fail(error);
    }
    return true;
}

/* Sends the batch's first `count` messages, and drops the rest. */
static bool send_first(struct line_sender *feed, size_t count, struct error *error)
{
    if (count == 0)
        return true;
    struct batched_line last = feed->entries.items[count - 1];
    feed->body.size = last.end;
    buffer_put_text(&feed->body, "]}");
    feed->call->body = buffer_slice(&feed->body);
    if (!send_patiently(feed, error))
        return false;
    if (feed->is_in_doubt && !line_format_has_ids(&feed->format)) {
        feed->resent += (int64_t)count;
        terminal_note("lines %" PRId64 " to %" PRId64
                      " were sent again, and may be stored twice; --id prevents that",
                      feed->entries.items[0].line, last.line);
    }
    struct json_scanner receipts = answer_enter_list(buffer_slice(&feed->call->answer), "receipts");
    for (struct slice receipt; answer_next_element(&receipts, &receipt);)
        feed->duplicates += answer_is_true(receipt, "duplicate");
    feed->is_in_doubt = false;
    feed->accepted += (int64_t)count;
    feed->next_line = last.line + 1;
    return true;
}

/* If the refusal blames one message, gives its index, and has the error name its line instead. */
static bool blame_line(const struct line_sender *feed, size_t count, size_t *index,
                       struct error *error)
{
    static const char lead[] = ": message ";
    const char *colon = strchr(error->text, ':');
    if (!colon || strncmp(colon, lead, strlen(lead)) != 0 || !is_ascii_digit(colon[strlen(lead)]))
        return false;
    char *rest;
    *index = strtoul(colon + strlen(lead), &rest, 10);
    if (*index >= count || *rest != ':')
        return false;
    struct error cause;
    error_set(&cause, "line %" PRId64 ": %.*s%s", feed->entries.items[*index].line,
              (int)(colon - error->text), error->text, rest);
    *error = cause;
    return true;
}

/* One bad message refuses a whole batch. Those before it are then sent by themselves. */
static bool send_batch(struct line_sender *feed, struct error *error)
{
    size_t count = feed->entries.count;
    struct error failure;
    for (size_t index; !send_first(feed, count, &failure); count = index) {
        *error = failure;
        if (!blame_line(feed, count, &index, error))
            return false;
    }
    if (count == feed->entries.count)
        return true;
    feed->next_line = feed->entries.items[count].line;
    return false;
}

static bool send_all(struct line_sender *feed, struct error *error)
{
    int64_t rate = arguments_number(feed->arguments, "rate");
    int64_t most =
        rate ? CLAMP(rate / PACED_BATCHES_PER_SECOND, 1, BATCH_MESSAGES_MAX) : BATCH_MESSAGES_MAX;
    for (int64_t due_ns = monotonic_ns();;) {
        struct error failure;
        enum line_result result = fill_batch(feed, (size_t)most, &failure);
        if (feed->entries.count && !interrupt_sleep_until(due_ns))
            return interrupt_fail(error);
        if (!send_batch(feed, error))
            return false;
        if (result == LINE_FAILED) {
            feed->next_line = MAX(feed->next_line, feed->reader.number);
            *error = failure;
        }
        if (result == LINE_FAILED || result == LINE_END)
            return result == LINE_END;
        for (size_t i = 0; rate && i < feed->entries.count; i++)
            due_ns = pace_next(due_ns, monotonic_ns(), rate);
        if (!isatty(feed->reader.file)) /* Else it would be in the way of the typing. */
            progress_show("accepted %" PRId64 " messages", feed->accepted);
    }
}

static bool report(struct line_sender *feed, bool is_whole, int64_t elapsed_ns, struct error *error)
{
    if (arguments_has(feed->arguments, "json"))
        return answer_print_value(
            json_pack("{s:I,s:I,s:I,s:o}", "accepted", (json_int_t)feed->accepted, "duplicates",
                      (json_int_t)feed->duplicates, "resent", (json_int_t)feed->resent,
                      "resume_from", is_whole ? json_null() : json_integer(feed->next_line)),
            error);
    struct buffer summary = {0};
    pace_put(&summary, feed->accepted, elapsed_ns);
    if (feed->duplicates)
        buffer_printf(&summary, "; %" PRId64 " were duplicates, and not stored again",
                      feed->duplicates);
    if (is_whole || feed->accepted)
        terminal_note("accepted %" PRId64 " messages %s", feed->accepted, buffer_text(&summary));
    buffer_free(&summary);
    return true;
}

static bool run_feed(struct line_sender *feed, struct error *error)
{
    feed->call->body_is_json = true;
    feed->call->is_repeatable = line_format_has_ids(&feed->format);
    if (line_format_has_ids(&feed->format))
        call_add_query(feed->call, "receipt", SLICE("true"));
    if (isatty(feed->reader.file))
        terminal_note("type one message a line, then Ctrl-D");
    int64_t start_ns = monotonic_ns();

    struct error cause;
    bool is_whole = send_all(feed, &cause);
    bool ok = report(feed, is_whole, monotonic_ns() - start_ns, error);
    if (is_whole)
        return ok;
    bool may_double = feed->is_in_doubt && !line_format_has_ids(&feed->format);
    return error_set(error, "%.*s; resume with --from-line %" PRId64 "%s",
                     SLICE_PRINT(slice_prefix(slice_of(cause.text), ERROR_TEXT_MAX - 100)),
                     feed->next_line, may_double ? ", though some from there may be stored" : "");
}

bool pub_send_lines(struct client *client, struct client_call *call,
                    const struct arguments *arguments, struct error *error)
{
    const char *operand = arguments_operand(arguments, 1);
    const char *path = arguments_text(arguments, "file");
    if (operand && path)
        return error_set(error, "give a FILE or --file, not both");
    if (!path)
        path = operand ? operand : "-";
    struct line_sender feed = {.client = client,
                               .call = call,
                               .arguments = arguments,
                               .next_line = arguments_number(arguments, "from-line")};
    bool ok = line_format_read(&feed.format, arguments, error) &&
              line_reader_open(&feed.reader, path, error);
    interrupt_catch();
    ok = ok && client_begin_long_run(client, error) && run_feed(&feed, error);
    line_reader_close(&feed.reader);
    line_format_free(&feed.format);
    buffer_free(&feed.body);
    ARRAY_FREE(&feed.entries);
    return ok;
}
