/* route_parse.c: reads a route. One fault hides no other, and causes no other. */
#include "routing/route_rules.h"

#include <inttypes.h>

#include "base/memory.h"
#include "model/topic_config.h"

#define NAME_FIX "use letters, digits, dots, dashes and underscores"
#define PORTS_FIX "write them as in {\"all\": {\"to\": \"archive\"}}"
#define VALIDATE_FIX                                                                               \
    "write it as in {\"schema\": {\"type\": \"object\"}, \"invalid\": \"quarantine\"}"
#define SIZE_FIX "share its rules out over several routes"
/* A test of a subject pattern or a header, which cost most, is about like reading this much. */
#define NODE_COST_BYTES 512
#define SCHEMA_PASSES 4

/* The last three are what a GET adds. They are ignored, so that its answer can be put back. */
enum { FROM, MODE, FIELD, FALLBACK, START, PORTS, VALIDATE, NAME, PAUSED, ACCOUNTS, KEY_COUNT };
enum { TO, MATCH, WHEN, DELAY_MS, CARRY, PORT_KEY_COUNT };
enum { SCHEMA, INVALID, VALIDATE_KEY_COUNT };

static const char *const route_keys[KEY_COUNT] = {"from",   "mode",    "field",    "fallback",
                                                  "start",  "ports",   "validate", "name",
                                                  "paused", "accounts"};
static const char *const port_keys[PORT_KEY_COUNT] = {"to", "match", "when", "delay_ms", "carry"};
static const char *const validate_keys[VALIDATE_KEY_COUNT] = {"schema", "invalid"};

struct parser {
    struct route_reader reader;
    struct route *route;
    bool trusts_schema;
    bool knows_mode;
    uint64_t unmatched; /* The ports that were given nothing to match. */
};

