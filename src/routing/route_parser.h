/* route_parser.h: what the files that read a route share. */
#ifndef LEAT_ROUTING_ROUTE_PARSER_H
#define LEAT_ROUTING_ROUTE_PARSER_H
#include "routing/route_rules.h"

#define ROUTE_PORTS_FIX "write them as in {\"all\": {\"to\": \"archive\"}}"
#define ROUTE_SIZE_FIX "share its rules out over several routes"

struct route_parser {
    struct route_reader reader;
    struct route *route;
    bool trusts_schema;
    bool knows_mode;
    uint64_t unmatched; /* The ports that were given nothing to match. */
};

/* The caller owns the name, which is NULL if the member is absent or no string. */
const char *route_parse_topic(struct route_reader *reader, struct route_member member,
                              const char *fix);
/* Whether the member, which only a conditional route has, is there to be read. */
bool route_parse_is_conditional_part(struct route_parser *parser, struct route_member member);
/* False unless every port is known. */
bool route_parse_ports(struct route_parser *parser, struct slice source);
#endif
