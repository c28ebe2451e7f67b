/* topic.c: `topic add`, `ls`, `info`, `edit` and `rm`. */
#include <stdio.h>

#include "base/json_put.h"
#include "cli/answer.h"
#include "cli/arguments.h"
#include "cli/catalogue.h"
#include "cli/input.h"
#include "cli/render.h"
#include "cli/terminal.h"

/* `edit` takes them from the third on. The server knows the real ranges, and says so. */
static const struct flag add_flags[] = {
    {TEXT_FLAG("parent", "TOPIC", "make it a child, which gets a copy of that topic's messages")},
    {DURATION_FLAG("delay", "how long each of those copies is held back")},
    {INTEGER_FLAG("partitions", 0, INT32_MAX, "how many partitions; they can only grow")},
    {DURATION_FLAG("retention", "how long messages are kept: 12h, 7d or forever"),
     .takes_forever = true},
    {DURATION_FLAG("visibility", "how long a consumer has to ack")},
    {INTEGER_FLAG("max-in-flight", 0, INT32_MAX, "cap on a partition's running leases")},
    {INTEGER_FLAG("max-acked-ahead", 0, INT32_MAX,
                  "cap on acks past a partition's oldest unacked")},
    {TEXT_FLAG("subjects", "LIST", "the subjects that it stores, as in 'orders.*,eu.>'")},
    {0},
};
#define EDIT_FLAGS (add_flags + 2)

/* The fields that take a flag's number. */
static const struct {
    const char *flag;
    const char *field;
} number_fields[] = {
    {"partitions", "partitions"},
    {"retention", "retention_ms"},
    {"visibility", "visibility_timeout_ms"},
    {"max-in-flight", "max_in_flight_per_partition"},
    {"max-acked-ahead", "max_acked_ahead_per_partition"},
};

/* Releases `value`. NULL is an earlier failure, which `error` holds already. */
static bool print_json(json_t *value, struct error *error)
{
    if (!value)
        return false;
    struct buffer out = {0};
    render_json(&out, value);
    bool ok = terminal_print(buffer_slice(&out), error);
    buffer_free(&out);
    json_decref(value);
    return ok;
}

/* Starts a member of the open JSON object in `body`. */
static void put_key(struct buffer *body, const char *key)
{
    buffer_printf(body, "%s\"%s\":", body->size > 1 ? "," : "", key);
}

/* The flag may be repeated, and each may hold several patterns, between commas or spaces. */
static void put_subjects(struct buffer *body, const struct arguments *arguments)
{
    put_key(body, "subjects");
    buffer_put_char(body, '[');
    size_t start = body->size;
    ARRAY_EACH (argument, &arguments->flags) {
        const char *rest = strcmp(argument->flag->name, "subjects") == 0 ? argument->text : "";
        while (*(rest += strspn(rest, ", "))) {
            struct slice pattern = {rest, strcspn(rest, ", ")};
            if (body->size > start)
                buffer_put_char(body, ',');
            json_put_string(body, pattern);
            rest += pattern.size;
        }
    }
    buffer_put_char(body, ']');
}

/* Appends the flags that `add` and `edit` share, if given. */
static void put_fields(struct buffer *body, const struct arguments *arguments, bool skip_zero)
{
    for (size_t i = 0; i < COUNT_OF(number_fields); i++) {
        int64_t value = arguments_number(arguments, number_fields[i].flag);
        if (arguments_has(arguments, number_fields[i].flag) && !(skip_zero && value == 0)) {
            put_key(body, number_fields[i].field);
            buffer_put_decimal(body, value == ARGUMENTS_FOREVER ? 0 : (uint64_t)value);
        }
    }
    if (arguments_has(arguments, "subjects"))
        put_subjects(body, arguments);
}

/* Closes, sends and frees the JSON object in `body`, and prints the answer. */
static bool send_fields(struct client *client, const char *method, const char *topic,
                        struct buffer *body, struct error *error)
{
    struct call call = {0};
    call_prepare(&call, method, topic, "");
    buffer_put_char(body, '}');
    call.body = buffer_slice(body);
    call.body_is_json = true;
    bool ok = answer_print(client, &call, error);
    call_free(&call);
    buffer_free(body);
    return ok;
}

