/* flow.h: the ways that messages take between a set-up's topics, as a graph. */
#ifndef LEAT_MANIFEST_FLOW_H
#define LEAT_MANIFEST_FLOW_H
#include "manifest/setup.h"

/* A port of a step, or else the link to a child. */
struct flow_edge {
    size_t from; /* Both are indexes of the set-up's topics. */
    size_t to;
    const struct setup_step *step;
    const struct setup_port *port;
    uint64_t delay_ms;
    const struct toml_value *source; /* The key that names the other end, or NULL. */
    size_t sequence;
};

/* Borrows the set-up. A link whose end is not among its topics has no edge. */
struct flow {
    const struct setup *setup;
    ARRAY(struct flow_edge) edges; /* By `from`; a step's are together, in order. */
    size_t *starts;                /* Topic n has the edges from starts[n] to starts[n + 1]. */
    size_t *order;                 /* The topics, each after all that it feeds, cycles aside. */
};

struct flow_cycle_sink {
    /* `edges` lead from a topic back to it. */
    void (*report)(struct flow_cycle_sink *sink, const struct flow_edge *const *edges,
                   size_t count);
};

/* False if there are cycles. `sink`, which may be NULL, hears of enough to break them all. */
bool flow_init(struct flow *flow, const struct setup *setup, struct flow_cycle_sink *sink);
void flow_free(struct flow *flow);

static inline const struct setup_topic *flow_topic(const struct flow *flow, size_t index)
{
    return &flow->setup->topics.items[index];
}
#endif
