/* user.c: `whoami`, and `user ls`, `info`, `rm`, `grant`, `revoke` and `quota`. */
#include "cli/commands/access/user.h"

#include "cli/client/answer.h"
#include "cli/commands/access/grant_flags.h"
#include "cli/commands/topics/number_flags.h"
#include "cli/render/outcome.h"

void user_prepare(struct client_call *call, const char *method, const char *name,
                  const char *suffix)
{
    call_prepare_path(call, method, "/v1/users");
    call_add_segment(call, slice_of(name));
    buffer_put_text(&call->target, suffix);
}

bool user_named_or_self(struct client *client, const char *given, struct buffer *name,
                        struct error *error)
{
    if (given) {
        buffer_put_text(name, given);
        return name->size || error_set(error, "the user's name is empty");
    }
    struct client_call call = {0};
    call_prepare_path(&call, "GET", "/v1/whoami");
    bool ok = answer_fetch(client, &call, error);
    if (ok)
        buffer_put(name, answer_text(buffer_slice(&call.answer), "username"));
    call_free(&call);
    return ok && (name->size || error_set(error, "nobody is logged in, as the server's security "
                                                 "is off; name the user"));
}

static bool run_whoami(struct client *client, UNUSED const struct arguments *arguments,
                       struct error *error)
{
    return answer_print_path(client, "/v1/whoami", error);
}

static bool run_ls(struct client *client, UNUSED const struct arguments *arguments,
                   struct error *error)
{
    return answer_print_path(client, "/v1/users", error);
}

static bool run_info(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct client_call call = {0};
    user_prepare(&call, "GET", arguments->operands.items[0], "");
    return answer_print_and_free(client, &call, error);
}

static bool run_rm(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct client_call call = {0};
    user_prepare(&call, "DELETE", arguments->operands.items[0], "");
    bool ok = client_send(client, &call, error) &&
              outcome_print_json(arguments, "deleted", arguments->operands.items[0], error);
    call_free(&call);
    return ok;
}

/* Applies the flags to the grants that the user has, or else to none, and puts the result. */
static bool change_grants(struct client *client, const struct arguments *arguments, bool keeps,
                          bool (*edit)(json_t *, const struct arguments *, struct error *),
                          struct error *error)
{
    const char *name = arguments->operands.items[0];
    struct client_call call = {0};
    user_prepare(&call, "GET", name, "");
    call_want_fresh(&call);
    json_t *user = keeps ? answer_load(client, &call, error) : json_object();
    json_t *grants = json_array();
    json_array_extend(grants, json_object_get(user, "grants"));
    bool ok = user && edit(grants, arguments, error);

    user_prepare(&call, "PUT", name, "/grants");
    call_set_json(&call, json_pack("{s:o}", "grants", grants));
    ok = ok && answer_print(client, &call, error);
    json_decref(user);
    call_free(&call);
    return ok;
}

static bool run_grant(struct client *client, const struct arguments *arguments, struct error *error)
{
    if (!grant_flags_given(arguments))
        return error_set(error, "give --grant or --deny; `leat user revoke --all` removes all");
    return change_grants(client, arguments, arguments_has(arguments, "add"), grant_flags_add,
                         error);
}

static bool run_revoke(struct client *client, const struct arguments *arguments,
                       struct error *error)
{
    bool is_all = arguments_has(arguments, "all");
    if (is_all == grant_flags_given(arguments))
        return error_set(error, "name what goes with --grant and --deny, or else give --all");
    return change_grants(client, arguments, !is_all, grant_flags_remove, error);
}

static bool show_or_set_quota(struct client *client, const struct arguments *arguments,
                              const char *name, struct error *error)
{
    struct client_call call = {0};
    user_prepare(&call, "GET", name, "/quota");
    json_t *given = json_object();
    bool sets = number_flags_set_quota(given, arguments);
    json_decref(given);
    if (sets)
        call_want_fresh(&call);
    json_t *quota = answer_load(client, &call, error);
    bool ok = quota;
    if (ok && number_flags_set_quota(quota, arguments)) {
        user_prepare(&call, "PUT", name, "/quota");
        call_set_json(&call, json_incref(quota));
        ok = client_send(client, &call, error);
    }
    ok = ok && answer_print_value(json_incref(quota), error);
    json_decref(quota);
    call_free(&call);
    return ok;
}

static bool run_quota(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct buffer name = {0};
    bool ok = user_named_or_self(client, arguments_operand(arguments, 0), &name, error) &&
              show_or_set_quota(client, arguments, buffer_text(&name), error);
    buffer_free(&name);
    return ok;
}

const struct command command_whoami = {
    .name = "whoami",
    .summary = "Show who is logged in, how, and with which rights",
    .example = "leat whoami",
    .prints_json = true,
    .call = run_whoami,
};

const struct command command_user_ls = {
    .group = "user",
    .name = "ls",
    .summary = "List the users",
    .example = "leat user ls",
    .prints_json = true,
    .call = run_ls,
};

const struct command command_user_info = {
    ON_ONE_NAME("user"),
    .name = "info",
    .summary = "Show a user's grants and quota",
    .example = "leat user info shipper",
    .prints_json = true,
    .call = run_info,
};

const struct command command_user_rm = {
    ON_ONE_NAME("user"),
    .name = "rm",
    .summary = "Delete a user and their tokens; their topics stay",
    .example = "leat user rm shipper",
    .flags = FLAGS({JSON_FLAG}),
    .call = run_rm,
};

const struct command command_user_grant = {
    ON_ONE_NAME("user"),
    .name = "grant",
    .summary = "Replace all of a user's grants, or with --add give more",
    .example = "leat user grant shipper --grant 'produce:logs.*' --deny produce:logs.audit",
    .flags =
        FLAGS({GRANT_FLAG}, {DENY_FLAG}, {SWITCH_FLAG("add", "keep the grants that they have")}),
    .prints_json = true,
    .call = run_grant,
};

const struct command command_user_revoke = {
    ON_ONE_NAME("user"),
    .name = "revoke",
    .summary = "Remove some of a user's grants",
    .example = "leat user revoke shipper --grant 'produce:logs.*'",
    .flags = FLAGS({GRANT_FLAG}, {TEXT_FLAG("deny", "G", "a deny to remove, in the same form")},
                   {SWITCH_FLAG("all", "remove every grant and deny")}),
    .prints_json = true,
    .call = run_revoke,
};

const struct command command_user_quota = {
    .group = "user",
    .name = "quota",
    .operands = "[NAME]",
    .operands_max = 1,
    .summary = "Show a quota, or change the limits that are given; 0 lifts one",
    .example = "leat user quota shipper --produce-rate 10MiB --max-connections 50",
    .flags = FLAGS(QUOTA_FLAGS),
    .prints_json = true,
    .call = run_quota,
};
