#include "cli/commands/produce/line_format.h"

#include <inttypes.h>

#include "base/json_put.h"
#include "base/utf8.h"
#include "net/instant.h"

/* What nests deeper goes in base64, so that the batch around it stays within a reader's limit. */
#define PLAIN_DEPTH_MAX 100

struct flag_sink {
    struct fault_sink sink;
    const char *flag;
    struct error *error;
};

static void report_path_fault(struct fault_sink *sink, const struct fault *fault)
{
    struct flag_sink *reader = CONTAINER_OF(sink, struct flag_sink, sink);
    error_set(reader->error, "--%s: %s; %s", reader->flag, fault->problem, fault->fix);
}

static bool read_path(struct line_format *format, const struct arguments *arguments,
                      const char *flag, struct field_use *use, struct error *error)
{
    const char *path = arguments_text(arguments, flag);
    if (!path)
        return true;
    if (*path == '$')
        return error_set(error, "--%s is a path into each line's JSON, such as order.id, with no $",
                         flag);
    struct flag_sink sink = {{report_path_fault}, flag, error};
    struct route_reader reader = {.sink = &sink.sink};
    format->scratch.size = 0;
    json_put_string(&format->scratch, slice_of(path));
    *use = field_read(&reader, (struct route_member){flag, buffer_slice(&format->scratch)},
                      &format->fields);
    buffer_free(&reader.pointer);
    buffer_free(&reader.scratch);
    return use->text;
}

static bool put_shared(struct buffer *out, const struct arguments *arguments, struct error *error)
{
    const char *time = arguments_text(arguments, "deliver-at");
    uint64_t time_ms = 0;
    if (time && !instant_parse(slice_of(time), &time_ms))
        return error_set(error, "--deliver-at is \"%.64s\"; want a time such as " INSTANT_EXAMPLE,
                         time);
    if (time)
        buffer_printf(out, ",\"deliver_at_ms\":%" PRIu64, time_ms);
    if (arguments_has(arguments, "delay"))
        buffer_printf(out, ",\"delay_ms\":%" PRId64, arguments_number(arguments, "delay"));
    if (arguments->command == &command_publish) {
        buffer_put_text(out, ",\"subject\":");
        json_put_string(out, slice_of(arguments->operands.items[0]));
    } else if (arguments_has(arguments, "partition")) {
        buffer_printf(out, ",\"partition\":%" PRId64, arguments_number(arguments, "partition"));
    }
    if (arguments_has(arguments, "key")) {
        buffer_put_char(out, ',');
        json_put_base64_field(out, "key", slice_of(arguments_text(arguments, "key")));
    }
    return true;
}

bool line_format_read(struct line_format *format, const struct arguments *arguments,
                      struct error *error)
{
    format->id_prefix = arguments_text(arguments, "id");
    return read_path(format, arguments, "key-field", &format->key, error) &&
           read_path(format, arguments, "id-field", &format->id, error) &&
           put_shared(&format->shared, arguments, error);
}

bool line_format_has_ids(const struct line_format *format)
{
    return format->id_prefix || format->id.text;
}

/* A number keeps its digits. But some tools write 7 as 7.0, and that must not split a key. */
static struct slice without_zero_fraction(struct slice number)
{
    size_t size = number.size;
    while (size && number.data[size - 1] == '0')
        size--;
    return size && number.data[size - 1] == '.' ? slice_prefix(number, size - 1) : number;
}

static bool put_field(struct buffer *out, const char *name, const struct field_use *use,
                      const struct field_findings *findings, int64_t number, struct error *error)
{
    if (!use->text)
        return true;
    if (!(findings->found >> use->number & 1))
        return error_set(error, "line %" PRId64 " has no field \"%s\"", number, use->text);
    struct slice source = findings->sources[use->number];
    if (strchr("{[ntf", source.data[0]) || slice_is(source, "\"\""))
        return error_set(error, "line %" PRId64 " has %.*s as \"%s\"; want a number or some text",
                         number, SLICE_PRINT(utf8_prefix(source, 40)), use->text);
    const char *quote = source.data[0] == '"' ? "" : "\"";
    if (*quote)
        source = without_zero_fraction(source);
    buffer_printf(out, ",\"%s\":%s%.*s%s", name, quote, SLICE_PRINT(source), quote);
    return true;
}

static bool put_fields(struct line_format *format, struct buffer *out, struct slice line,
                       int64_t number, struct error *error)
{
    struct field_findings findings;
    field_find(&format->fields, line, &findings, &format->scratch);
    if (findings.found == 0) {
        struct json_scanner scanner;
        struct slice value;
        json_scan_start(&scanner, line);
        if (!json_scan_value(&scanner, &value) || !json_scan_finish(&scanner)) {
            size_t row;
            size_t column;
            json_scan_position(&scanner, &row, &column);
            return error_set(error, "line %" PRId64 " is not JSON: %s at column %zu", number,
                             scanner.fault, column);
        }
    }
    return put_field(out, "key", &format->key, &findings, number, error) &&
           put_field(out, "id", &format->id, &findings, number, error);
}

bool line_format_put(struct line_format *format, struct buffer *out, struct slice line,
                     int64_t number, struct error *error)
{
    buffer_put_char(out, '{');
    if (slice_trim(line).size == line.size && json_scan_is_valid(line, PLAIN_DEPTH_MAX)) {
        buffer_put_text(out, "\"payload\":");
        buffer_put(out, line);
    } else {
        json_put_base64_field(out, "payload", line);
    }
    if (format->fields.fields.count && !put_fields(format, out, line, number, error))
        return false;
    if (format->id_prefix) {
        format->scratch.size = 0;
        buffer_printf(&format->scratch, "%s:%" PRId64, format->id_prefix, number);
        buffer_put_text(out, ",\"id\":");
        json_put_string(out, buffer_slice(&format->scratch));
    }
    buffer_put(out, buffer_slice(&format->shared));
    buffer_put_char(out, '}');
    return true;
}

void line_format_free(struct line_format *format)
{
    field_set_free(&format->fields);
    free(format->key.text);
    free(format->id.text);
    buffer_free(&format->shared);
    buffer_free(&format->scratch);
}
