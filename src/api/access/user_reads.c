#include "api/access/user_reads.h"

#include "api/access/grant_json.h"
#include "api/call/render.h"
#include "api/handlers.h"

const struct user *user_of_path(struct call *call)
{
    struct slice name = endpoint_resource(call);
    const struct user *user = users_find(&call->api->catalogue->users, name);
    /* Whoever would take a right away must not be told that there is none, if it is only new. */
    if (!user && (strcmp(call->endpoint->method, "GET") == 0 || freshness_ensure(call)))
        call_refuse(call, 404, "user not found",
                    "there is no user \"%.*s\"; GET /v1/users lists them", EXCERPT(name));
    return user;
}

const struct user *user_to_change(struct call *call, const char *refusal)
{
    const struct user *user = user_of_path(call);
    if (!user || !user->config.is_root || caller_is_root(&call->caller))
        return user;
    call_refuse(call, 403, refusal, "log in as " ROOT_NAME);
    return NULL;
}

bool user_check_no_bearer(struct call *call, const char *deed)
{
    enum login_kind kind = call->attempt.login.kind;
    if (kind != LOGIN_TOKEN && kind != LOGIN_JWT)
        return true;
    struct error error;
    error_set(&error, "a bearer token cannot %s", deed);
    return call_refuse(call, 403, error.text, "log in with a password or a client certificate");
}

/* It leaves the object open. */
static void render_rights(struct buffer *out, const struct user_config *user)
{
    buffer_printf(out, "{\"username\":\"%.*s\"", SLICE_PRINT(user->name));
    if (user->grants.size) {
        buffer_put_text(out, ",\"grants\":");
        grants_render(out, user->grants);
    }
    if (user->is_root)
        buffer_put_text(out, ",\"root\":true");
    if (quota_is_set(&user->quota)) {
        buffer_put_text(out, ",\"quota\":");
        quota_render(out, &user->quota);
    }
}

static void render_user(struct buffer *out, const struct user *user)
{
    render_rights(out, &user->config);
    render_number(out, ",\"created_at_ms\":", user->config.created_at_ms);
    render_number(out, ",\"updated_at_ms\":", user->config.updated_at_ms);
    buffer_put_char(out, '}');
}

void user_reply(struct call *call, unsigned status, const struct user *user)
{
    render_user(&call->exchange->answer, user);
    call_reply_json(call, status);
}

void handle_list_users(struct call *call, UNUSED const struct request *request)
{
    struct buffer *out = &call->exchange->answer;
    buffer_put_char(out, '[');
    ARRAY_EACH (user, &call->api->catalogue->users.by_name.members) {
        buffer_put_text(out, out->size > 1 ? "," : "");
        render_user(out, *user);
    }
    buffer_put_char(out, ']');
    call_reply_json(call, 200);
}

void handle_get_user(struct call *call, const struct request *request)
{
    if (!freshness_ensure_if_asked(call, &request->query))
        return;
    const struct user *user = user_of_path(call);
    if (user)
        user_reply(call, 200, user);
}

void handle_get_quota(struct call *call, const struct request *request)
{
    if (!freshness_ensure_if_asked(call, &request->query))
        return;
    const struct user *user = user_of_path(call);
    if (!user)
        return;
    quota_render(&call->exchange->answer, &user->config.quota);
    call_reply_json(call, 200);
}

void handle_whoami(struct call *call, UNUSED const struct request *request)
{
    static const char *const kinds[] = {[LOGIN_NONE] = "none",
                                        [LOGIN_PASSWORD] = "password",
                                        [LOGIN_TOKEN] = "token",
                                        [LOGIN_JWT] = "jwt",
                                        [LOGIN_CERTIFICATE] = "certificate"};
    const struct caller *caller = &call->caller;
    struct buffer *out = &call->exchange->answer;
    if (caller->user)
        render_rights(out, &caller->user->config);
    if (caller->limit) {
        buffer_put_text(out, ",\"token_grants\":");
        grants_render(out, caller->limit->grants);
    }
    buffer_printf(out, "%c\"via\":\"%s\"}", caller->user ? ',' : '{',
                  kinds[call->attempt.login.kind]);
    call_reply_json(call, 200);
}
