#include "api/guard/gate.h"

#include "api/endpoints.h"
#include "api/guard/audit.h"
#include "api/guard/quota.h"
#include "api/guard/session.h"
#include "auth/secrets.h"

/* It names only a user who exists: an unknown name may be a password in the wrong field. */
static void audit_failure(struct call *call, const char *cause)
{
    const struct user *user = users_get(&call->api->catalogue->users, call->attempt.login.user_id);
    audit_refusal(call, REFUSED_LOGIN, user ? user->config.name : SLICE(""), cause);
}

/* The answer is the same whatever the cause, which only the log is told. */
static bool set_unknown(struct call *call, const char *cause, struct refusal *refusal)
{
    audit_failure(call, cause);
    return refusal_set(refusal, 401,
                       "send a user's name and password as HTTP Basic, or a token as Bearer",
                       "authentication required");
}

bool gate_refresh(struct call *call)
{
    return call->caller.is_unchecked ||
           logins_resolve(call->api->logins, &call->attempt.login, &call->caller);
}

bool gate_renew(struct call *call, struct refusal *refusal)
{
    return gate_refresh(call) || set_unknown(call, "the login has expired or was revoked", refusal);
}

bool gate_renew_or_refuse(struct call *call)
{
    struct refusal refusal;
    return gate_renew(call, &refusal) || call_refuse_as(call, &refusal);
}

bool gate_refuse_throttled(struct call *call)
{
    struct refusal refusal;
    refusal_set(&refusal, 429, "wait before the next try; logins that were verified go on working",
                "too many failed authentication attempts");
    refusal.retry_after_s = PASSWORD_GUESS_INTERVAL_S;
    return call_refuse_as(call, &refusal);
}

static const struct slice *header_of(const struct call *call)
{
    return http_find_header(&call->exchange->request, SLICE("authorization"));
}

static void let_in(struct call *call)
{
    struct refusal refusal;
    if (quota_count_user(call, &refusal))
        call->proceed(call);
    else
        call_refuse_as(call, &refusal);
}

static void on_attempt(struct login_attempt *attempt, enum login_result result)
{
    struct call *call = CONTAINER_OF(attempt, struct call, attempt);
    struct refusal refusal;
    if (result == LOGIN_THROTTLED) {
        audit_failure(call, attempt->cause);
        gate_refuse_throttled(call);
    } else if (result == LOGIN_REFUSED) {
        set_unknown(call, attempt->cause, &refusal);
        call_refuse_as(call, &refusal);
    } else if (gate_renew_or_refuse(call)) {
        if (attempt->login.kind != LOGIN_CERTIFICATE)
            session_remember(session_of(call->exchange), *header_of(call), &attempt->login);
        let_in(call);
    }
}

/* A probe's path is open whatever the method. */
static bool is_for_probe(const struct call *call)
{
    struct http_request get = {.method = SLICE("GET"), .path = call->exchange->request.path};
    const struct endpoint *endpoint = endpoint_find(&get, call->port);
    return endpoint && endpoint->access == ACCESS_ANYONE;
}

static bool needs_login(const struct call *call)
{
    if (!(call->port & ENDPOINT_ON_API_PORT))
        return false;
    if (!call->endpoint)
        return !is_for_probe(call);
    enum access access = call->endpoint->access;
    return access != ACCESS_ANYONE &&
           !(access == ACCESS_METRICS && call->api->options.has_open_metrics);
}

void gate_enter(struct call *call, void (*proceed)(struct call *call))
{
    struct logins *logins = call->api->logins;
    call->caller.is_unchecked = !call->api->options.is_secured;
    if (call->caller.is_unchecked || !needs_login(call)) {
        proceed(call);
        return;
    }
    call->proceed = proceed;
    call->attempt.done = on_attempt;
    const struct slice *header = header_of(call);
    const struct session *session = call->exchange->session;
    if (header && session && secrets_equal(*header, session->header) &&
        logins_resolve(logins, &session->login, &call->caller)) {
        call->attempt.login = session->login;
        let_in(call);
    } else if (header) {
        logins_check_header(logins, *header, &call->attempt);
    } else if (call->exchange->certificate) {
        logins_check_certified(logins, call->exchange->certificate, &call->attempt);
    } else {
        login_attempt_fail(&call->attempt, LOGIN_REFUSED, "no credentials");
    }
}
