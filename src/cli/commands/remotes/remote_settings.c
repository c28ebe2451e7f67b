/* remote_settings.c: `remote add` and `set`. */
#include "auth/secrets.h"
#include "cli/commands/remotes/remote_call.h"
#include "cli/commands/topics/number_flags.h"
#include "cli/terminal/input.h"
#include "cli/terminal/prompt.h"

#define CA_SIZE_MAX (64 * KIB)
#define PASSWORD_FLAG "remote-password-stdin"

/* The server knows the real ranges, and says so. */
/* clang-format off */
#define REMOTE_FLAGS                                                                               \
    {TEXT_FLAG("url", "URL", "the other cluster, as https://host[:port]")},                        \
    {TEXT_FLAG("username", "NAME", "who this cluster logs in as there")},                          \
    {SWITCH_FLAG(PASSWORD_FLAG, "take that user's password from stdin's first line")},             \
    {TEXT_FLAG("ca-file", "PEM", "trust only these issuers for the remote")},                      \
    {INTEGER_FLAG("max-in-flight", 1, INT32_MAX, "cap on a node's requests to it at once")},       \
    {DURATION_FLAG("request-timeout", "how long one of them may take")},                           \
    {DURATION_FLAG("idle-conn-timeout", "how long an unused connection is kept")},                 \
    {DURATION_FLAG("conn-max-age", "how long any connection is kept")},                            \
    {DURATION_FLAG("check-interval", "how often each target is checked")},                         \
    {TEXT_FLAG("compression", "WORD", "none or zstd"), .choices = "none zstd"}
/* clang-format on */

#define CA_DETAILS                                                                                 \
    "After the command's name, --ca-file is the remote's. For your own server, put one before\n"   \
    "the name, or set LEAT_CA_FILE."

static bool set_limits(json_t *fields, const struct arguments *arguments, struct error *error)
{
    static const struct {
        const char *field;
        const char *flag;
    } numbers[] = {{"max_in_flight", "max-in-flight"},
                   {"request_timeout_ms", "request-timeout"},
                   {"idle_conn_timeout_ms", "idle-conn-timeout"},
                   {"conn_max_age_ms", "conn-max-age"},
                   {"check_interval_ms", "check-interval"}};
    const char *compression = arguments_text(arguments, "compression");
    if (compression && strcmp(compression, "none") != 0 && strcmp(compression, "zstd") != 0)
        return error_set(error, "--compression is \"%.64s\"; want none or zstd", compression);
    json_t *limits = json_object();
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        number_flags_set(limits, numbers[i].field, arguments, numbers[i].flag, ZERO_IS_SENT);
    if (compression)
        json_object_set_new(limits, "compression", json_string(compression));
    if (json_object_size(limits))
        json_object_set(fields, "limits", limits);
    json_decref(limits);
    return true;
}

static bool check_ca(struct slice pem, const char *path, struct error *error)
{
    static const char certificate[] = "-----BEGIN CERTIFICATE-----";
    static const char private_key[] = "PRIVATE KEY-----";
    if (!pem.size || !memmem(pem.data, pem.size, certificate, strlen(certificate)))
        return error_set(error, "--ca-file: %s holds no certificate in PEM", path);
    return !memmem(pem.data, pem.size, private_key, strlen(private_key)) ||
           error_set(error, "--ca-file: %s holds a private key; give only certificates", path);
}

static bool set_ca(json_t *fields, const char *path, struct error *error)
{
    if (strcmp(path, "-") == 0)
        return error_set(error, "--ca-file cannot be stdin, which holds the password");
    struct buffer pem = {0};
    bool ok = input_read_file(path, CA_SIZE_MAX, &pem, error) &&
              check_ca(buffer_slice(&pem), path, error) &&
              call_set_text(fields, "ca_pem", buffer_text(&pem), error);
    buffer_free(&pem);
    return ok;
}

