/* filter.h: the `when` of a route's ports: tests of fields, joined by all, any and not. */
#ifndef LEAT_ROUTING_FILTER_H
#define LEAT_ROUTING_FILTER_H
#include "routing/field.h"

#define FILTER_NODES_MAX 256 /* In a whole route. */
#define FILTER_DEPTH_MAX 16

enum filter_op {
    FILTER_EQUAL,
    FILTER_UNEQUAL,
    FILTER_LESS,
    FILTER_AT_MOST,
    FILTER_GREATER,
    FILTER_AT_LEAST,
    FILTER_IN,
    FILTER_PREFIX,
    FILTER_EXISTS,
    FILTER_MATCHES,
    FILTER_ALL, /* From here on they join other nodes. */
    FILTER_ANY,
    FILTER_NOT,
    FILTER_OP_COUNT,
};

extern const char *const filter_op_names[FILTER_OP_COUNT];

struct filter_node {
    enum filter_op op;
    size_t end; /* The nodes that it joins follow it, and end before this one. */
    struct field_use field;
    struct scalar_set values;
};

/* All filters of a route. Each goes by the number of its first node. A zeroed set is empty. */
struct filter_set {
    ARRAY(struct filter_node) nodes;
    ARRAY(size_t) tests_of[FIELDS_MAX];
    bool is_full; /* A node was refused. */
};

/* What the tests say of one message. */
struct filter_results {
    bool holds[FILTER_NODES_MAX];
};

/* Adds a filter, whose number is the count of nodes before the call. */
void filter_read(struct route_reader *reader, struct slice source, struct filter_set *set,
                 struct field_set *fields);
void filter_put(struct buffer *out, const struct filter_set *set, size_t number);
void filter_set_free(struct filter_set *set);

/* Runs every test of one field, so that its value is worked out only once. */
void filter_test_field(const struct filter_set *set, size_t field, const struct scalar *value,
                       struct filter_results *results);
/* Every field must have been tested. */
bool filter_passes(const struct filter_set *set, size_t number,
                   const struct filter_results *results);
#endif
