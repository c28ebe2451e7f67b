#include "cli/render/message.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>
#include <time.h>

#include "base/base64.h"
#include "base/duration.h"
#include "base/json_scan.h"
#include "base/utf8.h"
#include "cli/terminal/terminal.h"
#include "model/api_terms.h"

/* The source text of each member; empty if it is absent. */
struct message_members {
    struct slice partition, offset, timestamp, timestamp_ms, headers, receipt_handle;
    struct slice key, key_encoding, payload, payload_encoding, subject, delivery_count, tombstone;
    struct slice spaced_payload; /* With the white space around it. */
};

static struct slice *member_named(struct message_members *members, struct slice quoted_name)
{
    const struct {
        const char *quoted_name;
        struct slice *source;
    } known[] = {
        {"\"partition\"", &members->partition},
        {"\"offset\"", &members->offset},
        {"\"timestamp\"", &members->timestamp},
        {"\"timestamp_ms\"", &members->timestamp_ms},
        {"\"headers\"", &members->headers},
        {"\"receipt_handle\"", &members->receipt_handle},
        {"\"delivery_count\"", &members->delivery_count},
        {"\"subject\"", &members->subject},
        {"\"tombstone\"", &members->tombstone},
        {"\"key\"", &members->key},
        {"\"key_encoding\"", &members->key_encoding},
        {"\"payload\"", &members->payload},
        {"\"payload_encoding\"", &members->payload_encoding},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (slice_is(quoted_name, known[i].quoted_name))
            return known[i].source;
    return NULL;
}

/* The server's own JSON is compact, so white space beside a payload is the producer's. */
static struct slice with_space_around(struct slice value, struct json_scanner *just_after)
{
    const char *start = value.data;
    while (start[-1] != ':')
        start--;
    json_scan_peek(just_after);
    return (struct slice){start, (size_t)(just_after->at - start)};
}

static bool scan_members(struct slice answer, struct message_members *members)
{
    struct json_scanner scanner;
    json_scan_start(&scanner, answer);
    if (json_scan_peek(&scanner) != JSON_KIND_OBJECT)
        return false;
    json_scan_enter(&scanner);
    struct slice name;
    struct slice value;
    while (json_scan_next_member(&scanner, &name) && json_scan_value(&scanner, &value)) {
        struct slice *member = member_named(members, name);
        if (member)
            *member = value;
        if (member == &members->payload)
            members->spaced_payload = with_space_around(value, &scanner);
    }
    return json_scan_finish(&scanner);
}

static bool is_string(struct slice source)
{
    return slice_starts_with(source, SLICE("\""));
}

/* Replaces `out` with the bytes of an optional string. */
static bool decode_string(struct buffer *out, struct slice source, struct slice encoding,
                          struct buffer *scratch)
{
    out->size = 0;
    if (!is_string(source))
        return source.size == 0;
    struct slice content = json_scan_unquote(source, scratch);
    if (encoding.size)
        return slice_is(encoding, "\"base64\"") && base64_decode(out, content);
    buffer_put(out, content);
    return true;
}

/* The text hi and the JSON "hi" arrive alike, and both read as text. Two kinds of string can only
 * have been JSON: one with space around it, and one whose content would have been embedded. */
static bool decode_payload(struct consumed_message *message, const struct message_members *members)
{
    struct buffer *payload = &message->payload;
    message->is_tombstone = slice_is(members->tombstone, "true");
    if (message->is_tombstone) {
        payload->size = 0;
        return true;
    }
    if (members->payload_encoding.size)
        return decode_string(payload, members->payload, members->payload_encoding,
                             &message->scratch);

    struct slice bytes = members->spaced_payload;
    if (is_string(bytes) && bytes.size == members->payload.size) {
        struct slice text = json_scan_unquote(bytes, &message->scratch);
        if (text.size && !json_scan_is_valid(text, EMBEDDED_DEPTH_MAX))
            bytes = text;
    }
    payload->size = 0;
    buffer_put(payload, bytes);
    return bytes.size > 0;
}

static bool decode_time(const struct message_members *members, int64_t *ms)
{
    int64_t seconds;
    return slice_to_int64(members->timestamp_ms, ms) ||
           (slice_to_int64(members->timestamp, &seconds) &&
            !__builtin_mul_overflow(seconds, MS_PER_SECOND, ms));
}

bool message_parse(struct consumed_message *message, struct slice answer, struct error *error)
{
    struct message_members members = {0};
    struct buffer *scratch = &message->scratch;
    bool ok = scan_members(answer, &members) &&
              slice_to_int64(members.partition, &message->partition) &&
              slice_to_int64(members.offset, &message->offset) &&
              decode_time(&members, &message->timestamp_ms) &&
              decode_string(&message->key, members.key, members.key_encoding, scratch) &&
              decode_string(&message->receipt_handle, members.receipt_handle, SLICE(""), scratch) &&
              decode_string(&message->subject, members.subject, SLICE(""), scratch) &&
              decode_payload(message, &members);
    if (!slice_to_int64(members.delivery_count, &message->delivery_count))
        message->delivery_count = 0;
    message->source = answer;
    message->headers.size = 0;
    buffer_put(&message->headers, members.headers);
    return ok || error_set(error, "the answer is not a message: is --server a Leat server?");
}

static void put_hex(struct buffer *out, struct slice bytes)
{
    size_t room = 2 * bytes.size + 1;
    sodium_bin2hex(buffer_reserve(out, room), room, (const unsigned char *)bytes.data, bytes.size);
    out->size += room - 1;
}

static void put_key(struct buffer *out, struct slice key)
{
    buffer_put_text(out, " key=");
    if (utf8_is_valid(key)) {
        terminal_escape(out, key);
    } else {
        put_hex(out, key);
        buffer_put_text(out, " (binary)");
    }
}

static void put_time(struct buffer *out, int64_t timestamp_ms)
{
    int64_t ms = MAX(timestamp_ms, 0);
    time_t seconds = ms / MS_PER_SECOND;
    struct tm local = {0};
    localtime_r(&seconds, &local);
    buffer_printf(out, " %02d:%02d:%02d.%03d ", local.tm_hour, local.tm_min, local.tm_sec,
                  (int)(ms % MS_PER_SECOND));
}

static void put_line(struct buffer *out, const struct consumed_message *message, bool with_headers)
{
    buffer_printf(out, "[p%" PRId64 " @%" PRId64 "]", message->partition, message->offset);
    if (message->key.size)
        put_key(out, buffer_slice(&message->key));
    if (with_headers && message->headers.size) {
        buffer_put_text(out, " headers=");
        terminal_escape(out, buffer_slice(&message->headers));
    }
    put_time(out, message->timestamp_ms);

    struct slice payload = buffer_slice(&message->payload);
    if (message->is_tombstone) {
        buffer_put_text(out, MESSAGE_TOMBSTONE_TEXT);
    } else if (utf8_is_valid(payload)) {
        terminal_escape(out, payload);
    } else {
        put_hex(out, payload);
        buffer_printf(out, " (binary, %zu bytes)", payload.size);
    }
}

/* JSON has line breaks and tabs only between its values, so spaces can stand in for them. */
static void put_json_line(struct buffer *out, struct slice json)
{
    char *line = slice_duplicate(json);
    for (char *gap = line; (gap = strpbrk(gap, "\n\r\t"));)
        *gap = ' ';
    terminal_escape(out, slice_trim(slice_of(line)));
    free(line);
}

void message_put(struct buffer *out, const struct consumed_message *message,
                 enum message_style style)
{
    if (style == MESSAGE_WITH_HANDLE) {
        terminal_escape(out, buffer_slice(&message->receipt_handle));
        buffer_put_char(out, ' ');
    }
    if (style == MESSAGE_RAW)
        buffer_put(out, buffer_slice(&message->payload));
    else if (style == MESSAGE_JSON)
        put_json_line(out, message->source);
    else
        put_line(out, message, style == MESSAGE_WITH_HEADERS);
    buffer_put_char(out, '\n');
}

bool message_print(struct consumed_message *message, enum message_style style, struct error *error)
{
    message->scratch.size = 0;
    message_put(&message->scratch, message, style);
    return terminal_print(buffer_slice(&message->scratch), error);
}

void message_free(struct consumed_message *message)
{
    buffer_free(&message->key);
    buffer_free(&message->subject);
    buffer_free(&message->payload);
    buffer_free(&message->headers);
    buffer_free(&message->receipt_handle);
    buffer_free(&message->scratch);
}
