/* tokens.c: makes, lists and revokes a user's bearer tokens. */
#include <inttypes.h>

#include "api/access/grant_json.h"
#include "api/access/user_reads.h"
#include "api/call/change.h"
#include "api/call/render.h"
#include "api/guard/audit.h"
#include "api/handlers.h"
#include "auth/secrets.h"

#define ROOTS_ALONE "only the root admin may manage the root tokens"

/* `secret` is NULL but for a new one. */
static void render_token(struct buffer *out, const struct token_config *token, const char *secret)
{
    buffer_printf(out, "{\"id\":\"%s\",\"name\":\"%.*s\"", topic_id_format(token->id).digits,
                  SLICE_PRINT(token->name));
    if (secret)
        buffer_printf(out, ",\"token\":\"%s\"", secret);
    render_number(out, ",\"created_at_ms\":", token->created_at_ms);
    if (token->expires_at_ms)
        render_number(out, ",\"expires_at_ms\":", token->expires_at_ms);
    if (token->is_limited) {
        buffer_put_text(out, ",\"grants\":");
        grants_render(out, token->grants);
    }
    buffer_put_char(out, '}');
}

/* Only the answer holds the secret. A refusal would have replaced it. */
static void reply_as_written(struct call *call, UNUSED const struct meta_command *command,
                             UNUSED const struct topic_config *topic)
{
    http_add_header(call->exchange, "Cache-Control", SLICE("no-store"));
    call_reply_json(call, 201);
}

static void add_token(struct call *call, struct token_config token, uint64_t ttl_ms)
{
    const struct user *user = user_to_change(call, ROOTS_ALONE);
    if (!user)
        return;
    token.id = change_new_id(call);
    token.created_at_ms = host_wall_ms(call->api->host);
    token.expires_at_ms = ttl_ms ? token.created_at_ms + ttl_ms : 0;
    struct secret_text secret = token_generate(token.id);
    struct digest digest = digest_of(slice_of(secret.text));
    token.digest = digest_bytes(&digest);
    render_token(&call->exchange->answer, &token, secret.text);
    audit_set_detail(call, slice_of(topic_id_format(token.id).digits));
    change_propose(
        call, &(struct meta_command){META_ADD_TOKEN, .user.id = user->config.id, .token = token},
        reply_as_written);
}

static bool check_token(struct call *call, struct slice name, uint64_t ttl_ms)
{
    struct error error;
    if (!name_check(name, "name", USER_NAME_MAX, &error))
        return call_refuse_invalid(call, "invalid argument: %s", error.text);
    return ttl_ms <= TOKEN_TTL_MS_MAX ||
           call_refuse_invalid(call,
                               "invalid argument: ttl_ms must be at most %" PRId64
                               ", ten years, or 0 for no end",
                               TOKEN_TTL_MS_MAX);
}

void handle_create_token(struct call *call, const struct request *request)
{
    enum { NAME, TTL };
    static const char *const names[] = {"name", "ttl_ms", "grants", NULL};
    struct token_config token = {0};
    struct buffer name = {0};
    struct buffer grants = {0};
    uint64_t ttl_ms = 0;
    struct body body;
    body_start(&body, call, request->http->body);
    for (int field; (field = body_next_field(&body, names)) >= 0;) {
        if (field == NAME)
            body_copy_text(&body, &name);
        else if (field == TTL)
            body_count(&body, &ttl_ms);
        else
            token.is_limited = grants_read(&body, TOKEN_PATTERNS_MAX, &grants);
    }
    token.name = buffer_slice(&name);
    token.grants = buffer_slice(&grants);
    if (body_finish(&body) && check_token(call, token.name, ttl_ms) &&
        user_check_no_bearer(call, "make a token"))
        add_token(call, token, ttl_ms);
    buffer_free(&name);
    buffer_free(&grants);
}

void handle_list_tokens(struct call *call, UNUSED const struct request *request)
{
    const struct user *user = user_to_change(call, ROOTS_ALONE);
    if (!user)
        return;
    struct buffer *out = &call->exchange->answer;
    uint64_t now_ms = host_wall_ms(call->api->host);
    buffer_put_char(out, '[');
    ARRAY_EACH (token, &user->tokens) {
        if (token_has_expired(&(*token)->config, now_ms))
            continue;
        buffer_put_text(out, out->size > 1 ? "," : "");
        render_token(out, &(*token)->config, NULL);
    }
    buffer_put_char(out, ']');
    call_reply_json(call, 200);
}

void handle_revoke_token(struct call *call, UNUSED const struct request *request)
{
    const struct user *user = user_to_change(call, ROOTS_ALONE);
    struct slice id;
    if (!user || !endpoint_operand(call, &id))
        return;
    struct meta_command command = {META_REVOKE_TOKEN, .user.id = user->config.id};
    /* What is no id may be the token itself, so it is not repeated anywhere. */
    if (topic_id_parse(id, &command.token.id))
        audit_set_detail(call, id);
    else
        command.token.id = 0;
    if (users_token(&call->api->catalogue->users, command.token.id) || freshness_ensure(call))
        change_propose(call, &command, change_reply_empty);
}
