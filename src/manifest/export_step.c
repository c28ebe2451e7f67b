/* export_step.c: writes a step's JSON body as the tables of a manifest. */
#include "base/json_scan.h"
#include "manifest/export.h"
#include "manifest/schema_key.h"
#include "manifest/toml_json.h"
#include "manifest/toml_put.h"

/* Writes a step's tables either with headers, or as prefixes of their keys. */
struct step_writer {
    struct buffer *out;
    const struct setup_step *step;
    bool has_headers;
    struct buffer prefix;
};

/* The step's own table has neither `table` nor `port`. */
static void open_table(struct step_writer *writer, const char *table, const char *port)
{
    struct buffer *out = writer->has_headers ? writer->out : &writer->prefix;
    writer->prefix.size = 0;
    if (writer->has_headers)
        export_start_header(out, "steps", writer->step->name);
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
    } else if (slice_is(name, "\"schema\"")) {
        schema_key_put(writer->out, value);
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

/* Empty if the route lacks it. `name` has its quotes. */
static struct slice route_member(const struct setup_step *step, const char *name)
{
    struct json_scanner scanner;
    enter_object(&scanner, slice_of(step->body));
    for (struct slice key, value; next_member(&scanner, &key, &value);)
        if (slice_is(key, name))
            return value;
    return SLICE("");
}

/* `names` ends with NULL. */
static void put_route_members(struct step_writer *writer, const char *const *names)
{
    for (; *names; names++) {
        struct slice value = route_member(writer->step, *names);
        if (value.size)
            put_member(writer, slice_of(*names), value);
    }
}

static void put_table(struct step_writer *writer, const char *table, const char *port,
                      struct slice object)
{
    struct json_scanner scanner;
    open_table(writer, table, port);
    enter_object(&scanner, object);
    for (struct slice name, value; next_member(&scanner, &name, &value);)
        put_member(writer, name, value);
}

static void write_step(struct buffer *out, const struct setup_step *step, bool has_headers)
{
    struct step_writer writer = {.out = out, .step = step, .has_headers = has_headers};
    open_table(&writer, NULL, NULL);
    put_route_members(&writer, (const char *[]){"\"from\"", "\"start\"", NULL});
    struct slice validate = route_member(step, "\"validate\"");
    if (validate.size)
        put_table(&writer, "validate", NULL, validate);
    open_table(&writer, "dispatch", NULL);
    put_route_members(&writer, (const char *[]){"\"mode\"", "\"field\"", "\"fallback\"", NULL});
    buffer_printf(out, "%sports = [", buffer_text(&writer.prefix));
    for (size_t i = 0; i < step->port_count; i++)
        buffer_printf(out, "%s\"%s\"", i ? ", " : "", step->ports[i].name);
    buffer_put_text(out, "]\n");

    struct json_scanner ports;
    struct slice name;
    struct slice port;
    enter_object(&ports, route_member(step, "\"ports\""));
    for (size_t i = 0; next_member(&ports, &name, &port); i++)
        put_table(&writer, "ports", step->ports[i].name, port);
    buffer_free(&writer.prefix);
}

void export_step_keys(struct buffer *out, const struct setup_step *step)
{
    write_step(out, step, false);
}

void export_step(struct buffer *out, const struct setup_step *step)
{
    write_step(out, step, true);
}
