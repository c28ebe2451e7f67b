#include "manifest/draw.h"

#include "base/duration.h"
#include "manifest/flow.h"

static void put_traits(struct buffer *out, const struct flow_edge *edge)
{
    if (edge->port && edge->port->is_filtered)
        buffer_put_text(out, ", filtered");
    if (edge->port && edge->port->carries_signal)
        buffer_put_text(out, ", signal");
    if (edge->delay_ms) {
        buffer_put_text(out, ", after ");
        duration_put_briefly(out, edge->delay_ms);
    }
}

void draw_text(struct buffer *out, const struct setup *setup)
{
    struct flow flow;
    flow_init(&flow, setup, NULL);
    ARRAY_EACH (edge, &flow.edges) {
        buffer_printf(out, "  %s -> %s (", flow_topic(&flow, edge->from)->name,
                      flow_topic(&flow, edge->to)->name);
        if (edge->step)
            buffer_printf(out, "%s step %s, port %s", edge->step->mode, edge->step->name,
                          edge->port->name);
        else
            buffer_put_text(out, "child");
        put_traits(out, edge);
        buffer_put_text(out, ")\n");
    }
    flow_free(&flow);
}

/* Mermaid reads labels as Markdown. Of a name's characters, only an underscore means something
 * there, and not inside a word. */
static void put_label(struct buffer *out, const char *name)
{
    for (const char *at = name; *at; at++) {
        bool is_in_word =
            at > name && is_ascii_alphanumeric(at[-1]) && is_ascii_alphanumeric(at[1]);
        if (*at == '_' && !is_in_word)
            buffer_put_text(out, "#95;");
        else
            buffer_put_char(out, *at);
    }
}

/* Nodes are numbered, because a name such as "end" or "a--b" would be read as syntax. */
static void put_mermaid_edge(struct buffer *out, const struct flow *flow,
                             const struct flow_edge *edge)
{
    if (edge->step) {
        ptrdiff_t step = edge->step - flow->setup->steps.items;
        if (edge == flow->edges.items || edge[-1].step != edge->step) {
            buffer_printf(out, "    t%zu --> s%td{{\"", edge->from, step);
            put_label(out, edge->step->name);
            buffer_printf(out, ": %s\"}}\n", edge->step->mode);
        }
        buffer_printf(out, "    s%td -->|\"", step);
        put_label(out, edge->port->name);
    } else {
        buffer_printf(out, "    t%zu -->|\"child", edge->from);
    }
    put_traits(out, edge);
    buffer_printf(out, "\"| t%zu\n", edge->to);
}

void draw_mermaid(struct buffer *out, const struct setup *setup)
{
    struct flow flow;
    flow_init(&flow, setup, NULL);
    buffer_put_text(out, "flowchart LR\n");
    for (size_t topic = 0; topic < setup->topics.count; topic++) {
        buffer_printf(out, "    t%zu[\"", topic);
        put_label(out, flow_topic(&flow, topic)->name);
        buffer_put_text(out, "\"]\n");
    }
    ARRAY_EACH (edge, &flow.edges)
        put_mermaid_edge(out, &flow, edge);
    flow_free(&flow);
}

json_t *draw_json(const struct setup *setup)
{
    struct flow flow;
    flow_init(&flow, setup, NULL);
    json_t *edges = json_array();
    ARRAY_EACH (edge, &flow.edges) {
        const struct setup_port *port = edge->port;
        json_array_append_new(
            edges,
            json_pack("{s:s,s:s,s:s*,s:s*,s:I,s:b,s:b}", "from",
                      flow_topic(&flow, edge->from)->name, "to", flow_topic(&flow, edge->to)->name,
                      "step", port ? edge->step->name : NULL, "port", port ? port->name : NULL,
                      "delay_ms", (json_int_t)edge->delay_ms, "filtered", port && port->is_filtered,
                      "signal", port && port->carries_signal));
    }
    flow_free(&flow);
    return edges;
}
