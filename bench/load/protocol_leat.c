/* protocol_leat.c: Leat's HTTP API. One message takes the single routes; more, the batch forms. */
#include <inttypes.h>

#include "base/json_scan.h"
#include "load/digits.h"
#include "load/http_frame.h"
#include "load/protocol.h"

#define LENGTH_DIGITS 6

static void put_topic_route(struct request *request, const char *method, const char *action)
{
    buffer_put_text(&request->bytes, method);
    buffer_put(&request->bytes, SLICE(" /v1/topics/"));
    request_put_topic(request);
    buffer_put_text(&request->bytes, action);
}

/* Ends the request line, and adds the headers that every request has. */
static void start_headers(struct request *request)
{
    struct buffer *out = &request->bytes;
    buffer_put(out, SLICE(" HTTP/1.1\r\nHost: localhost\r\n"));
    if (request->style.authorization.size) {
        buffer_put(out, SLICE("Authorization: "));
        buffer_put(out, request->style.authorization);
        buffer_put(out, SLICE("\r\n"));
    }
}

/* Ends the head with room for a length, and returns the offset of the body for end_body. */
static size_t start_body(struct request *request)
{
    struct buffer *out = &request->bytes;
    bool is_one_message =
        request->shape.kind == REQUEST_PRODUCE && request->shape.message_count == 1;
    start_headers(request);
    if (is_one_message && request->style.has_ids) {
        buffer_put(out, SLICE("Idempotency-Key: "));
        request_put_id(request);
        buffer_put(out, SLICE("\r\n"));
    }
    buffer_put(out, SLICE("Content-Type: application/json\r\nContent-Length: "));
    buffer_extend(out, LENGTH_DIGITS);
    buffer_put(out, SLICE("\r\n\r\n"));
    return out->size;
}

static void end_body(struct buffer *out, size_t body_at)
{
    char *length = out->data + body_at - SLICE("\r\n\r\n").size - LENGTH_DIGITS;
    digits_write(length, LENGTH_DIGITS, out->size - body_at);
}

static void build_create(struct request *request)
{
    struct buffer *out = &request->bytes;
    request_start(request, REQUEST_CREATE, 0);
    buffer_put(out, SLICE("POST /v1/topics"));
    size_t body_at = start_body(request);
    buffer_put(out, SLICE("{\"name\":\""));
    request_put_topic(request);
    buffer_put(out, SLICE("\"}"));
    end_body(out, body_at);
}

static void put_batch_members(struct request *request)
{
    struct buffer *out = &request->bytes;
    if (request->style.key_count) {
        buffer_put(out, SLICE("\"key\":\""));
        request_put_key(request);
        buffer_put(out, SLICE("\","));
    }
    if (request->style.has_ids) {
        buffer_put(out, SLICE("\"id\":\""));
        request_put_id(request);
        buffer_put(out, SLICE("\","));
    }
    if (request->style.schedule_ms)
        buffer_printf(out, "\"delay_ms\":%" PRIu64 ",", request->style.schedule_ms);
    buffer_put(out, SLICE("\"payload\":"));
    request_put_message(request);
}

static void build_produce(struct request *request, size_t count)
{
    struct buffer *out = &request->bytes;
    request_start(request, REQUEST_PRODUCE, count);
    put_topic_route(request, "POST", count == 1 ? "/produce" : "/produce/batch");
    size_t body_at = start_body(request);
    if (count == 1) {
        request_put_message(request);
    } else {
        for (size_t i = 0; i < count; i++) {
            buffer_put_text(out, i ? "},{" : "{\"messages\":[{");
            put_batch_members(request);
        }
        buffer_put(out, SLICE("}]}"));
    }
    end_body(out, body_at);
}

static void build_publish(struct request *request)
{
    struct buffer *out = &request->bytes;
    request_start(request, REQUEST_PRODUCE, 1);
    buffer_put(out, SLICE("POST /v1/publish/orders."));
    request_put_topic(request);
    buffer_put(out, SLICE(".created"));
    size_t body_at = start_body(request);
    request_put_message(request);
    end_body(out, body_at);
}

static void build_consume(struct request *request, size_t count, uint64_t wait_ms)
{
    struct buffer *out = &request->bytes;
    request_start(request, REQUEST_CONSUME, count);
    put_topic_route(request, "GET", "/consume");
    if (count > 1)
        buffer_printf(out, "?max=%zu", count);
    if (wait_ms)
        buffer_printf(out, "%cwait=%" PRIu64 "ms", count > 1 ? '&' : '?', wait_ms);
    start_headers(request);
    buffer_put(out, SLICE("\r\n"));
}

static void build_ack_and_consume(struct request *request, const struct reply *consumed,
                                  size_t count)
{
    struct buffer *out = &request->bytes;
    request_start(request, REQUEST_CONSUME, count);
    put_topic_route(request, "GET", "/consume");
    for (size_t i = 0; i < consumed->deliveries.count; i++) {
        buffer_put_text(out, i ? "," : "?ack=");
        buffer_put(out, consumed->deliveries.items[i].receipt);
    }
    if (count > 1)
        buffer_printf(out, "&max=%zu", count);
    start_headers(request);
    buffer_put(out, SLICE("\r\n"));
}

