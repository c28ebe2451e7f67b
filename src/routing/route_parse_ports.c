/* route_parse_ports.c: reads a route's ports. */
#include "routing/route_parser.h"

#include <inttypes.h>

#include "base/memory.h"
#include "model/topic_config.h"

#define NAME_FIX "use letters, digits, dots, dashes and underscores"

enum { TO, MATCH, WHEN, DELAY_MS, CARRY, PORT_KEY_COUNT };

static const char *const port_keys[PORT_KEY_COUNT] = {"to", "match", "when", "delay_ms", "carry"};

const char *route_parse_topic(struct route_reader *reader, struct route_member member,
                              const char *fix)
{
    struct slice name = {0};
    struct error error;
    if (!route_reader_require(reader, member, fix) || !route_reader_string(reader, member, &name))
        return NULL;
    if (!topic_name_check(name, &error))
        route_reader_fault(reader, member.key, NAME_FIX, "not a topic's name: %s", error.text);
    return slice_duplicate(name);
}

/* Whether the member, which only `mode` has, is there to be read. */
static bool suits_mode(struct route_parser *parser, struct route_member member,
                       enum route_mode mode, const char *fix)
{
    if (!route_member_is_set(member))
        return false;
    return !parser->knows_mode || parser->route->mode == mode ||
           route_reader_fault(&parser->reader, member.key, fix, "only a %s route may have \"%s\"",
                              route_mode_names[mode], member.key);
}

bool route_parse_is_conditional_part(struct route_parser *parser, struct route_member member)
{
    return suits_mode(parser, member, ROUTE_CONDITIONAL,
                      "remove it, or set the mode to \"conditional\"");
}

static void read_match(struct route_parser *parser, struct slice source, size_t port)
{
    struct route_reader *reader = &parser->reader;
    struct route_rules *rules = parser->route->rules;
    struct json_scanner scanner;
    if (!route_reader_open(reader, source, JSON_KIND_ARRAY,
                           "list the values, as in [\"critical\", \"fatal\"]", &scanner))
        return;
    size_t count = 0;
    for (; json_scan_next_element(&scanner) && json_scan_value(&scanner, &source); count++) {
        size_t mark = route_reader_enter_element(reader, count);
        struct scalar value;
        size_t owner = route_reader_value(reader, source, rules->field.is_text, &value)
                           ? scalar_set_add(&rules->matches, &value, port)
                           : port;
        if (owner != port)
            route_reader_fault(reader, NULL, "keep it under one port",
                               "the port \"%s\" matches this value too",
                               parser->route->ports[owner].name);
        route_reader_leave(reader, mark);
    }
    *(count ? &rules->matching : &parser->unmatched) |= route_port_bit(port);
}

static uint64_t read_delay(struct route_reader *reader, struct route_member member)
{
    int64_t delay_ms = 0;
    if (route_member_is_set(member) &&
        (!slice_to_int64(member.source, &delay_ms) || (uint64_t)delay_ms > DELAY_MS_MAX))
        route_reader_fault(reader, member.key, "give milliseconds, up to a year: 60000 is a minute",
                           "must be a whole number from 0 to %" PRIu64, DELAY_MS_MAX);
    return (uint64_t)delay_ms;
}

static void read_port(struct route_parser *parser, struct slice source, size_t number)
{
    struct route_reader *reader = &parser->reader;
    struct route_rules *rules = parser->route->rules;
    struct json_scanner scanner;
    if (!route_reader_open(reader, source, JSON_KIND_OBJECT, "write it as in {\"to\": \"archive\"}",
                           &scanner))
        return;
    struct route_member members[PORT_KEY_COUNT];
    route_reader_members(reader, &scanner, port_keys, PORT_KEY_COUNT, members);

    struct route_port *port = &parser->route->ports[number];
    port->to =
        route_parse_topic(reader, members[TO], "connect the port: name the topic that it leads to");
    port->delay_ms = read_delay(reader, members[DELAY_MS]);
    size_t carry = 0;
    route_reader_choice(reader, members[CARRY], (const char *[]){"payload", "signal"}, 2, &carry);
    port->carries_signal = carry == 1;

    if (route_parse_is_conditional_part(parser, members[MATCH])) {
        size_t mark = route_reader_enter(reader, SLICE("match"));
        read_match(parser, members[MATCH].source, number);
        route_reader_leave(reader, mark);
    } else {
        parser->unmatched |= route_port_bit(number);
    }
    if (suits_mode(parser, members[WHEN], ROUTE_CLONE,
                   "here it would drop the only copy: filter in a clone route further on")) {
        size_t mark = route_reader_enter(reader, SLICE("when"));
        rules->filtered |= route_port_bit(number);
        rules->filter_of[number] = rules->filters.nodes.count;
        filter_read(reader, members[WHEN].source, &rules->filters, &rules->fields);
        route_reader_leave(reader, mark);
    }
}

static void add_port(struct route_parser *parser, struct slice name, struct slice source)
{
    struct route_reader *reader = &parser->reader;
    struct route *route = parser->route;
    for (size_t i = 0; i < route->port_count; i++) {
        if (slice_is(name, route->ports[i].name)) {
            route_reader_fault(reader, NULL, "rename one of them", "two ports have this name");
            return;
        }
    }
    struct error error;
    if (name.size > ROUTE_PORT_NAME_MAX)
        route_reader_fault(reader, NULL, "shorten it", "a port's name has at most %d characters",
                           ROUTE_PORT_NAME_MAX);
    else if (!topic_name_check(name, &error))
        route_reader_fault(reader, NULL, NAME_FIX, "not a port's name: %s", error.text);
    route->ports = memory_resize(route->ports, route->port_count + 1, sizeof *route->ports);
    route->ports[route->port_count] = (struct route_port){.name = slice_duplicate(name)};
    read_port(parser, source, route->port_count++);
}

bool route_parse_ports(struct route_parser *parser, struct slice source)
{
    struct route_reader *reader = &parser->reader;
    struct json_scanner scanner;
    if (!route_reader_open(reader, source, JSON_KIND_OBJECT, ROUTE_PORTS_FIX, &scanner))
        return false;
    struct slice name;
    while (json_scan_next_member(&scanner, &name) && json_scan_value(&scanner, &source)) {
        if (parser->route->port_count == ROUTE_PORTS_MAX)
            return route_reader_fault(reader, NULL, ROUTE_SIZE_FIX, "a route has at most %d ports",
                                      ROUTE_PORTS_MAX);
        name = json_scan_unquote(name, &reader->scratch);
        size_t mark = route_reader_enter(reader, name);
        add_port(parser, name, source);
        route_reader_leave(reader, mark);
    }
    return parser->route->port_count ||
           route_reader_fault(reader, NULL, ROUTE_PORTS_FIX, "a route needs at least one port");
}
