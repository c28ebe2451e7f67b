/* check_links.c: the rules for children and ports. */
#include "manifest/check.h"

#include "base/duration.h"
#include "base/memory.h"
#include "manifest/flow.h"
#include "manifest/keys.h"
#include "model/link_rules.h"

#define CYCLE_SHOWN_MAX 16

struct checker {
    struct flow_cycle_sink sink;
    struct flow flow;
    struct diagnostics *all;
};

/* A step, or else the link to `child`. */
static void put_link(struct buffer *out, bool is_declared, const struct setup_step *step,
                     const struct setup_topic *child)
{
    buffer_put_text(out, is_declared ? "the " : "the server's ");
    buffer_printf(out, step ? "step \"%s\"" : "child \"%s\"", step ? step->name : child->name);
}

static void report_cycle(struct flow_cycle_sink *sink, const struct flow_edge *const *edges,
                         size_t count)
{
    struct checker *checker = CONTAINER_OF(sink, struct checker, sink);
    const struct flow *flow = &checker->flow;
    struct buffer path = {0};
    struct buffer links = {0};
    for (size_t i = 0; i < MIN(count, CYCLE_SHOWN_MAX); i++) {
        buffer_printf(&path, "%s -> ", flow_topic(flow, edges[i]->from)->name);
        buffer_put_text(&links, i ? ", " : "");
        put_link(&links, edges[i]->source != NULL, edges[i]->step, flow_topic(flow, edges[i]->to));
    }
    if (count > CYCLE_SHOWN_MAX)
        buffer_printf(&path, "(%zu more) -> ", count - CYCLE_SHOWN_MAX);
    size_t blamed = count - 1;
    while (blamed && !edges[blamed]->source)
        blamed--;
    diagnostics_fault(checker->all, edges[blamed]->source, "cycle: %s%s", buffer_text(&path),
                      flow_topic(flow, edges[0]->from)->name);
    diagnostics_fix(checker->all, "change or remove %s%s", count > 1 ? "one of: " : "",
                    buffer_text(&links));
    buffer_free(&path);
    buffer_free(&links);
}

/* Of two keys that clash, the manifest may hold only one. */
static const struct toml_value *either(const struct toml_value *a, const struct toml_value *b)
{
    return a ? a : b;
}

static void check_role(const struct flow *flow, const struct flow_edge *edge,
                       struct diagnostics *all)
{
    const struct setup_topic *from = flow_topic(flow, edge->from);
    const struct setup_topic *to = flow_topic(flow, edge->to);
    const struct toml_value *other = toml_get((edge->step ? to : from)->source, "parent");
    const char *fix = NULL;
    if (edge->step && to->delay_ms) {
        diagnostics_fault(all, either(edge->source, other),
                          "the step \"%s\" leads to \"%s\", which is a delay child",
                          edge->step->name, to->name);
        fix = "lead the port to an ordinary topic, and give the port a delay";
    } else if (!edge->step && from->parent && from != to) {
        diagnostics_fault(all, either(edge->source, other),
                          "role conflict: \"%s\" is a child of \"%s\", so it cannot be the parent "
                          "of \"%s\"",
                          from->name, from->parent, to->name);
        fix = "give both the same parent, or chain them with a step";
    }
    if (fix)
        diagnostics_fix(all, "%s", edge->source && other ? fix : CHECK_PRUNE_FIX);
}

