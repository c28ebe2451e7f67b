/* pub.c: `pub`, which produces one message, or the same one many times. */
#include "cli/commands/produce/pub.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/utf8.h"
#include "cli/client/answer.h"
#include "cli/client/query_flags.h"
#include "cli/commands/produce/pace.h"
#include "cli/terminal/input.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/monotonic.h"
#include "cli/terminal/progress.h"
#include "cli/terminal/terminal.h"
#include "net/http_syntax.h"

static bool is_header_name(struct slice name)
{
    for (size_t i = 0; i < name.size; i++)
        if (!http_token_lower(name.data[i]))
            return false;
    return name.size;
}

/* A line break would end the header, and start another. */
static bool is_header_value(struct slice value)
{
    for (size_t i = 0; i < value.size; i++)
        if (http_is_control(value.data[i]))
            return false;
    return true;
}

static bool add_header(struct client_call *call, const char *text, struct error *error)
{
    struct slice value = slice_of(text);
    struct slice name = slice_trim(slice_cut(&value, ':'));
    if (!strchr(text, ':') || !is_header_name(name))
        return error_set(error, "--header is \"%.64s\"; want name:value, such as trace-id:42",
                         text);
    if (!is_header_value(value))
        return error_set(error, "the value of --header %.*s holds a control character",
                         SLICE_PRINT(name));
    *ARRAY_PUSH(&call->headers) = (struct call_header){name, slice_trim(value)};
    return true;
}

/* An empty one, as an unset variable gives, would be dropped on the way. */
static bool check_id(const struct arguments *arguments, struct error *error)
{
    if (!arguments_has(arguments, "id"))
        return true;
    struct slice id = slice_of(arguments_text(arguments, "id"));
    if (!id.size || slice_trim(id).size != id.size || !is_header_value(id) || !utf8_is_valid(id))
        return error_set(error,
                         "--id must be text, with no control character and no space around it");
    return arguments_number(arguments, "count") == 1 ||
           error_set(error,
                     "give --id or --count, not both: all but the first would be duplicates");
}

static void add_fields(struct client_call *call, const struct arguments *arguments)
{
    call->message_id = arguments_text(arguments, "id");
    call->is_repeatable = call->message_id;
    query_flags_add(call, arguments, FLAG_NAMES("key", "delay", "deliver-at"));
}

static bool add_headers(struct client_call *call, const struct arguments *arguments,
                        struct error *error)
{
    ARRAY_EACH (argument, &arguments->flags)
        if (strcmp(argument->flag->name, "header") == 0 && !add_header(call, argument->text, error))
            return false;
    return true;
}

static bool read_payload(const struct arguments *arguments, struct buffer *payload,
                         struct error *error)
{
    const char *path = arguments_text(arguments, "file");
    if (arguments->operands.count == 1) {
        if (!path && isatty(STDIN_FILENO))
            terminal_note("type the message, then Ctrl-D");
        return input_read_file(path ? path : "-", INPUT_SIZE_MAX, payload, error);
    }
    buffer_put_text(payload, arguments->operands.items[1]);
    return !path || error_set(error, "give a MESSAGE or --file, not both");
}

static bool send_once(struct client *client, struct client_call *call, bool prints_json,
                      struct error *error)
{
    if (prints_json || call->message_id)
        call_add_query(call, "receipt", SLICE("true"));
    if (prints_json)
        return answer_print(client, call, error);
    if (!client_send(client, call, error))
        return false;
    /* Only a publish is told where it went. */
    struct slice answer = answer_check(call, error) ? buffer_slice(&call->answer) : SLICE("");
    struct buffer scratch = {0};
    struct slice subject = answer_unquote(answer_member(answer, SLICE("subject")), &scratch);
    struct slice topic = answer_text(answer, "topic");
    if (answer_is_true(answer, "duplicate"))
        terminal_note("accepted as a duplicate, and not stored again");
    else if (subject.size)
        terminal_note("accepted (%zu bytes) as %.*s in %.*s", call->body.size, SLICE_PRINT(subject),
                      SLICE_PRINT(topic));
    else
        terminal_note("accepted (%zu bytes)", call->body.size);
    buffer_free(&scratch);
    return true;
}

