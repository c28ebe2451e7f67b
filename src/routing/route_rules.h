/* route_rules.h: the part of a route that only its own files see. */
#ifndef LEAT_ROUTING_ROUTE_RULES_H
#define LEAT_ROUTING_ROUTE_RULES_H
#include "routing/filter.h"
#include "routing/route.h"

#define ROUTE_MODE_COUNT 3

extern const char *const route_mode_names[ROUTE_MODE_COUNT];

/* Bit n of a mask stands for port n. */
struct route_rules {
    uint64_t outside; /* The invalid port, which takes no part in the mode. */
    struct field_set fields;

    struct filter_set filters;
    uint64_t filtered;
    size_t filter_of[ROUTE_PORTS_MAX];

    struct field_use field;
    struct scalar_set matches; /* The tags are ports. */
    uint64_t matching;
    size_t fallback;
};

static inline uint64_t route_port_bit(size_t port)
{
    return (uint64_t)1 << port;
}
#endif
