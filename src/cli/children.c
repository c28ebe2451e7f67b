/* children.c: `topic attach`, `detach` and `children`. */
#include "cli/answer.h"
#include "cli/number_flags.h"

static bool run_attach(struct client *client, const struct arguments *arguments,
                       struct error *error)
{
    json_t *body = json_object();
    number_flags_set(body, "delay_ms", arguments, "delay", ZERO_REMOVES);
    bool ok = call_set_text(body, "child", arguments->operands.items[1], error);
    struct call call = {0};
    call_prepare(&call, "POST", arguments->operands.items[0], "/children");
    call_set_json(&call, body);
    ok = ok && answer_print(client, &call, error);
    call_free(&call);
    return ok;
}

static bool run_detach(struct client *client, const struct arguments *arguments,
                       struct error *error)
{
    struct call call = {0};
    call_prepare(&call, "DELETE", arguments->operands.items[0], "/children");
    call_add_segment(&call, slice_of(arguments->operands.items[1]));
    if (arguments_has(arguments, "force"))
        call_add_query(&call, "force", SLICE("true"));
    bool ok = client_send(client, &call, error);
    call_free(&call);
    return ok;
}

static bool run_children(struct client *client, const struct arguments *arguments,
                         struct error *error)
{
    struct call call = {0};
    call_prepare(&call, "GET", arguments->operands.items[0], "/children");
    if (arguments_has(arguments, "partitions"))
        call_add_query(&call, "partitions", SLICE("true"));
    bool ok = answer_print(client, &call, error);
    call_free(&call);
    return ok;
}

#define ON_A_PAIR .group = "topic", .operands = "PARENT CHILD", .operands_min = 2, .operands_max = 2

const struct command command_topic_attach = {
    ON_A_PAIR,
    .name = "attach",
    .summary = "Copy a topic's messages to another from now on",
    .example = "leat topic attach orders reminders --delay 1h",
    .flags = FLAGS({DURATION_FLAG("delay", "how long each copy is held back")}),
    .prints_json = true,
    .call = run_attach,
};

const struct command command_topic_detach = {
    ON_A_PAIR,
    .name = "detach",
    .summary = "Stop copying; the child keeps what it has",
    .example = "leat topic detach orders reminders",
    .flags = FLAGS({SWITCH_FLAG("force", "changes nothing for a child on the same server")}),
    .prints_json = true,
    .call = run_detach,
};

const struct command command_topic_children = {
    .group = "topic",
    .name = "children",
    .operands = "PARENT",
    .operands_min = 1,
    .operands_max = 1,
    .summary = "List a topic's children, and how far each is behind",
    .example = "leat topic children orders",
    .flags = FLAGS({SWITCH_FLAG("partitions", "changes nothing for a child on the same server")}),
    .prints_json = true,
    .call = run_children,
};