static bool send_many(struct client *client, struct client_call *call,
                      const struct arguments *arguments, struct error *error)
{
    int64_t count = arguments_number(arguments, "count");
    int64_t rate = arguments_number(arguments, "rate");
    interrupt_catch();
    if (!client_begin_long_run(client, error))
        return false;
    int64_t start_ns = monotonic_ns();
    int64_t due_ns = start_ns;
    int64_t accepted = 0;
    int64_t stranded = 0;
    while (accepted + stranded < count &&
           (interrupt_sleep_until(due_ns) || interrupt_fail(error))) {
        if (client_send(client, call, error))
            accepted++;
        else if (call->is_stranded)
            stranded++;
        else
            break;
        progress_show("accepted %" PRId64 " of %" PRId64 " messages", accepted, count);
        due_ns = pace_next(due_ns, monotonic_ns(), rate);
    }
    if (arguments_has(arguments, "json")) {
        answer_print_value(json_pack("{s:I}", "accepted", (json_int_t)accepted),
                           &(struct error){0});
    } else if (accepted) {
        struct buffer summary = {0};
        pace_put(&summary, accepted, monotonic_ns() - start_ns);
        terminal_note("accepted %" PRId64 " messages %s", accepted, buffer_text(&summary));
        buffer_free(&summary);
    }
    if (stranded && accepted + stranded == count)
        error_set(error, "%" PRId64 " message(s) got no answer, and may or may not be stored",
                  stranded);
    return accepted == count;
}

static bool send_message(struct client *client, struct client_call *call,
                         const struct arguments *arguments, struct error *error)
{
    int64_t count = arguments_number(arguments, "count");
    struct buffer payload = {0};
    add_fields(call, arguments);
    bool ok = read_payload(arguments, &payload, error);
    call->body = buffer_slice(&payload);
    if (ok && count == 1)
        ok = send_once(client, call, arguments_has(arguments, "json"), error);
    else if (ok)
        ok = send_many(client, call, arguments, error);
    buffer_free(&payload);
    return ok;
}

static bool check_pairs(const struct arguments *arguments, struct error *error)
{
    static const char *const for_lines[] = {"key-field", "id-field", "from-line", "retry-for"};
    static const char *const rivals[][2] = {
        {"key", "key-field"}, {"id", "id-field"}, {"lines", "count"}, {"delay", "deliver-at"}};
    for (size_t i = 0; i < COUNT_OF(for_lines); i++)
        if (arguments_has(arguments, for_lines[i]) && !arguments_has(arguments, "lines"))
            return error_set(error, "--%s needs --lines", for_lines[i]);
    for (size_t i = 0; i < COUNT_OF(rivals); i++)
        if (!arguments_exclude(arguments, rivals[i][0], rivals[i][1], error))
            return false;
    return true;
}

bool pub_send(struct client *client, struct client_call *call, const struct arguments *arguments,
              struct error *error)
{
    query_flags_add(call, arguments, FLAG_NAMES("acks", "timeout"));
    bool ok = check_pairs(arguments, error) && check_id(arguments, error) &&
              add_headers(call, arguments, error) &&
              (arguments_has(arguments, "lines") ? pub_send_lines : send_message)(client, call,
                                                                                  arguments, error);
    call_free(call);
    return ok;
}

static bool run_pub(struct client *client, const struct arguments *arguments, struct error *error)
{
    bool has_lines = arguments_has(arguments, "lines");
    struct client_call call = {0};
    call_prepare(&call, "POST", arguments->operands.items[0],
                 has_lines ? "/produce/batch" : "/produce");
    if (!has_lines)
        query_flags_add(&call, arguments, FLAG_NAMES("partition"));
    return pub_send(client, &call, arguments, error);
}

const struct command command_pub = {
    .name = "pub",
    .operands = "TOPIC [MESSAGE]",
    .operands_min = 1,
    .operands_max = 2,
    .summary = "Produce a message: the argument, a file, or stdin",
    .details =
        "With --lines, the argument is a file, and each line of it or of stdin is a message:\n"
        "  leat pub orders --lines orders.jsonl --key-field customer.id --id-field id\n"
        "There, --id ID gives each the id ID:LINE.",
    .example = "leat pub jobs '{\"resize\":\"cat.png\"}' --key user-7 -H trace-id:42",
    .flags =
        FLAGS({PUB_KEY_FLAG("messages with one key share a partition")},
              {INTEGER_FLAG("partition", 0, INT32_MAX, "store it in this partition")}, PUB_FLAGS),
    .call = run_pub,
};
