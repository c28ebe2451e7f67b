/* topic.c: `topic ls`, `info`, `schema` and `rm`. */
#include "cli/client/answer.h"
#include "cli/client/lookup.h"
#include "cli/client/query_flags.h"
#include "cli/commands/remotes/remote_call.h"
#include "cli/render/outcome.h"
#include "cli/render/render.h"
#include "cli/render/render_topics.h"
#include "cli/terminal/prompt.h"
#include "cli/terminal/terminal.h"

static bool run_ls(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct buffer listing = {0};
    bool ok = lookup_topics(client, &listing, error) &&
              answer_print_as(buffer_slice(&listing), arguments, render_topics, error);
    buffer_free(&listing);
    return ok;
}

static bool run_info(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct client_call call = {0};
    call_prepare(&call, "GET", arguments->operands.items[0], "");
    query_flags_add(&call, arguments, FLAG_NAMES("partition"));
    if (arguments_has(arguments, "effective"))
        call_add_query(&call, "view", SLICE("effective"));
    return answer_print_and_free(client, &call, error);
}

static void render_current_schema(struct buffer *out, struct slice schema)
{
    if (slice_is(schema, "null"))
        buffer_put_text(out, "no schema\n");
    else
        render_json_text(out, schema);
}

static bool print_current_schema(struct slice topic, const struct arguments *arguments,
                                 struct error *error)
{
    struct slice schema = answer_member(topic, SLICE("schema"));
    return answer_print_as(schema.size ? schema : SLICE("null"), arguments, render_current_schema,
                           error);
}

static bool run_schema(struct client *client, const struct arguments *arguments,
                       struct error *error)
{
    bool is_current = arguments_has(arguments, "current");
    struct client_call call = {0};
    call_prepare(&call, "GET", arguments->operands.items[0], is_current ? "" : "/schema");
    bool ok = answer_fetch(client, &call, error) &&
              (is_current ? print_current_schema(buffer_slice(&call.answer), arguments, error)
                          : answer_print_text(buffer_slice(&call.answer), error));
    call_free(&call);
    return ok;
}

static bool run_rm(struct client *client, const struct arguments *arguments, struct error *error)
{
    const char *name = arguments->operands.items[0];
    struct client_call call = {0};
    call_prepare(&call, "DELETE", name, "");
    if (arguments_has(arguments, "drop-unsent"))
        call_add_query(&call, "force", SLICE("true"));
    bool ok = prompt_confirm_unless_forced(arguments, error,
                                           "delete topic \"%s\" and all its data?", name) &&
              remote_call_send(client, &call, error) &&
              outcome_print_done(arguments, "deleted", name, error);
    call_free(&call);
    return ok;
}

const struct command command_topic_ls = {
    .group = "topic",
    .name = "ls",
    .summary = "List the topics",
    .example = "leat topic ls",
    .flags = FLAGS({JSON_FLAG}),
    .call = run_ls,
};

const struct command command_topic_info = {
    ON_ONE_NAME("topic"),
    .name = "info",
    .summary = "Show a topic's settings and partitions",
    .example = "leat topic info jobs",
    .flags = FLAGS({SWITCH_FLAG("effective", "also say where each setting comes from")},
                   {INTEGER_FLAG("partition", 0, INT32_MAX, "only this partition's statistics")}),
    .prints_json = true,
    .call = run_info,
};

const struct command command_topic_schema = {
    ON_ONE_NAME("topic"),
    .name = "schema",
    .summary = "Show every version of a topic's schema",
    .example = "leat topic schema jobs --current",
    .flags = FLAGS({SWITCH_FLAG("current", "only the schema that is in force")}),
    .prints_json = true,
    .call = run_schema,
};

const struct command command_topic_rm = {
    ON_ONE_NAME("topic"),
    .name = "rm",
    .summary = "Delete a topic and its messages",
    .example = "leat topic rm jobs --force",
    .flags = FLAGS({YES_FLAG}, {FORCE_FLAG},
                   {SWITCH_FLAG("drop-unsent", "even if a remote child has not sent all of them")},
                   {JSON_FLAG}),
    .call = run_rm,
};
