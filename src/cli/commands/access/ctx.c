/* ctx.c: `ctx add`, `select`, `ls` and `rm`. */
#include <errno.h>
#include <unistd.h>

#include "cli/client/answer.h"
#include "cli/client/document.h"
#include "cli/login/connection.h"
#include "cli/login/contexts.h"
#include "cli/render/outcome.h"
#include "cli/terminal/terminal.h"
#include "server/settings.h"

/* A context is used from any directory. Links stay as they are, since renewals move them. */
static bool make_paths_absolute(struct profile *profile, struct error *error)
{
    for (enum profile_field field = PROFILE_CA_FILE; field < PROFILE_FIELD_COUNT; field++) {
        char **value = &profile->values[field];
        if (!*value || **value == '/')
            continue;
        char *directory = getcwd(NULL, 0);
        if (!directory)
            return error_set_system(error, errno, "cannot find the current directory");
        struct buffer path = {0};
        buffer_printf(&path, "%s/%s", directory, *value);
        free(directory);
        free(*value);
        *value = slice_duplicate(buffer_slice(&path));
        buffer_free(&path);
    }
    return true;
}

static void warn_of_variables(void)
{
    for (enum profile_field field = 0; field < PROFILE_FIELD_COUNT; field++) {
        struct slice name;
        if (settings_variable(environ, profile_names[field].variable, &name))
            terminal_note("warning: %.*s is set, and overrides the context", SLICE_PRINT(name));
    }
}

static bool save(const struct arguments *arguments, const struct profile *profile,
                 struct error *error)
{
    const char *name = arguments->operands.items[0];
    struct contexts contexts;
    bool ok = contexts_open_for_change(&contexts, error) &&
              contexts_put(&contexts, name, profile, error) && contexts_save(&contexts, error) &&
              (arguments_has(arguments, "json")
                   ? outcome_print_json(arguments, "saved", name, error)
                   : terminal_print_line(error, "context \"%s\" saved (current: %s)", name,
                                         contexts_current(&contexts)));
    contexts_close(&contexts);
    return ok;
}

static bool run_add(const struct arguments *arguments, struct error *error)
{
    const char *server = arguments_text(arguments, "server");
    if (!server || !*server)
        return error_set(error, "a context needs --server URL");
    struct profile profile = {0};
    bool ok = connection_read_flags(&profile, arguments, error) &&
              make_paths_absolute(&profile, error) && profile_check(&profile, error) &&
              save(arguments, &profile, error);
    profile_free(&profile);
    return ok;
}

static bool change(const char *name, bool (*edit)(struct contexts *, const char *, struct error *),
                   struct error *error)
{
    struct contexts contexts;
    bool ok = contexts_open_for_change(&contexts, error) && edit(&contexts, name, error) &&
              contexts_save(&contexts, error);
    contexts_close(&contexts);
    return ok;
}

static bool run_select(const struct arguments *arguments, struct error *error)
{
    const char *name = arguments->operands.items[0];
    if (!change(name, contexts_select, error))
        return false;
    warn_of_variables();
    if (arguments_has(arguments, "json"))
        return outcome_print_json(arguments, "selected", name, error);
    return terminal_print_line(error, "current context: %s", name);
}

static bool run_rm(const struct arguments *arguments, struct error *error)
{
    const char *name = arguments->operands.items[0];
    return change(name, contexts_remove, error) &&
           outcome_print_json(arguments, "deleted", name, error);
}

/* What may be shown of a context: no secret. A faulty one has only its name. */
static json_t *describe(const struct contexts *contexts, const char *name)
{
    json_t *row = json_pack("{s:s,s:b}", "name", name, "current",
                            strcmp(name, contexts_current(contexts)) == 0);
    struct profile profile = {0};
    struct error fault;
    if (contexts_get(contexts, name, &profile, &fault)) {
        for (enum profile_field field = 0; field < PROFILE_FIELD_COUNT; field++)
            if (profile.values[field] && field != PROFILE_PASSWORD && field != PROFILE_TOKEN)
                json_object_set_new(row, profile_names[field].key,
                                    json_string(profile.values[field]));
        json_object_set_new(row, "has_token", json_boolean(profile.values[PROFILE_TOKEN]));
    } else {
        terminal_note("warning: %s", fault.text);
    }
    profile_free(&profile);
    return row;
}

static bool print_row(const json_t *row, struct error *error)
{
    const char *user = document_text(row, "user");
    const char *cert = document_text(row, "cert");
    return terminal_print_line(
        error, "%c %-16s %s%s%s%s%s%s", json_is_true(json_object_get(row, "current")) ? '*' : ' ',
        document_text(row, "name"), document_text(row, "server"), *user ? "  user=" : "", user,
        json_is_true(json_object_get(row, "has_token")) ? "  token" : "", *cert ? "  cert=" : "",
        cert);
}

static bool print_rows(const struct contexts *contexts, bool as_json, struct error *error)
{
    json_t *rows = json_array();
    for (void *at = json_object_iter(contexts->entries); at;
         at = json_object_iter_next(contexts->entries, at))
        json_array_append_new(rows, describe(contexts, json_object_iter_key(at)));
    if (as_json)
        return answer_print_value(rows, error);
    if (json_array_size(rows) == 0)
        terminal_note("no contexts; `leat ctx add` saves one");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(rows); i++)
        ok = print_row(json_array_get(rows, i), error);
    json_decref(rows);
    return ok;
}

static bool run_ls(const struct arguments *arguments, struct error *error)
{
    struct contexts contexts;
    bool ok = contexts_read(&contexts, error) &&
              print_rows(&contexts, arguments_has(arguments, "json"), error);
    contexts_close(&contexts);
    return ok;
}

const struct command command_ctx_add = {
    ON_ONE_NAME("ctx"),
    .name = "add",
    .summary = "Save a server and a login under a name; the first is selected",
    .example = "leat ctx add lab --server https://lab.example:7942 --user ops --password-stdin",
    .flags = FLAGS({TEXT_FLAG("server", "URL", "the server"), .letter = 's'},
                   {TEXT_FLAG("user", "NAME", "log in as this user"), .letter = 'u'},
                   {TEXT_FLAG("password", "PW", "without one, each command asks"), .letter = 'p'},
                   {PASSWORD_STDIN_FLAG}, {TEXT_FLAG("token", "TOKEN", "log in with this token")},
                   {TOKEN_STDIN_FLAG}, {TEXT_FLAG("ca-file", "PEM", "trust only these issuers")},
                   {TEXT_FLAG("cert", "PEM", "log in with this client certificate")},
                   {TEXT_FLAG("cert-key", "PEM", "its private key, if that is another file")},
                   {JSON_FLAG}),
    .run = run_add,
};

const struct command command_ctx_select = {
    ON_ONE_NAME("ctx"),
    .name = "select",
    .summary = "Use this context from now on",
    .example = "leat ctx select lab",
    .flags = FLAGS({JSON_FLAG}),
    .run = run_select,
};

const struct command command_ctx_ls = {
    .group = "ctx",
    .name = "ls",
    .summary = "List the contexts, without their secrets; * marks the selected one",
    .example = "leat ctx ls",
    .flags = FLAGS({JSON_FLAG}),
    .run = run_ls,
};

const struct command command_ctx_rm = {
    ON_ONE_NAME("ctx"),
    .name = "rm",
    .summary = "Forget a context",
    .example = "leat ctx rm lab",
    .flags = FLAGS({JSON_FLAG}),
    .run = run_rm,
};
