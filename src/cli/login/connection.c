#include "cli/login/connection.h"

#include <unistd.h>

#include "auth/secrets.h"
#include "cli/login/contexts.h"
#include "cli/terminal/prompt.h"
#include "cli/terminal/terminal.h"
#include "server/settings.h"

#define DEFAULT_SERVER "http://127.0.0.1:7942"

static bool read_secret_flag(struct profile *profile, enum profile_field field,
                             const struct arguments *arguments, struct error *error)
{
    struct buffer secret = {0};
    const char *flag = profile_names[field].flag;
    bool ok = prompt_secret_of_flag(arguments, flag, flag, &secret, error);
    profile_offer(profile, field, buffer_text(&secret));
    secret_buffer_free(&secret);
    return ok;
}

bool connection_read_flags(struct profile *profile, const struct arguments *arguments,
                           struct error *error)
{
    for (enum profile_field field = 0; field < PROFILE_FIELD_COUNT; field++) {
        if (field != PROFILE_PASSWORD && field != PROFILE_TOKEN)
            profile_offer(profile, field,
                          arguments_connection_text(arguments, profile_names[field].flag));
        else if (!read_secret_flag(profile, field, arguments, error))
            return false;
    }
    return profile_settle(profile, "the flags", error);
}

static bool merge_variables(struct profile *profile, bool names_context, struct error *error)
{
    struct profile variables = {0};
    bool ok = true;
    for (enum profile_field field = 0; ok && field < PROFILE_FIELD_COUNT; field++) {
        struct slice name;
        const char *text = settings_variable(environ, profile_names[field].variable, &name);
        /* Else the context's password could go to the variable's server, or the reverse. */
        if (text && names_context && field != PROFILE_CA_FILE)
            ok = error_set(error, "--ctx cannot be used while %.*s is set; unset it",
                           SLICE_PRINT(name));
        if (!profile->values[field])
            profile_offer(&variables, field, text);
    }
    ok = ok && profile_settle(&variables, "the LEAT_ variables", error);
    profile_merge(profile, &variables);
    profile_free(&variables);
    return ok;
}

/* `name` is NULL for the selected one, if there is one. */
static bool merge_context(struct profile *profile, const char *name, struct error *error)
{
    struct contexts contexts;
    struct profile stored = {0};
    bool ok = contexts_read(&contexts, error);
    if (ok && (name || *contexts_current(&contexts)))
        ok = contexts_get(&contexts, name ? name : contexts_current(&contexts), &stored, error);
    profile_merge(profile, &stored);
    profile_free(&stored);
    contexts_close(&contexts);
    return ok;
}

static bool ask_for_password(struct profile *profile, struct error *error)
{
    const char *user = profile->values[PROFILE_USER];
    if (!user || profile->values[PROFILE_PASSWORD] || !isatty(STDIN_FILENO))
        return true;
    struct buffer question = {0};
    struct buffer password = {0};
    buffer_printf(&question, "password for %s", user);
    bool ok = prompt_secret(buffer_text(&question), &password, error);
    profile_offer(profile, PROFILE_PASSWORD, buffer_text(&password));
    secret_buffer_free(&password);
    buffer_free(&question);
    return ok;
}

static bool merge_the_rest(struct profile *profile, const struct arguments *arguments,
                           struct error *error)
{
    const char *context = arguments_connection_text(arguments, "ctx");
    if (!merge_variables(profile, context != NULL, error) ||
        !merge_context(profile, context, error))
        return false;
    profile_offer(profile, PROFILE_SERVER, DEFAULT_SERVER);
    return true;
}

bool connection_resolve(struct profile *profile, const struct arguments *arguments,
                        struct error *error)
{
    if (!connection_read_flags(profile, arguments, error) ||
        !merge_the_rest(profile, arguments, error))
        return false;
    if (profile_exposes_secrets(profile))
        terminal_note("warning: sending credentials unencrypted over plain http to %s; use https",
                      profile->values[PROFILE_SERVER]);
    return profile_check(profile, error) && ask_for_password(profile, error);
}

bool connection_resolve_silently(struct profile *profile, const struct arguments *arguments)
{
    static const char *const logins[] = {"user",  "password",    "password-stdin",
                                         "token", "token-stdin", "cert"};
    for (size_t i = 0; i < COUNT_OF(logins); i++)
        if (arguments_connection_text(arguments, logins[i]))
            return false;
    struct error ignored;
    profile_offer(profile, PROFILE_SERVER, arguments_connection_text(arguments, "server"));
    profile_offer(profile, PROFILE_CA_FILE, arguments_connection_text(arguments, "ca-file"));
    return profile_settle(profile, "the flags", &ignored) &&
           profile_login(profile) == PROFILE_NO_LOGIN &&
           merge_the_rest(profile, arguments, &ignored) && !profile_exposes_secrets(profile) &&
           profile_check(profile, &ignored) &&
           (!profile->values[PROFILE_USER] || profile->values[PROFILE_PASSWORD]);
}