static bool run_add(struct client *client, const struct arguments *arguments, struct error *error)
{
    const char *parent = arguments_text(arguments, "parent");
    int64_t delay_ms = arguments_number(arguments, "delay");
    if (parent && !*parent)
        return error_set(error, "--parent needs a topic's name");
    if (!parent && arguments_has(arguments, "delay"))
        return error_set(error, "--delay needs --parent");
    struct buffer body = {0};
    buffer_put_text(&body, "{\"name\":");
    json_put_string(&body, slice_of(arguments->operands.items[0]));
    put_fields(&body, arguments, true);
    if (parent) {
        put_key(&body, "parent");
        json_put_string(&body, slice_of(parent));
    }
    if (delay_ms) {
        put_key(&body, "fanout_delay_ms");
        buffer_put_decimal(&body, (uint64_t)delay_ms);
    }
    return send_fields(client, "POST", NULL, &body, error);
}

static bool run_edit(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct buffer body = {0};
    buffer_put_char(&body, '{');
    put_fields(&body, arguments, false);
    if (body.size > 1)
        return send_fields(client, "PATCH", arguments->operands.items[0], &body, error);
    buffer_free(&body);
    return error_set(error, "nothing to change: give --retention, --partitions, --visibility, "
                            "--max-in-flight, --max-acked-ahead or --subjects");
}

static bool run_info(struct client *client, const struct arguments *arguments, struct error *error)
{
    return print_json(catalogue_describe(client, arguments->operands.items[0], error), error);
}

static bool run_ls(struct client *client, const struct arguments *arguments, struct error *error)
{
    json_t *topics = catalogue_list(client, error);
    if (!topics)
        return false;
    if (arguments_has(arguments, "json"))
        return print_json(json_pack("{s:s,s:o}", "next_page_token", "", "topics", topics), error);
    struct buffer out = {0};
    render_topics(&out, topics);
    bool ok = terminal_print(buffer_slice(&out), error);
    buffer_free(&out);
    json_decref(topics);
    return ok;
}

static bool confirm_delete(const char *shown_name, struct error *error)
{
    (void)fprintf(stderr, "delete topic \"%s\" and all its data? [y/N] ", shown_name);
    struct buffer line = {0};
    bool ok = input_read_line(&line, error);
    struct slice answer = slice_trim(buffer_slice(&line));
    if (ok && !slice_equal_folded(answer, SLICE("y")) && !slice_equal_folded(answer, SLICE("yes")))
        ok = error_set(error, "aborted");
    buffer_free(&line);
    return ok;
}

static bool run_rm(struct client *client, const struct arguments *arguments, struct error *error)
{
    const char *name = arguments->operands.items[0];
    struct buffer shown = {0};
    struct buffer out = {0};
    struct call call = {0};
    terminal_escape(&shown, slice_of(name));
    buffer_printf(&out, "deleted %s\n", buffer_text(&shown));
    call_prepare(&call, "DELETE", name, "");
    bool ok = (arguments_has(arguments, "force") || confirm_delete(buffer_text(&shown), error)) &&
              client_send(client, &call, error) && terminal_print(buffer_slice(&out), error);
    call_free(&call);
    buffer_free(&out);
    buffer_free(&shown);
    return ok;
}

#define ON_ONE_TOPIC .group = "topic", .operands = "NAME", .operands_min = 1, .operands_max = 1

const struct command command_topic_add = {
    ON_ONE_TOPIC,
    .name = "add",
    .summary = "Create a topic; what is 0 or left out takes the server's default",
    .example = "leat topic add jobs --partitions 6 --retention 7d",
    .flags = add_flags,
    .call = run_add,
};

const struct command command_topic_ls = {
    .group = "topic",
    .name = "ls",
    .summary = "List the topics",
    .example = "leat topic ls",
    .flags = FLAGS({SWITCH_FLAG("json", "print the list as JSON")}),
    .call = run_ls,
};

const struct command command_topic_info = {
    ON_ONE_TOPIC,
    .name = "info",
    .summary = "Show a topic's settings and partitions",
    .example = "leat topic info jobs",
    .call = run_info,
};

const struct command command_topic_edit = {
    ON_ONE_TOPIC,
    .name = "edit",
    .summary = "Change a topic's settings",
    .example = "leat topic edit jobs --retention forever --visibility 2m",
    .flags = EDIT_FLAGS,
    .call = run_edit,
};

const struct command command_topic_rm = {
    ON_ONE_TOPIC,
    .name = "rm",
    .summary = "Delete a topic and its messages",
    .example = "leat topic rm jobs --force",
    .flags = FLAGS({SWITCH_FLAG("force", "do not ask first"), .letter = 'f'}),
    .call = run_rm,
};
