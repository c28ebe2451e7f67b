#include "manifest/export.h"

#include <inttypes.h>

#include "base/json_scan.h"
#include "manifest/toml_json.h"
#include "manifest/toml_put.h"

/* Writes a step's tables either with headers, or as prefixes of their keys. */
struct step_writer {
    struct buffer *out;
    const struct setup_step *step;
    bool has_headers;
    struct buffer prefix;
};

void export_setting(struct buffer *out, enum topic_setting setting, uint64_t value)
{
    if (setting == TOPIC_RETENTION_MS && value == 0)
        buffer_put_text(out, "retention = \"forever\"");
    else if (setting == TOPIC_RETENTION_MS || setting == TOPIC_VISIBILITY_MS)
        toml_put_time_field(out, topic_setting_name(setting), value);
    else
        buffer_printf(out, "%s = %" PRIu64, topic_setting_name(setting), value);
}

void export_subjects(struct buffer *out, const struct setup_topic *topic)
{
    buffer_put_text(out, "subjects = [");
    for (size_t i = 0; i < topic->subject_count; i++) {
        buffer_put_text(out, i ? ", " : "");
        toml_put_string(out, slice_of(topic->subjects[i].pattern));
    }
    buffer_put_char(out, ']');
}

void export_mapping(struct buffer *out, const struct setup_mapping *mapping)
{
    toml_put_string(out, slice_of(mapping->pattern));
    buffer_put_text(out, " = ");
    toml_put_string(out, slice_of(mapping->destination));
}

static void start_header(struct buffer *out, const char *section, const char *name)
{
    buffer_printf(out, "%s[%s.", out->size ? "\n" : "", section);
    toml_put_key(out, slice_of(name));
}

static void export_topic(struct buffer *out, const struct setup_topic *topic)
{
    start_header(out, "topics", topic->name);
    buffer_put_text(out, "]\n");
    for (int setting = 0; setting < TOPIC_SETTING_COUNT; setting++) {
        if (topic->knows[setting] && (topic->settings[setting] || setting == TOPIC_RETENTION_MS)) {
            export_setting(out, setting, topic->settings[setting]);
            buffer_put_char(out, '\n');
        }
    }
    if (topic->parent)
        buffer_printf(out, "parent = \"%s\"\n", topic->parent);
    if (topic->delay_ms) {
        toml_put_time_field(out, "fanout_delay_ms", topic->delay_ms);
        buffer_put_char(out, '\n');
    }
    if (topic->subject_count) {
        export_subjects(out, topic);
        buffer_put_char(out, '\n');
    }
}

/* The step's own table has neither `table` nor `port`. */
static void open_table(struct step_writer *writer, const char *table, const char *port)
{
    struct buffer *out = writer->has_headers ? writer->out : &writer->prefix;
    writer->prefix.size = 0;
    if (writer->has_headers)
        start_header(out, "steps", writer->step->name);
    if (table)
        buffer_printf(out, "%s%s", writer->has_headers ? "." : "", table);
    if (port) {
        buffer_put_char(out, '.');
        toml_put_key(out, slice_of(port));
    }
    if (writer->has_headers)
        buffer_put_text(out, "]\n");
    else if (table)
        buffer_put_char(out, '.');
}

/* Both arguments are JSON as route_put writes it. */
static void put_member(struct step_writer *writer, struct slice name, struct slice value)
{
    int64_t delay_ms;
    if (slice_is(name, "\"start\"") && slice_is(value, "\"latest\""))
        return;
    buffer_put(writer->out, buffer_slice(&writer->prefix));
    if (slice_is(name, "\"delay_ms\"") && slice_to_int64(value, &delay_ms)) {
        toml_put_time_field(writer->out, "delay_ms", (uint64_t)delay_ms);
    } else {
        buffer_printf(writer->out, "%.*s = ", (int)name.size - 2, name.data + 1);
        toml_from_json(writer->out, value);
    }
    buffer_put_char(writer->out, '\n');
}

static void enter_object(struct json_scanner *scanner, struct slice json)
{
    json_scan_start(scanner, json);
    json_scan_peek(scanner);
    json_scan_enter(scanner);
}

static bool next_member(struct json_scanner *scanner, struct slice *name, struct slice *value)
{
    return json_scan_next_member(scanner, name) && json_scan_value(scanner, value);
}

/* Writes either the step's own keys or its dispatch's, and returns the ports. */
static struct slice put_route_members(struct step_writer *writer, bool of_dispatch)
{
    struct json_scanner scanner;
    struct slice name;
    struct slice value;
    struct slice ports = {0};
    enter_object(&scanner, slice_of(writer->step->body));
    while (next_member(&scanner, &name, &value)) {
        if (slice_is(name, "\"ports\""))
            ports = value;
        else if (of_dispatch != (slice_is(name, "\"from\"") || slice_is(name, "\"start\"")))
            put_member(writer, name, value);
    }
    return ports;
}

static void write_step(struct buffer *out, const struct setup_step *step, bool has_headers)
{
    struct step_writer writer = {.out = out, .step = step, .has_headers = has_headers};
    open_table(&writer, NULL, NULL);
    put_route_members(&writer, false);
    open_table(&writer, "dispatch", NULL);
    struct json_scanner ports;
    enter_object(&ports, put_route_members(&writer, true));
    buffer_printf(out, "%sports = [", buffer_text(&writer.prefix));
    for (size_t i = 0; i < step->port_count; i++)
        buffer_printf(out, "%s\"%s\"", i ? ", " : "", step->ports[i].name);
    buffer_put_text(out, "]\n");

    struct slice name;
    struct slice value;
    for (size_t i = 0; next_member(&ports, &name, &value); i++) {
        struct json_scanner port;
        open_table(&writer, "ports", step->ports[i].name);
        for (enter_object(&port, value); next_member(&port, &name, &value);)
            put_member(&writer, name, value);
    }
    buffer_free(&writer.prefix);
}

void export_step_keys(struct buffer *out, const struct setup_step *step)
{
    write_step(out, step, false);
}

void export_setup(struct buffer *out, const struct setup *setup)
{
    ARRAY_EACH (topic, &setup->topics)
        export_topic(out, topic);
    ARRAY_EACH (step, &setup->steps)
        write_step(out, step, true);
    if (setup->mappings.count)
        buffer_printf(out, "%s[mappings]\n", out->size ? "\n" : "");
    ARRAY_EACH (mapping, &setup->mappings) {
        export_mapping(out, mapping);
        buffer_put_char(out, '\n');
    }
}
