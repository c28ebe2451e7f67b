/* ack.c: POST .../ack: acks, extends and nacks, one or many. */
#include "api/call/render.h"
#include "api/consume/ack_order.h"
#include "api/handlers.h"
#include "base/memory.h"
#include "model/api_terms.h"

#define HANDLES_MAX 1000
#define BATCH_BYTES_MAX (64 * KIB)

struct ack_verdict {
    unsigned status;
    const char *error;
    const char *detail;
};

/* As a client wrote it. */
enum handle_form { HANDLE_GOOD, HANDLE_EMPTY, HANDLE_MALFORMED };

static enum handle_form read_handle(struct slice text, struct settlement *item)
{
    if (receipt_handle_parse(text, &item->handle))
        return HANDLE_GOOD;
    item->handle = (struct receipt_handle){0};
    return text.size ? HANDLE_MALFORMED : HANDLE_EMPTY;
}

static struct ack_verdict verdict_of(enum handle_form form, enum broker_result result)
{
    struct ack_verdict verdict = {204, NULL, NULL};
    if (form == HANDLE_EMPTY)
        return (struct ack_verdict){400, "receipt_handle required",
                                    "give it in the query, or send {\"receipt_handles\":[...]}"};
    if (form == HANDLE_MALFORMED)
        return (struct ack_verdict){400, "receipt handle is malformed",
                                    "a handle is partition:offset:nonce, as the consume gave it"};
    if (result == BROKER_EMPTY)
        return (struct ack_verdict){
            410, "receipt handle no longer matches an active reservation",
            "the lease ran out, was settled already, or ended with a restart "
            "or a move; an unacked message comes again under a new handle"};
    if (result == BROKER_REFUSED)
        return (struct ack_verdict){409, NO_DEAD_LETTERS, "it was taken away meanwhile"};
    if (result == BROKER_IN_DOUBT)
        return (struct ack_verdict){
            503, "the ack was not confirmed, and " WORDS_IN_DOUBT " last",
            "a leader changed, or copies did not answer in time; the message "
            "may come again"};
    if (result != BROKER_OK)
        verdict.error = owner_fault_words(result, &verdict.status);
    return verdict;
}

/* Gives each handle's source text. Nothing is settled until the whole body is known to be good. */
static bool read_batch(struct call *call, struct ack_draft *draft, struct slice *handles,
                       size_t *count)
{
    static const char *const fields[] = {ACK_FIELD_NAMES, "receipt_handles", NULL};
    struct slice text = call->exchange->request.body;
    if (text.size > BATCH_BYTES_MAX)
        return call_refuse_body_size(call, BATCH_BYTES_MAX);

    struct body body;
    body_start(&body, call, text);
    for (int field; (field = body_next_field(&body, fields)) >= 0;) {
        if (field < ACK_FIELDS) {
            ack_order_read_field(&body, field, draft);
            continue;
        }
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

static void reply_batch(struct settle_command *command)
{
    struct call *call = CONTAINER_OF(command, struct call, ack.command);
    struct buffer *out = &call->exchange->answer;
    buffer_put_text(out, "{\"results\":[");
    for (size_t i = 0; i < command->count; i++) {
        struct ack_verdict verdict = verdict_of(call->ack.forms[i], command->items[i].result);
        render_number(out, "{\"status\":", verdict.status);
        if (verdict.error)
            buffer_printf(out, ",\"error\":\"%s\"", verdict.error);
        buffer_put_text(out, i + 1 < command->count ? "}," : "}]}");
    }
    free(command->items);
    free(call->ack.forms);
    call_reply_json(call, 200);
}

static void settle_batch(struct call *call, struct ack_draft *draft)
{
    struct settle_command *command = &call->ack.command;
    struct slice handles[HANDLES_MAX];
    size_t count = 0;
    if (!read_batch(call, draft, handles, &count) || !ack_order_check(call, draft))
        return;
    command->count = count;
    command->items = memory_zeroed(command->count, sizeof *command->items);
    command->done = reply_batch;
    call->ack.forms = memory_alloc(command->count);
    for (size_t i = 0; i < count; i++)
        call->ack.forms[i] = (unsigned char)read_handle(
            json_scan_unquote(handles[i], &call->api->text), &command->items[i]);
    gateway_settle(call->api->gateway, command);
}

static void reply(struct call *call, enum handle_form form, enum broker_result result)
{
    struct ack_verdict verdict = verdict_of(form, result);
    if (verdict.detail)
        call_refuse(call, verdict.status, verdict.error, "%s", verdict.detail);
    else if (verdict.error)
        call_refuse_for_owner(call, result);
    else
        call_reply_empty(call, verdict.status);
}

static void reply_one(struct settle_command *command)
{
    reply(CONTAINER_OF(command, struct call, ack.command), HANDLE_GOOD, command->items->result);
}

static void on_end(struct call *call)
{
    slice_free(call->ack.command.order.reason);
}

void handle_ack(struct call *call, const struct request *request)
{
    struct settle_command *command = &call->ack.command;
    *command = (struct settle_command){0};
    call->on_end = on_end;
    struct ack_draft draft = {.order = &command->order};
    if (!ack_order_read_query(call, request, &draft))
        return;
    struct slice handle = query_text(&request->query, "receipt_handle");
    if (handle.size == 0 && request->http->body.size) {
        settle_batch(call, &draft);
        return;
    }
    if (!ack_order_check(call, &draft))
        return;
    enum handle_form form = read_handle(handle, &call->ack.only);
    command->items = &call->ack.only;
    command->count = 1;
    command->done = reply_one;
    if (form == HANDLE_GOOD)
        gateway_settle(call->api->gateway, command);
    else
        reply(call, form, BROKER_EMPTY);
}
