/* pub.c: `pub`, which produces one message, or the same one many times. */
#include "cli/pub.h"

#include <ctype.h>
#include <inttypes.h>
#include <unistd.h>

#include "cli/input.h"
#include "cli/interrupt.h"
#include "cli/pace.h"
#include "cli/terminal.h"

/* Only keeps an endless input from filling memory. The server has the real limit. */
#define INPUT_SIZE_MAX (16 * MIB)

static bool is_header_name(struct slice name)
{
    for (size_t i = 0; i < name.size; i++)
        if (!isalnum((unsigned char)name.data[i]) && !strchr("!#$%&'*+-.^_`|~", name.data[i]))
            return false;
    return name.size > 0;
}

/* A line break would end the header, and start another. */
static bool is_header_value(struct slice value)
{
    for (size_t i = 0; i < value.size; i++)
        if (iscntrl((unsigned char)value.data[i]) && value.data[i] != '\t')
            return false;
    return true;
}

static bool add_header(struct call *call, const char *text, struct error *error)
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

static bool add_key_and_headers(struct call *call, const struct arguments *arguments,
                                struct error *error)
{
    if (arguments_has(arguments, "key"))
        call_add_query(call, "key", slice_of(arguments_text(arguments, "key")));
    ARRAY_EACH (argument, &arguments->flags)
        if (strcmp(argument->flag->name, "header") == 0 && !add_header(call, argument->text, error))
            return false;
    return true;
}

static void add_level(struct call *call, const struct arguments *arguments)
{
    if (arguments_number(arguments, "acks"))
        call_add_query(call, "acks", slice_of(arguments_text(arguments, "acks")));
    if (arguments_has(arguments, "timeout"))
        call_add_query(call, "timeout", slice_of(arguments_text(arguments, "timeout")));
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

static bool send_once(struct client *client, struct call *call, struct error *error)
{
    if (!client_send(client, call, error))
        return false;
    /* Only a publish is told where it went. */
    json_t *answer = call_answer_object(call, error);
    if (*call_text(answer, "subject"))
        terminal_note("accepted (%zu bytes) as %s in %s", call->body.size,
                      call_text(answer, "subject"), call_text(answer, "topic"));
    else
        terminal_note("accepted (%zu bytes)", call->body.size);
    json_decref(answer);
    return true;
}

static bool send_many(struct client *client, struct call *call, int64_t count, int64_t rate,
                      struct error *error)
{
    interrupt_catch();
    if (!client_begin_long_run(client, error))
        return false;
    int64_t start_ns = interrupt_now_ns();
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
        due_ns = pace_next(due_ns, interrupt_now_ns(), rate);
    }
    if (accepted) {
        struct buffer summary = {0};
        pace_put(&summary, accepted, interrupt_now_ns() - start_ns);
        terminal_note("accepted %" PRId64 " messages %s", accepted, buffer_text(&summary));
        buffer_free(&summary);
    }
    if (stranded && accepted + stranded == count)
        error_set(error, "%" PRId64 " message(s) got no answer, and may or may not be stored",
                  stranded);
    return accepted == count;
}

bool pub_send(struct client *client, struct call *call, const struct arguments *arguments,
              struct error *error)
{
    int64_t count = arguments_number(arguments, "count");
    struct buffer payload = {0};
    add_level(call, arguments);
    bool ok =
        add_key_and_headers(call, arguments, error) && read_payload(arguments, &payload, error);
    call->body = buffer_slice(&payload);
    if (ok && count == 1)
        ok = send_once(client, call, error);
    else if (ok)
        ok = send_many(client, call, count, arguments_number(arguments, "rate"), error);
    buffer_free(&payload);
    call_free(call);
    return ok;
}

static bool run_pub(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct call call = {0};
    call_prepare(&call, "POST", arguments->operands.items[0], "/produce");
    if (arguments_has(arguments, "partition"))
        call_add_number(&call, "partition", arguments_number(arguments, "partition"));
    return pub_send(client, &call, arguments, error);
}

const struct command command_pub = {
    .name = "pub",
    .operands = "TOPIC [MESSAGE]",
    .operands_min = 1,
    .operands_max = 2,
    .summary = "Produce a message: the argument, a file, or stdin",
    .example = "leat pub jobs '{\"resize\":\"cat.png\"}' --key user-7 -H trace-id:42",
    .flags = FLAGS({PUB_FILE_FLAG}, {PUB_KEY_FLAG("messages with one key share a partition")},
                   {PUB_HEADER_FLAG},
                   {INTEGER_FLAG("partition", 0, INT32_MAX, "store it in this partition")},
                   {PUB_COUNT_FLAG}, {PUB_RATE_FLAG}, {PUB_ACKS_FLAG}, {PUB_TIMEOUT_FLAG}),
    .call = run_pub,
};