static void build_settle(struct request *request, const struct reply *consumed, bool is_nack)
{
    struct buffer *out = &request->bytes;
    size_t count = consumed->deliveries.count;
    request_start(request, REQUEST_ACK, count);
    if (count == 1) {
        put_topic_route(request, "POST",
                        is_nack ? "/ack?extend=0&receipt_handle=" : "/ack?receipt_handle=");
        buffer_put(out, consumed->deliveries.items[0].receipt);
        start_headers(request);
        buffer_put(out, SLICE("Content-Length: 0\r\n\r\n"));
        return;
    }
    put_topic_route(request, "POST", is_nack ? "/ack?extend=0" : "/ack");
    size_t body_at = start_body(request);
    for (size_t i = 0; i < count; i++) {
        buffer_put_text(out, i ? "\",\"" : "{\"receipt_handles\":[\"");
        buffer_put(out, consumed->deliveries.items[i].receipt);
    }
    buffer_put(out, SLICE("\"]}"));
    end_body(out, body_at);
}

static void build_ack(struct request *request, const struct reply *consumed)
{
    build_settle(request, consumed, false);
}

static void build_nack(struct request *request, const struct reply *consumed)
{
    build_settle(request, consumed, true);
}

static bool enter(struct json_scanner *scanner, enum json_kind kind)
{
    if (json_scan_peek(scanner) != kind)
        return false;
    json_scan_enter(scanner);
    return true;
}

/* Enters an object, and moves to the value of its member `quoted_name`. */
static bool enter_member(struct json_scanner *scanner, const char *quoted_name)
{
    struct slice name;
    struct slice skipped;
    if (!enter(scanner, JSON_KIND_OBJECT))
        return false;
    while (json_scan_next_member(scanner, &name)) {
        if (slice_is(name, quoted_name))
            return true;
        json_scan_value(scanner, &skipped);
    }
    return false;
}

static bool read_delivery(struct json_scanner *scanner, struct reply *reply)
{
    struct delivery delivery = {0};
    struct slice name;
    struct slice value;
    if (!enter(scanner, JSON_KIND_OBJECT))
        return false;
    while (json_scan_next_member(scanner, &name) && json_scan_value(scanner, &value)) {
        if (slice_equal(name, SLICE("\"payload\"")))
            delivery.payload = value;
        else if (slice_equal(name, SLICE("\"receipt_handle\"")) && value.data[0] == '"')
            delivery.receipt = (struct slice){value.data + 1, value.size - 2};
    }
    *ARRAY_PUSH(&reply->deliveries) = delivery;
    return !scanner->fault && delivery.payload.size && delivery.receipt.size;
}

static bool read_deliveries(struct slice body, size_t count_max, struct reply *reply)
{
    struct json_scanner scanner;
    json_scan_start(&scanner, body);
    if (count_max == 1)
        return read_delivery(&scanner, reply);

    if (!enter_member(&scanner, "\"messages\"") || !enter(&scanner, JSON_KIND_ARRAY))
        return false;
    while (json_scan_next_element(&scanner))
        if (!read_delivery(&scanner, reply))
            return false;
    return !scanner.fault && reply->deliveries.count <= count_max;
}

/* A batch ack is answered 200 even when some of its handles failed. */
static bool all_acked(struct slice body, size_t count)
{
    struct json_scanner scanner;
    json_scan_start(&scanner, body);
    if (!enter_member(&scanner, "\"results\"") || !enter(&scanner, JSON_KIND_ARRAY))
        return false;

    size_t acked = 0;
    struct slice result;
    while (json_scan_next_element(&scanner) && json_scan_value(&scanner, &result))
        acked += slice_equal(result, SLICE("{\"status\":204}"));
    return acked == count;
}

#define HAS_STATUS(frame, status) slice_starts_with((frame)->start_line, SLICE("HTTP/1.1 " #status))

static bool succeeded(struct request_shape asked, const struct http_frame *frame,
                      struct reply *reply)
{
    switch (asked.kind) {
    case REQUEST_GREETING:
        return false;
    case REQUEST_CREATE:
        return HAS_STATUS(frame, 201);
    case REQUEST_PRODUCE:
        return HAS_STATUS(frame, 202);
    case REQUEST_CONSUME:
        return HAS_STATUS(frame, 204) ||
               (HAS_STATUS(frame, 200) && read_deliveries(frame->body, asked.message_count, reply));
    case REQUEST_ACK:
        if (asked.message_count == 1)
            return HAS_STATUS(frame, 204);
        return HAS_STATUS(frame, 200) && all_acked(frame->body, asked.message_count);
    }
    return false;
}

static enum refusal_cause refusal_of(const struct http_frame *frame)
{
    if (HAS_STATUS(frame, 401))
        return REFUSAL_UNKNOWN;
    return HAS_STATUS(frame, 429) ? REFUSAL_THROTTLED : REFUSAL_NONE;
}

static enum reply_result parse(struct request_shape asked, struct slice input, struct reply *reply)
{
    struct http_frame frame;
    enum http_frame_result found = http_frame_find(input, &frame);
    if (found == HTTP_FRAME_PARTIAL)
        return REPLY_PARTIAL;
    if (found == HTTP_FRAME_BAD || frame.rest.size)
        return REPLY_BAD;
    reply->refusal = asked.may_be_refused ? refusal_of(&frame) : REFUSAL_NONE;
    return reply->refusal || succeeded(asked, &frame, reply) ? REPLY_DONE : REPLY_BAD;
}

const struct protocol protocol_leat = {
    .name = "leat",
    .has_queue_features = true,
    .build_create = build_create,
    .build_produce = build_produce,
    .build_publish = build_publish,
    .build_consume = build_consume,
    .build_ack = build_ack,
    .build_nack = build_nack,
    .build_ack_and_consume = build_ack_and_consume,
    .parse = parse,
};
