#include "auth/logins.h"

#include "auth/secrets.h"
#include "base/base64.h"

bool logins_open(struct logins *logins, const struct logins_options *options, struct host *host,
                 struct executor *executor, const struct users *users, struct error *error)
{
    secrets_init();
    logins->host = host;
    logins->users = users;
    passwords_init(&logins->passwords, host, executor, options->hashes_at_once);
    return issuer_open(&logins->issuer, &options->issuer, host, executor, users, error);
}

void logins_close(struct logins *logins)
{
    passwords_free(&logins->passwords);
    issuer_close(&logins->issuer);
}

static void check_basic(struct logins *logins, struct slice encoded, struct login_attempt *attempt)
{
    struct buffer decoded = {0};
    bool is_base64 = base64_decode(&decoded, encoded);
    struct slice password = buffer_slice(&decoded);
    const struct user *user = users_find(logins->users, slice_cut(&password, ':'));
    if (user)
        passwords_check(&logins->passwords, user, password, attempt);
    else
        login_attempt_fail(attempt, LOGIN_REFUSED,
                           is_base64 ? "unknown user" : "the credentials are not base64");
    secret_free(buffer_slice(&decoded));
}

static void check_token(const struct logins *logins, uint64_t id, struct slice text,
                        struct login_attempt *attempt)
{
    const struct token *token = users_token(logins->users, id);
    struct digest digest = digest_of(text);
    if (token && secrets_equal(token->config.digest, digest_bytes(&digest)))
        login_attempt_pass(attempt, (struct login){LOGIN_TOKEN, token->user->config.id, id,
                                                   token->config.expires_at_ms});
    else
        login_attempt_fail(attempt, LOGIN_REFUSED, "unknown or revoked token");
}

void logins_check_header(struct logins *logins, struct slice header, struct login_attempt *attempt)
{
    struct slice scheme = slice_cut(&header, ' ');
    struct slice credentials = slice_trim(header);
    uint64_t token_id;
    if (slice_equal_folded(scheme, SLICE("basic")))
        check_basic(logins, credentials, attempt);
    else if (!slice_equal_folded(scheme, SLICE("bearer")))
        login_attempt_fail(attempt, LOGIN_REFUSED, "the scheme is neither Basic nor Bearer");
    else if (token_id_of(credentials, &token_id))
        check_token(logins, token_id, credentials, attempt);
    else
        issuer_check(&logins->issuer, credentials, attempt);
}

void logins_check_certified(const struct logins *logins,
                            const struct client_certificate *certificate,
                            struct login_attempt *attempt)
{
    const struct user *user = users_find(logins->users, certificate->common_name);
    if (user)
        login_attempt_pass(attempt, (struct login){LOGIN_CERTIFICATE, user->config.id, 0,
                                                   certificate->expires_at_ms});
    else
        login_attempt_fail(attempt, LOGIN_REFUSED, "the certificate's common name is no user");
}

bool logins_resolve(const struct logins *logins, const struct login *login, struct caller *caller)
{
    const struct user *user = users_get(logins->users, login->user_id);
    const struct token *token =
        login->kind == LOGIN_TOKEN ? users_token(logins->users, login->basis) : NULL;
    bool holds = login->kind == LOGIN_CERTIFICATE || token ||
                 (login->kind == LOGIN_PASSWORD && user && login->basis == user->password_print) ||
                 (login->kind == LOGIN_JWT && issuer_has_key(&logins->issuer, login->basis));
    if (!user || !holds ||
        (login->expires_at_ms && host_wall_ms(logins->host) >= login->expires_at_ms)) {
        *caller = (struct caller){0};
        return false;
    }
    *caller = (struct caller){.user = user,
                              .limit = token && token->config.is_limited ? &token->config : NULL};
    return true;
}
