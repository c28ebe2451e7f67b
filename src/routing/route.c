#include "routing/route_rules.h"

#include "base/json_put.h"

const char *const route_mode_names[ROUTE_MODE_COUNT] = {
    [ROUTE_CLONE] = "clone",
    [ROUTE_ROUND_ROBIN] = "round-robin",
    [ROUTE_CONDITIONAL] = "conditional",
};

static size_t matching_port(const struct route_rules *rules, const struct record *record,
                            struct buffer *scratch)
{
    struct field_findings findings;
    field_find(&rules->fields, record->payload, &findings, scratch);
    struct scalar value =
        field_value(&rules->fields, rules->field.number, record, &findings, scratch);
    const struct scalar_entry *match = scalar_set_find(&rules->matches, &value);
    return match ? match->tag : rules->fallback;
}

static uint64_t refusing_ports(const struct route_rules *rules, const struct record *record,
                               struct buffer *scratch)
{
    struct field_findings findings;
    struct filter_results results;
    field_find(&rules->fields, record->payload, &findings, scratch);
    for (size_t field = 0; field < rules->fields.fields.count; field++) {
        struct scalar value = field_value(&rules->fields, field, record, &findings, scratch);
        filter_test_field(&rules->filters, field, &value, &results);
    }
    uint64_t refusing = 0;
    for (uint64_t left = rules->filtered; left; left &= left - 1) {
        size_t port = (size_t)__builtin_ctzll(left);
        if (!filter_passes(&rules->filters, rules->filter_of[port], &results))
            refusing |= route_port_bit(port);
    }
    return refusing;
}

static size_t port_in_turn(const struct route *route, uint64_t turn)
{
    if (!route->rules->outside)
        return turn % route->port_count;
    size_t port = turn % (route->port_count - 1);
    return port + (port >= (size_t)route->refuge);
}

struct route_verdict route_decide(const struct route *route, const struct record *record,
                                  uint64_t turn, struct buffer *scratch)
{
    const struct route_rules *rules = route->rules;
    if (route->mode == ROUTE_CLONE) {
        uint64_t all = UINT64_MAX >> (ROUTE_PORTS_MAX - route->port_count) & ~rules->outside;
        return (struct route_verdict){all, all & ~refusing_ports(rules, record, scratch)};
    }
    uint64_t one =
        route_port_bit(route->mode == ROUTE_ROUND_ROBIN ? port_in_turn(route, turn)
                                                        : matching_port(rules, record, scratch));
    return (struct route_verdict){one, one};
}

/* Names of topics and ports need no escapes. */
static void put_port(struct buffer *out, const struct route *route, size_t number)
{
    const struct route_port *port = &route->ports[number];
    const struct route_rules *rules = route->rules;
    buffer_printf(out, "\"%s\":{\"to\":\"%s\"", port->name, port->to);
    if (rules->matching & route_port_bit(number)) {
        buffer_put_text(out, ",\"match\":[");
        scalar_set_put(out, &rules->matches, number);
        buffer_put_char(out, ']');
    }
    if (rules->filtered & route_port_bit(number)) {
        buffer_put_text(out, ",\"when\":");
        filter_put(out, &rules->filters, rules->filter_of[number]);
    }
    if (port->delay_ms) {
        buffer_put_text(out, ",\"delay_ms\":");
        buffer_put_decimal(out, port->delay_ms);
    }
    buffer_put_text(out, port->carries_signal ? ",\"carry\":\"signal\"}" : "}");
}

void route_put(struct buffer *out, const struct route *route)
{
    buffer_printf(out, "{\"from\":\"%s\",\"mode\":\"%s\"", route->from,
                  route_mode_names[route->mode]);
    if (route->mode == ROUTE_CONDITIONAL) {
        buffer_put_text(out, ",\"field\":");
        json_put_string(out, slice_of(route->rules->field.text));
        buffer_printf(out, ",\"fallback\":\"%s\"", route->ports[route->rules->fallback].name);
    }
    if (route->schema)
        buffer_printf(out, ",\"validate\":{\"schema\":%.*s,\"invalid\":\"%s\"}",
                      SLICE_PRINT(schema_text(route->schema)), route->ports[route->refuge].name);
    buffer_printf(out, ",\"start\":\"%s\",\"ports\":{",
                  route->starts_earliest ? "earliest" : "latest");
    for (size_t number = 0; number < route->port_count; number++) {
        if (number)
            buffer_put_char(out, ',');
        put_port(out, route, number);
    }
    buffer_put_text(out, "}}");
}

void route_free(struct route *route)
{
    if (!route)
        return;
    for (size_t number = 0; number < route->port_count; number++) {
        free((void *)route->ports[number].name);
        free((void *)route->ports[number].to);
    }
    schema_release(route->schema);
    field_set_free(&route->rules->fields);
    filter_set_free(&route->rules->filters);
    scalar_set_free(&route->rules->matches);
    free(route->rules->field.text);
    free(route->rules);
    free(route->ports);
    free((void *)route->from);
    free(route);
}