static const char *read_topic(struct route_reader *reader, struct route_member member,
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
static bool suits_mode(struct parser *parser, struct route_member member, enum route_mode mode,
                       const char *fix)
{
    if (!route_member_is_set(member))
        return false;
    return !parser->knows_mode || parser->route->mode == mode ||
           route_reader_fault(&parser->reader, member.key, fix, "only a %s route may have \"%s\"",
                              route_mode_names[mode], member.key);
}

static bool is_conditional_part(struct parser *parser, struct route_member member)
{
    return suits_mode(parser, member, ROUTE_CONDITIONAL,
                      "remove it, or set the mode to \"conditional\"");
}

static void read_match(struct parser *parser, struct slice source, size_t port)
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

static void read_port(struct parser *parser, struct slice source, size_t number)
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
    port->to = read_topic(reader, members[TO], "connect the port: name the topic that it leads to");
    port->delay_ms = read_delay(reader, members[DELAY_MS]);
    size_t carry = 0;
    route_reader_choice(reader, members[CARRY], (const char *[]){"payload", "signal"}, 2, &carry);
    port->carries_signal = carry == 1;

    if (is_conditional_part(parser, members[MATCH])) {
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

static void add_port(struct parser *parser, struct slice name, struct slice source)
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

/* False unless every port is known. */
static bool read_ports(struct parser *parser, struct slice source)
{
    struct route_reader *reader = &parser->reader;
    struct json_scanner scanner;
    if (!route_reader_open(reader, source, JSON_KIND_OBJECT, PORTS_FIX, &scanner))
        return false;
    struct slice name;
    while (json_scan_next_member(&scanner, &name) && json_scan_value(&scanner, &source)) {
        if (parser->route->port_count == ROUTE_PORTS_MAX)
            return route_reader_fault(reader, NULL, SIZE_FIX, "a route has at most %d ports",
                                      ROUTE_PORTS_MAX);
        name = json_scan_unquote(name, &reader->scratch);
        size_t mark = route_reader_enter(reader, name);
        add_port(parser, name, source);
        route_reader_leave(reader, mark);
    }
    return parser->route->port_count ||
           route_reader_fault(reader, NULL, PORTS_FIX, "a route needs at least one port");
}

/* ROUTE_NO_PORT if the member is absent, or at fault. */
static int read_port_name(struct parser *parser, struct route_member member)
{
    const struct route *route = parser->route;
    const char *names[ROUTE_PORTS_MAX];
    struct slice name = {0};
    if (!route_reader_string(&parser->reader, member, &name))
        return ROUTE_NO_PORT;
    for (size_t port = 0; port < route->port_count; port++) {
        names[port] = route->ports[port].name;
        if (slice_is(name, names[port]))
            return (int)port;
    }
    route_reader_unknown(&parser->reader, member.key, "no port has this name", name, names,
                         route->port_count);
    return ROUTE_NO_PORT;
}

static void read_schema(struct parser *parser, struct route_member member)
{
    struct error error;
    if (!route_reader_require(&parser->reader, member, "give the JSON Schema to check against"))
        return;
    parser->route->schema =
        parser->trusts_schema ? schema_new(member.source) : schema_vet(member.source, &error);
    if (!parser->route->schema)
        route_reader_fault(&parser->reader, member.key, "", "%s", error.text);
}

static bool read_invalid_port(struct parser *parser, struct route_member member)
{
    struct route *route = parser->route;
    int port = read_port_name(parser, member);
    if (port == ROUTE_NO_PORT)
        return false;
    route->refuge = port;
    route->rules->outside = route_port_bit(port);
    if ((route->rules->matching | route->rules->filtered) & route->rules->outside)
        route_reader_fault(&parser->reader, member.key, "remove its \"match\" or \"when\"",
                           "this port takes all that is invalid, and no part in the mode");
    else if (route->port_count == 1)
        route_reader_fault(&parser->reader, member.key, "add a port for them",
                           "this is the only port, so valid messages have nowhere to go");
    return true;
}

/* False unless the invalid port is known. */
static bool read_validate(struct parser *parser, struct slice source, bool knows_ports)
{
    struct route_reader *reader = &parser->reader;
    size_t mark = route_reader_enter(reader, SLICE("validate"));
    struct json_scanner scanner;
    struct route_member members[VALIDATE_KEY_COUNT];
    bool ok = route_reader_open(reader, source, JSON_KIND_OBJECT, VALIDATE_FIX, &scanner);
    if (ok) {
        route_reader_members(reader, &scanner, validate_keys, VALIDATE_KEY_COUNT, members);
        read_schema(parser, members[SCHEMA]);
        ok = route_reader_require(reader, members[INVALID], "name the port for what fails") &&
             knows_ports && read_invalid_port(parser, members[INVALID]);
    }
    route_reader_leave(reader, mark);
    return ok;
}

static void check_reach(struct parser *parser)
{
    const struct route *route = parser->route;
    size_t mark = route_reader_enter(&parser->reader, SLICE("ports"));
    for (size_t port = 0; port < route->port_count; port++) {
        if (parser->unmatched & ~route->rules->outside & route_port_bit(port) &&
            port != route->rules->fallback)
            route_reader_fault(&parser->reader, route->ports[port].name,
                               "give it values to \"match\", or make it the fallback",
                               "no message can reach this port");
    }
    route_reader_leave(&parser->reader, mark);
}

static void read_route(struct parser *parser, const struct route_member *members)
{
    struct route_reader *reader = &parser->reader;
    struct route *route = parser->route;
    route->from = read_topic(reader, members[FROM], "name the topic that the route reads");
    size_t mode = ROUTE_CLONE;
    parser->knows_mode =
        route_reader_require(reader, members[MODE],
                             "use \"clone\", \"round-robin\" or \"conditional\"") &&
        route_reader_choice(reader, members[MODE], route_mode_names, ROUTE_MODE_COUNT, &mode);
    route->mode = (enum route_mode)mode;
    size_t start = 0;
    route_reader_choice(reader, members[START], (const char *[]){"latest", "earliest"}, 2, &start);
    route->starts_earliest = start == 1;

    if (mode == ROUTE_CONDITIONAL || is_conditional_part(parser, members[FIELD]))
        route->rules->field = field_read(reader, members[FIELD], &route->rules->fields);
    bool has_fallback = mode == ROUTE_CONDITIONAL
                            ? route_reader_require(reader, members[FALLBACK],
                                                   "name the port for messages that match no other")
                            : is_conditional_part(parser, members[FALLBACK]);
    if (!route_reader_require(reader, members[PORTS], PORTS_FIX))
        return;
    size_t mark = route_reader_enter(reader, SLICE("ports"));
    bool knows_ports = read_ports(parser, members[PORTS].source);
    route_reader_leave(reader, mark);
    int fallback =
        knows_ports && has_fallback ? read_port_name(parser, members[FALLBACK]) : ROUTE_NO_PORT;
    route->refuge = fallback;
    route->rules->fallback = (size_t)fallback;
    bool knows_refuge = !route_member_is_set(members[VALIDATE]) ||
                        read_validate(parser, members[VALIDATE].source, knows_ports);
    if (fallback != ROUTE_NO_PORT && knows_refuge && parser->knows_mode)
        check_reach(parser);
}

static bool check_syntax(struct route_reader *reader, struct slice json, struct slice *source)
{
    if (json.size > ROUTE_SOURCE_BYTES_MAX)
        return route_reader_fault(reader, NULL, SIZE_FIX, "the text is longer than %zu bytes",
                                  ROUTE_SOURCE_BYTES_MAX);
    struct json_scanner scanner;
    json_scan_start(&scanner, json);
    if (json_scan_value(&scanner, source) && json_scan_finish(&scanner))
        return true;
    size_t line = 0;
    size_t column = 0;
    json_scan_position(&scanner, &line, &column);
    return route_reader_fault(reader, NULL, "write the route as one JSON object, in UTF-8",
                              "invalid JSON at line %zu, column %zu: %s", line, column,
                              scanner.fault);
}

static void check_size(struct route_reader *reader, const struct route *route)
{
    reader->scratch.size = 0;
    route_put(&reader->scratch, route);
    if (reader->scratch.size > ROUTE_BYTES_MAX)
        route_reader_fault(reader, NULL, SIZE_FIX, "a route is at most %zu bytes as compact JSON",
                           ROUTE_BYTES_MAX);
}

static struct route *parse(struct slice json, struct fault_sink *sink, bool trusts_schema)
{
    struct route *route = NEW(struct route);
    route->rules = NEW(struct route_rules);
    struct parser parser = {
        .reader = {.sink = sink}, .route = route, .trusts_schema = trusts_schema};
    struct route_reader *reader = &parser.reader;
    struct slice source = {0};
    struct json_scanner scanner;
    if (check_syntax(reader, json, &source) &&
        route_reader_open(reader, source, JSON_KIND_OBJECT,
                          "give it \"from\", \"mode\" and \"ports\"", &scanner)) {
        struct route_member members[KEY_COUNT];
        route_reader_members(reader, &scanner, route_keys, KEY_COUNT, members);
        read_route(&parser, members);
    }
    if (reader->fault_count == 0)
        check_size(reader, route);
    buffer_free(&reader->pointer);
    buffer_free(&reader->scratch);
    if (reader->fault_count) {
        route_free(route);
        return NULL;
    }
    /* Once to find the fields, and once more over their values. */
    route->passes =
        (route->rules->fields.root.beyond ? 2 : 0) + (route->schema ? SCHEMA_PASSES : 0);
    route->overhead = route->rules->filters.nodes.count * NODE_COST_BYTES;
    return route;
}

struct route *route_parse(struct slice json, struct fault_sink *sink)
{
    return parse(json, sink, false);
}

struct route *route_restore(struct slice json)
{
    return parse(json, NULL, true);
}