/* Of a step's port, or else of a child. */
static void check_delay(const struct setup *setup, const struct setup_step *step,
                        const struct setup_port *port, const struct setup_topic *child,
                        struct diagnostics *all)
{
    const struct setup_topic *from = setup_topic(setup, step ? step->from : child->parent);
    uint64_t delay_ms = step ? port->delay_ms : child->delay_ms;
    if (!from)
        return;
    bool is_known = from->knows[TOPIC_RETENTION_MS];
    uint64_t retention_ms = is_known ? from->settings[TOPIC_RETENTION_MS] : RETENTION_USUAL_MS;
    if (retention_covers_delay(retention_ms, delay_ms) ||
        (!is_known && from->source->may_lack_keys))
        return;
    const struct toml_value *delay =
        step ? keys_find(port->source, "delay_ms") : keys_find(child->source, "fanout_delay_ms");
    bool is_declared = step ? port->source != NULL : toml_get(child->source, "parent") != NULL;
    struct buffer text = {0};
    put_link(&text, is_declared, step, child);
    buffer_put_text(&text, " has a delay of ");
    duration_put_briefly(&text, delay_ms);
    buffer_printf(&text, ", beyond what the retention of \"%s\" covers (", from->name);
    duration_put_briefly(&text, retention_ms);
    diagnostics_fault(all, either(delay, keys_find(from->source, "retention_ms")), "%s%s)",
                      buffer_text(&text), is_known ? "" : " by default");
    text.size = 0;
    duration_put_briefly(&text, delay_ms + DELAY_MARGIN_MS);
    diagnostics_fix(all, "give \"%s\" retention = \"%s\" or more, or shorten the delay", from->name,
                    buffer_text(&text));
    buffer_free(&text);
}

/* Not by the flow's edges: a port's delay is a fault of its own even if its topic is one too. */
static void check_delays(const struct setup *setup, struct diagnostics *all)
{
    ARRAY_EACH (topic, &setup->topics)
        check_delay(setup, NULL, NULL, topic, all);
    ARRAY_EACH (step, &setup->steps) {
        for (size_t i = 0; i < step->port_count; i++)
            check_delay(setup, step, &step->ports[i], NULL, all);
    }
}

static void check_breadth(const struct flow *flow, size_t topic, struct diagnostics *all)
{
    size_t children = 0;
    for (size_t i = flow->starts[topic]; i < flow->starts[topic + 1]; i++)
        children += !flow->edges.items[i].step;
    size_t links = flow->starts[topic + 1] - flow->starts[topic];
    const struct toml_value *source = flow_topic(flow, topic)->source;
    if (children > TOPIC_CHILDREN_MAX)
        diagnostics_fault(all, source, "would have %zu children; the most is %d", children,
                          TOPIC_CHILDREN_MAX);
    else if (links > TOPIC_PORTS_MAX)
        diagnostics_fault(all, source, "would feed %zu children and ports; the most is %d", links,
                          TOPIC_PORTS_MAX);
    else
        return;
    diagnostics_fix(all, "clone it to a second topic with a step, and feed the rest from there");
}

void check_links(const struct setup *setup, struct diagnostics *all)
{
    struct checker checker = {.sink = {report_cycle}, .all = all};
    flow_init(&checker.flow, setup, &checker.sink);
    ARRAY_EACH (edge, &checker.flow.edges)
        check_role(&checker.flow, edge, all);
    check_delays(setup, all);
    for (size_t topic = 0; topic < setup->topics.count; topic++)
        check_breadth(&checker.flow, topic, all);
    flow_free(&checker.flow);
}

void check_filters(const struct setup *setup, struct diagnostics *all)
{
    struct flow flow;
    flow_init(&flow, setup, NULL);
    /* For each topic, a clone step that its messages reach. */
    const char **clones = memory_zeroed(setup->topics.count + 1, sizeof *clones);
    for (const size_t *topic = flow.order; topic < flow.order + setup->topics.count; topic++) {
        for (size_t i = flow.starts[*topic]; i < flow.starts[*topic + 1]; i++) {
            const struct flow_edge *edge = &flow.edges.items[i];
            const char *beyond = clones[edge->to];
            if (edge->step && edge->port->is_filtered && beyond) {
                diagnostics_warn(all, toml_get(edge->port->source, "when"),
                                 "this filter is upstream of the clone step \"%s\", so none of "
                                 "that step's ports sees what it drops",
                                 beyond);
                diagnostics_fix(all, "if one needs every message, move the filter to the others");
            }
            if (edge->step && strcmp(edge->step->mode, "clone") == 0)
                clones[*topic] = edge->step->name;
            else if (!clones[*topic])
                clones[*topic] = beyond;
        }
    }
    free(clones);
    flow_free(&flow);
}
