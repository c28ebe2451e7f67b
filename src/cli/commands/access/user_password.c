/* user_password.c: `user add` and `user passwd`, which take a new password. */
#include <unistd.h>

#include "auth/secrets.h"
#include "cli/client/answer.h"
#include "cli/commands/access/grant_flags.h"
#include "cli/commands/access/user.h"
#include "cli/login/contexts.h"
#include "cli/render/outcome.h"
#include "cli/terminal/prompt.h"
#include "cli/terminal/terminal.h"

#define NEW_PASSWORD_FLAG                                                                          \
    TEXT_FLAG("user-password", "PW", "the new password; without a flag, a terminal is asked")
#define NEW_PASSWORD_STDIN_FLAG SWITCH_FLAG("user-password-stdin", "take it from stdin's next line")

static bool ask_twice(struct buffer *password, struct error *error)
{
    if (!isatty(STDIN_FILENO))
        return error_set(error, "give the new password with --user-password-stdin or "
                                "--user-password, or run this in a terminal");
    struct buffer again = {0};
    bool ok = prompt_secret("new password", password, error) &&
              prompt_secret("new password again", &again, error) &&
              (slice_equal(buffer_slice(password), buffer_slice(&again)) ||
               error_set(error, "the two passwords differ; nothing was changed"));
    secret_buffer_free(&again);
    return ok;
}

static bool set_new_password(json_t *body, const char *field, const struct arguments *arguments,
                             struct error *error)
{
    struct buffer password = {0};
    bool ok = prompt_secret_of_flag(arguments, "user-password", "new password", &password, error) &&
              (password.size || ask_twice(&password, error)) &&
              call_set_text(body, field, buffer_text(&password), error);
    secret_buffer_free(&password);
    return ok;
}

static bool run_add(struct client *client, const struct arguments *arguments, struct error *error)
{
    json_t *grants = json_array();
    json_t *body = json_pack("{s:o}", "grants", grants);
    bool ok = call_set_text(body, "username", arguments->operands.items[0], error) &&
              grant_flags_add(grants, arguments, error) &&
              set_new_password(body, "password", arguments, error);
    struct client_call call = {0};
    call_prepare_path(&call, "POST", "/v1/users");
    call_set_json(&call, body);
    ok = ok && answer_print(client, &call, error);
    call_free(&call);
    return ok;
}

static bool has_value(const struct profile *profile, enum profile_field field, const char *text)
{
    return profile->values[field] && strcmp(profile->values[field], text) == 0;
}

static void note_stale_contexts(const char *server, const char *user)
{
    struct contexts contexts;
    struct error ignored;
    contexts_read(&contexts, &ignored);
    for (void *at = json_object_iter(contexts.entries); at;
         at = json_object_iter_next(contexts.entries, at)) {
        const char *name = json_object_iter_key(at);
        struct profile stored = {0};
        if (contexts_get(&contexts, name, &stored, &ignored) && stored.values[PROFILE_PASSWORD] &&
            has_value(&stored, PROFILE_SERVER, server) && has_value(&stored, PROFILE_USER, user))
            terminal_note("the context \"%s\" holds the old password: save it again with "
                          "`leat ctx add`",
                          name);
        profile_free(&stored);
    }
    contexts_close(&contexts);
}

static bool change_password(struct client *client, const struct arguments *arguments,
                            const char *name, struct error *error)
{
    const struct profile *login = client_profile(client);
    json_t *body = json_object();
    bool ok = set_new_password(body, "new_password", arguments, error) &&
              (!has_value(login, PROFILE_USER, name) ||
               call_set_text(body, "current_password", login->values[PROFILE_PASSWORD], error));
    struct client_call call = {0};
    user_prepare(&call, "PUT", name, "/password");
    call_set_json(&call, body);
    ok = ok && client_send(client, &call, error);
    call_free(&call);
    if (!ok)
        return false;
    terminal_note("changed the password of %s", name);
    note_stale_contexts(login->values[PROFILE_SERVER], name);
    return outcome_print_json(arguments, "changed", name, error);
}

static bool run_passwd(struct client *client, const struct arguments *arguments,
                       struct error *error)
{
    struct buffer name = {0};
    bool ok = user_named_or_self(client, arguments_operand(arguments, 0), &name, error) &&
              change_password(client, arguments, buffer_text(&name), error);
    buffer_free(&name);
    return ok;
}

const struct command command_user_add = {
    ON_ONE_NAME("user"),
    .name = "add",
    .summary = "Create a user",
    .example = "leat user add shipper --grant 'produce:logs.*' --grant consume:jobs",
    .flags = FLAGS({NEW_PASSWORD_FLAG}, {NEW_PASSWORD_STDIN_FLAG}, {GRANT_FLAG}, {DENY_FLAG}),
    .prints_json = true,
    .call = run_add,
};

const struct command command_user_passwd = {
    .group = "user",
    .name = "passwd",
    .operands = "[NAME]",
    .operands_max = 1,
    .summary = "Change your password, or as an admin another user's",
    .example = "leat user passwd",
    .flags = FLAGS({NEW_PASSWORD_FLAG}, {NEW_PASSWORD_STDIN_FLAG}, {JSON_FLAG}),
    .call = run_passwd,
};