static bool set_password(json_t *fields, const struct profile *profile,
                         const struct arguments *arguments, struct error *error)
{
    if (arguments_has(arguments, "password-stdin") || arguments_has(arguments, "token-stdin"))
        return error_set(error, "--" PASSWORD_FLAG " cannot share stdin with --password-stdin or "
                                "--token-stdin; log in with a context, LEAT_PASS or LEAT_TOKEN");
    if (!profile_is_https(profile) && !profile_is_loopback(profile))
        return error_set(error,
                         "will not send a remote's password over plain http to %s; use https",
                         profile->values[PROFILE_SERVER]);
    struct buffer password = {0};
    bool ok = prompt_secret("remote password", &password, error) &&
              call_set_text(fields, "password", buffer_text(&password), error);
    secret_buffer_free(&password);
    return ok;
}

/* Sends `fields` with what the flags add. `name` is NULL for a new remote. */
static bool send_fields(struct client *client, const char *name, json_t *fields,
                        const struct arguments *arguments, struct error *error)
{
    const char *url = arguments_text(arguments, "url");
    const char *username = arguments_text(arguments, "username");
    const char *ca_path = arguments_text(arguments, "ca-file");
    bool has_password = arguments_has(arguments, PASSWORD_FLAG);
    if (!call_set_text(fields, "url", url, error) ||
        !call_set_text(fields, "username", username, error) ||
        (ca_path && !set_ca(fields, ca_path, error)) || !set_limits(fields, arguments, error) ||
        (has_password && !set_password(fields, client_profile(client), arguments, error)))
        return false;
    if (json_object_size(fields) == 0)
        return error_set(error, "nothing to change: give a limit such as --max-in-flight, or "
                                "--" PASSWORD_FLAG "; --help lists them");
    struct client_call call = {0};
    call_prepare_path(&call, name ? "PATCH" : "POST", "/v1/remotes");
    if (name)
        call_add_segment(&call, slice_of(name));
    call_set_json(&call, json_incref(fields));
    call.holds_secret = has_password;
    bool ok = remote_call_print(client, &call, error);
    secret_buffer_free(&call.own_body);
    call_free(&call);
    return ok;
}

static bool run_add(struct client *client, const struct arguments *arguments, struct error *error)
{
    static const char *const needed[] = {"url", "username", PASSWORD_FLAG};
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!arguments_has(arguments, needed[i]))
            return error_set(error, "add needs --%s", needed[i]);
    json_t *fields = json_object();
    bool ok = call_set_text(fields, "name", arguments->operands.items[0], error) &&
              send_fields(client, NULL, fields, arguments, error);
    json_decref(fields);
    return ok;
}

static bool run_set(struct client *client, const struct arguments *arguments, struct error *error)
{
    static const char *const sealed[] = {"url", "username", "ca-file", "no-ca"};
    if (!arguments_exclude(arguments, "ca-file", "no-ca", error))
        return false;
    for (size_t i = 0; i < COUNT_OF(sealed); i++)
        if (arguments_has(arguments, sealed[i]) && !arguments_has(arguments, PASSWORD_FLAG))
            return error_set(error,
                             "--%s needs --" PASSWORD_FLAG ": a stored password is good only for "
                             "the URL, user and issuers that it came with",
                             sealed[i]);
    json_t *fields = json_object();
    if (arguments_has(arguments, "no-ca"))
        json_object_set_new(fields, "ca_pem", json_string(""));
    bool ok = send_fields(client, arguments->operands.items[0], fields, arguments, error);
    json_decref(fields);
    return ok;
}

const struct command command_remote_add = {
    ON_ONE_NAME("remote"),
    .name = "add",
    .summary = "Register another cluster that topics can be copied to",
    .details = CA_DETAILS,
    .example = "leat remote add west --url https://west.example --username copier --" PASSWORD_FLAG,
    .flags = FLAGS(REMOTE_FLAGS),
    .prints_json = true,
    .call = run_add,
};

const struct command command_remote_set = {
    ON_ONE_NAME("remote"),
    .name = "set",
    .summary = "Change a remote's address, login or limits",
    .details = "--url, --username, --ca-file and --no-ca need the password again.\n" CA_DETAILS,
    .example = "leat remote set west --max-in-flight 32 --compression zstd",
    .flags = FLAGS(REMOTE_FLAGS, {SWITCH_FLAG("no-ca", "trust the system's issuers again")}),
    .prints_json = true,
    .call = run_set,
};
