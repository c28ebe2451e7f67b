/* manifest_step.c: reads a table [steps.NAME]. It becomes the body of a PUT, so that the server's
 * own reader can judge it. */
#include "base/json_put.h"
#include "manifest/keys.h"
#include "manifest/manifest.h"
#include "manifest/schema_key.h"
#include "manifest/step_ports.h"
#include "manifest/toml_json.h"
#include "routing/route.h"

struct step_reader {
    struct fault_sink sink;
    struct setup_step step;
    const struct toml_value *dispatch; /* These two are NULL unless they are tables. */
    const struct toml_value *ports;
    struct diagnostics *all;
};

/* The value that a fault is about. NULL if that has been reported in the manifest's own terms. */
static const struct toml_value *locate(const struct step_reader *reader, const struct fault *fault)
{
    const struct toml_value *table = reader->step.source;
    struct slice pointer = slice_of(fault->pointer);
    if (pointer.size == 0) {
        /* One that reads `"key" is required`. All such keys but one are the dispatch's. */
        if (fault->problem[0] != '"' || strstr(fault->problem, "\"from\""))
            return table;
        return toml_get(table, "dispatch") ? reader->dispatch : table;
    }
    if (slice_is(pointer, "/ports"))
        return reader->step.port_count ? table : NULL;
    if (slice_starts_with(pointer, SLICE("/ports/"))) {
        const struct toml_value *value = toml_follow(table, pointer);
        bool is_stand_in = !reader->ports || value == reader->ports ||
                           (value->parent == reader->ports && value->kind != TOML_KIND_TABLE);
        return is_stand_in ? NULL : value;
    }
    bool is_own = slice_is(pointer, "/from") || slice_is(pointer, "/start") ||
                  slice_starts_with(pointer, SLICE("/validate"));
    return toml_follow(is_own || !reader->dispatch ? table : reader->dispatch, pointer);
}

static void report_route_fault(struct fault_sink *sink, const struct fault *fault)
{
    struct step_reader *reader = CONTAINER_OF(sink, struct step_reader, sink);
    const struct toml_value *value = locate(reader, fault);
    if (!value || toml_lacks_json(value))
        return;
    keys_report(value, fault, reader->all);
    if (!reader->dispatch && strstr(fault->problem, "\"mode\" is required"))
        diagnostics_fix(reader->all, "add [steps.NAME.dispatch] with a mode: %s", fault->fix);
}

/* Each member that is there, and a comma after it. `keys` ends with NULL. */
static void put_members(struct buffer *body, const struct toml_value *table,
                        const char *const *keys, struct diagnostics *all)
{
    for (; *keys; keys++) {
        const struct toml_value *value = toml_get(table, *keys);
        if (value) {
            buffer_printf(body, "\"%s\":", *keys);
            toml_to_json(body, value, all);
            buffer_put_char(body, ',');
        }
    }
}

/* NULL unless it is a valid name. If it is not, route_parse says so. */
static const char *topic_named_by(const struct toml_value *value)
{
    struct error ignored;
    return topic_name_check(toml_string(value), &ignored) ? value->string.data : NULL;
}

static void read_port(struct setup_port *port, struct buffer *body, struct diagnostics *all)
{
    const struct toml_value *table = port->source;
    keys_check(table, (const char *[]){"to", "match", "when", "delay", "delay_ms", "carry", NULL},
               all);
    port->to = topic_named_by(toml_get(table, "to"));
    port->delay_ms = keys_read_delay(table, "delay_ms", all);
    port->is_filtered = toml_get(table, "when");
    port->carries_signal = slice_is(toml_string(toml_get(table, "carry")), "signal");

    buffer_put_text(body, ":{");
    put_members(body, table, (const char *[]){"to", "match", "when", "carry", NULL}, all);
    buffer_put_text(body, "\"delay_ms\":");
    buffer_put_decimal(body, port->delay_ms);
    buffer_put_char(body, '}');
}

/* A faulty schema has been reported, so one that takes anything stands in for it. */
static void put_validate(struct buffer *body, struct setup *setup, const struct toml_value *step,
                         struct diagnostics *all)
{
    const struct toml_value *table = keys_expect(toml_get(step, "validate"), TOML_KIND_TABLE, all);
    if (!table)
        return;
    keys_check(table, (const char *[]){"schema", "invalid", NULL}, all);
    const char *schema = schema_key_read(setup, toml_get(table, "schema"), all);
    buffer_put_text(body, "\"validate\":{");
    if (toml_get(table, "schema"))
        buffer_printf(body, "\"schema\":%s,", schema ? schema : "true");
    put_members(body, table, (const char *[]){"invalid", NULL}, all);
    body->size -= body->data[body->size - 1] == ',';
    buffer_put_text(body, "},");
}

static void put_body(struct step_reader *reader, struct setup *setup, struct buffer *body)
{
    struct setup_step *step = &reader->step;
    struct step_ports order = {0};
    step_ports_read(&order, step->source, reader->all);
    step->ports = setup_alloc(setup, order.list.count, sizeof *step->ports);

    buffer_put_char(body, '{');
    put_members(body, step->source, (const char *[]){"from", "start", NULL}, reader->all);
    put_members(body, reader->dispatch, (const char *[]){"mode", "field", "fallback", NULL},
                reader->all);
    put_validate(body, setup, step->source, reader->all);
    buffer_put_text(body, "\"ports\":{");
    ARRAY_EACH (listed, &order.list) {
        buffer_put_text(body, step->port_count ? "," : "");
        json_put_string(body, listed->name);
        struct setup_port *port = &step->ports[step->port_count++];
        *port = (struct setup_port){.name = listed->name.data, .source = listed->table};
        read_port(port, body, reader->all);
    }
    buffer_put_text(body, "}}");
    ARRAY_FREE(&order.list);
}

void manifest_read_step(struct setup *setup, const struct toml_value *table,
                        struct diagnostics *all)
{
    bool has_name = keys_check_name(table, toml_slice(table->key), all);
    if (!keys_expect(table, TOML_KIND_TABLE, all))
        return;
    struct step_reader reader = {
        .sink = {report_route_fault},
        .step = {.name = table->key.data,
                 .source = table,
                 .from = topic_named_by(toml_get(table, "from"))},
        .dispatch = keys_expect(toml_get(table, "dispatch"), TOML_KIND_TABLE, all),
        .ports = keys_expect(toml_get(table, "ports"), TOML_KIND_TABLE, all),
        .all = all};
    keys_check(table, (const char *[]){"from", "start", "validate", "dispatch", "ports", NULL},
               all);
    keys_check(reader.dispatch, (const char *[]){"mode", "ports", "field", "fallback", NULL}, all);
    reader.step.mode = toml_string(toml_get(reader.dispatch, "mode")).data;

    struct buffer body = {0};
    put_body(&reader, setup, &body);
    /* What seems to be missing from a step may be on a line that could not be read. */
    struct route *route =
        route_parse(buffer_slice(&body), toml_is_whole(table) ? &reader.sink : NULL);
    if (route) {
        body.size = 0;
        route_put(&body, route);
        reader.step.body = setup_keep(setup, buffer_slice(&body));
    }
    if (has_name)
        *ARRAY_PUSH(&setup->steps) = reader.step;
    route_free(route);
    buffer_free(&body);
}
