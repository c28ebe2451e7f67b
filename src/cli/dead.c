/* dead.c: `dead ls` and `dead redrive`. */
#include <inttypes.h>

#include "cli/answer.h"
#include "cli/browse.h"
#include "cli/render_queues.h"
#include "cli/terminal.h"

/* It is easy to name the topic that the messages died in. */
static void hint_at_dead_letter_topic(struct client *client, const char *topic)
{
    struct call call = {0};
    struct error ignored;
    call_prepare(&call, "GET", topic, "?partition=0");
    client_send(client, &call, &ignored);
    struct slice other =
        answer_text(answer_member(buffer_slice(&call.answer), SLICE("dead_letter")), "topic");
    if (other.size)
        terminal_note("the dead letters of %s go to %.*s; did you mean that topic?", topic,
                      SLICE_PRINT(other));
    call_free(&call);
}

static bool holds_a_dead_letter(struct slice listing)
{
    struct json_scanner messages = answer_enter_list(listing, "messages");
    for (struct slice message; answer_next_element(&messages, &message);)
        if (answer_text(answer_member(message, SLICE("headers")), "leat-dead-topic").size)
            return true;
    return false;
}

static bool run_ls(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct buffer listing = {0};
    bool ok = browse_fetch(client, arguments, NULL, &listing, error) &&
              answer_print_as(buffer_slice(&listing), arguments, render_dead_letters, error);
    if (ok && !holds_a_dead_letter(buffer_slice(&listing)))
        hint_at_dead_letter_topic(client, arguments->operands.items[0]);
    buffer_free(&listing);
    return ok;
}

static bool redrive(struct client *client, struct call *call, const struct arguments *arguments,
                    struct error *error)
{
    const char *to = arguments_text(arguments, "to");
    json_t *fields = json_object();
    if (arguments_has(arguments, "max"))
        json_object_set_new(fields, "max", json_integer(arguments_number(arguments, "max")));
    bool ok = !to || call_set_text(fields, "to", to, error);
    call_prepare(call, "POST", arguments->operands.items[0], "/redrive");
    call_set_json(call, fields);
    return ok && answer_fetch(client, call, error);
}

static void render_redrive(struct buffer *out, struct slice answer)
{
    buffer_printf(out, "redrove %" PRId64 " message(s)\n", answer_number(answer, "redriven"));
    if (answer_number(answer, "refused"))
        buffer_printf(out,
                      "%" PRId64 " stay: they have no topic to go back to, or it refuses them\n",
                      answer_number(answer, "refused"));
    if (answer_is_true(answer, "more"))
        buffer_put_text(out, "there may be more: run it again\n");
}

static bool run_redrive(struct client *client, const struct arguments *arguments,
                        struct error *error)
{
    struct call call = {0};
    bool ok = redrive(client, &call, arguments, error) &&
              answer_print_as(buffer_slice(&call.answer), arguments, render_redrive, error);
    if (ok && answer_number(buffer_slice(&call.answer), "redriven") == 0)
        hint_at_dead_letter_topic(client, arguments->operands.items[0]);
    call_free(&call);
    return ok;
}

const struct command command_dead_ls = {
    ON_ONE_TOPIC,
    .group = "dead",
    .name = "ls",
    .summary = "List what a dead-letter topic holds, and why each died",
    .example = "leat dead ls jobs-dead",
    .flags = FLAGS(BROWSE_FLAGS),
    .call = run_ls,
};

const struct command command_dead_redrive = {
    ON_ONE_TOPIC,
    .group = "dead",
    .name = "redrive",
    .summary = "Send a dead-letter topic's messages back to where they died",
    .example = "leat dead redrive jobs-dead --max 10",
    .flags = FLAGS({TEXT_FLAG("to", "TOPIC", "send them there instead, as new messages")},
                   {INTEGER_FLAG("max", 1, INT64_MAX, "at most this many")}, {JSON_FLAG}),
    .call = run_redrive,
};
