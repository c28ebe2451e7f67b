#include "api/call/render.h"

#include "base/base64.h"
#include "base/json_put.h"
#include "base/json_scan.h"
#include "base/utf8.h"
#include "model/api_terms.h"
#include "net/instant.h"

const char *const message_state_names[MESSAGE_STATES] = {"ready", "in_flight", "scheduled",
                                                         "blocked"};

void render_thousandths(struct buffer *out, const char *prefix, uint64_t value)
{
    render_number(out, prefix, value / PER_MILLE);
    if (value % PER_MILLE == 0)
        return;
    buffer_printf(out, ".%03u", (unsigned)(value % PER_MILLE));
    while (out->data[out->size - 1] == '0')
        out->size--;
}

void render_words(struct buffer *out, const char *prefix, struct slice words, char separator)
{
    buffer_put_text(out, prefix);
    buffer_put_char(out, '[');
    while (words.size) {
        json_put_string(out, slice_cut(&words, separator));
        buffer_put_char(out, words.size ? ',' : ']');
    }
}

/* As a string if it is text; else in base64, followed by a field that says so. */
static void render_bytes(struct buffer *out, struct slice bytes, const char *encoding_field)
{
    if (utf8_is_valid(bytes)) {
        json_put_string(out, bytes);
        return;
    }
    buffer_put_char(out, '"');
    base64_encode(out, bytes);
    buffer_printf(out, "\",\"%s\":\"base64\"", encoding_field);
}

static void render_headers(struct buffer *out, struct slice headers)
{
    buffer_put_text(out, ",\"headers\":{");
    struct slice name;
    struct slice value;
    while (record_take_header(&headers, &name, &value)) {
        json_put_string(out, name);
        buffer_put_char(out, ':');
        json_put_string(out, value);
        if (headers.size)
            buffer_put_char(out, ',');
    }
    buffer_put_char(out, '}');
}

void render_message(struct buffer *out, const char *topic_name, const struct message *message)
{
    const struct record *record = &message->record;
    buffer_put_text(out, "{\"topic\":\"");
    buffer_put_text(out, topic_name);
    render_number(out, "\",\"partition\":", message->handle.partition);
    render_number(out, ",\"offset\":", message->handle.offset);
    if (record->key.size) {
        buffer_put_text(out, ",\"key\":");
        render_bytes(out, record->key, "key_encoding");
    }
    buffer_put_text(out, ",\"payload\":");
    if (record->is_tombstone)
        buffer_put_text(out, "null,\"tombstone\":true");
    else if (json_scan_is_valid(record->payload, EMBEDDED_DEPTH_MAX))
        buffer_put(out, record->payload);
    else
        render_bytes(out, record->payload, "payload_encoding");

    render_number(out, ",\"timestamp\":", message->time_ms / 1000);
    if (message->handle.nonce) {
        buffer_put_text(out, ",\"receipt_handle\":\"");
        receipt_handle_put(out, message->handle);
        render_number(out, "\",\"delivery_count\":", message->deliveries);
    }
    render_number(out, ",\"timestamp_ms\":", message->time_ms);
    if (record->headers.size)
        render_headers(out, record->headers);
    if (record->subject.size) {
        buffer_put_text(out, ",\"subject\":");
        json_put_string(out, record->subject);
    }
    buffer_put_char(out, '}');
}

void render_time(struct buffer *out, const char *prefix, uint64_t time_ms)
{
    buffer_printf(out, "%s\"%s\"", prefix, instant_format(time_ms).text);
}
