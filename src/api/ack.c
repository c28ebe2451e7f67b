/* ack.c: POST .../ack: acks, extends and nacks, one or many. */
#include "api/body.h"
#include "api/handlers.h"
#include "api/render.h"

#define HANDLES_MAX 1000
#define BATCH_BYTES_MAX (64 * KIB)

struct verdict {
    unsigned status;
    const char *error;
    const char *detail;
};

static struct verdict settle(struct call *call, const struct topic *topic, struct slice text,
                             enum settle_action action)
{
    struct receipt_handle handle;
    if (text.size == 0)
        return (struct verdict){400, "receipt_handle required",
                                "give it in the query, or send {\"receipt_handles\":[...]}"};
    if (!receipt_handle_parse(text, &handle))
        return (struct verdict){400, "receipt handle is malformed",
                                "a handle is partition:offset:nonce, as the consume gave it"};
    if (!broker_settle(call->api->broker, topic->id, handle, action))
        return (struct verdict){410, "receipt handle no longer matches an active reservation",
                                "the lease ran out, was settled already, or ended with a restart; "
                                "an unacked message comes again under a new handle"};
    return (struct verdict){204, NULL, NULL};
}

static bool read_action(struct call *call, struct slice extend, enum settle_action *action)
{
    if (extend.size == 0 || slice_is(extend, "false"))
        *action = SETTLE_ACK;
    else if (slice_is(extend, "true") || slice_is(extend, "1"))
        *action = SETTLE_EXTEND;
    else if (slice_is(extend, "0"))
        *action = SETTLE_NACK;
    else
        return call_refuse_invalid(
            call, "invalid extend: \"%.*s\"; use true or 1 to extend, 0 to nack, false to ack",
            EXCERPT(extend));
    return true;
}

/* Gives each handle's source text. Nothing is settled until the whole body is known to be good. */
static bool read_handles(struct call *call, struct slice *handles, size_t *count)
{
    static const char *const fields[] = {"receipt_handles", NULL};
    struct slice text = call->exchange->request.body;
    if (text.size > BATCH_BYTES_MAX)
        return call_refuse_body_size(call, BATCH_BYTES_MAX);

    struct body body;
    body_start(&body, call, text);
    while (body_next_field(&body, fields) >= 0) {
        *count = 0;
        bool is_list = body_enter(&body, JSON_KIND_ARRAY);
        body.field = "a receipt handle";
        for (; is_list && body_next_element(&body); ++*count) {
            if (*count == HANDLES_MAX)
                return call_refuse_invalid(call, "too many receipt_handles: more than %d (max %d)",
                                           HANDLES_MAX, HANDLES_MAX);
            if (!body_value(&body, JSON_KIND_STRING, &handles[*count]))
                handles[*count] = SLICE("\"\"");
        }
    }
    return body_finish(&body) &&
           (*count > 0 || call_refuse_invalid(call, "receipt_handles required"));
}

static void settle_batch(struct call *call, const struct topic *topic, enum settle_action action)
{
    struct slice handles[HANDLES_MAX];
    size_t count = 0;
    if (!read_handles(call, handles, &count))
        return;

    struct buffer *out = &call->exchange->answer;
    buffer_put_text(out, "{\"results\":[");
    for (size_t i = 0; i < count; i++) {
        struct verdict verdict =
            settle(call, topic, json_scan_unquote(handles[i], &call->api->text), action);
        render_number(out, "{\"status\":", verdict.status);
        if (verdict.error)
            buffer_printf(out, ",\"error\":\"%s\"", verdict.error);
        buffer_put_text(out, i + 1 < count ? "}," : "}]}");
    }
    call_reply_json(call, 200);
}

void handle_ack(struct call *call, const struct request *request)
{
    enum settle_action action = SETTLE_ACK;
    if (!read_action(call, query_text(&request->query, "extend"), &action))
        return;
    struct slice handle = query_text(&request->query, "receipt_handle");
    if (handle.size == 0 && request->http->body.size) {
        settle_batch(call, request->topic, action);
        return;
    }
    struct verdict verdict = settle(call, request->topic, handle, action);
    if (verdict.error)
        call_refuse(call, verdict.status, verdict.error, "%s", verdict.detail);
    else
        call_reply_empty(call, verdict.status);
}
