#include "cli/client/failover.h"

#include "cli/client/answer.h"
#include "cli/client/node_cache.h"
#include "cli/terminal/terminal.h"

static const char *configured_url(const struct failover *failover)
{
    return failover->nodes.all.items[NODES_CONFIGURED].url;
}

void failover_init(struct failover *failover, const struct profile *profile)
{
    *failover = (struct failover){0};
    nodes_init(&failover->nodes, profile);
    struct buffer urls = {0};
    failover->cache_is_fresh = node_cache_read(configured_url(failover), &urls);
    nodes_list(&failover->nodes, buffer_slice(&urls));
    buffer_free(&urls);
}

static void put_urls(struct buffer *urls, struct slice answer)
{
    struct json_scanner nodes = answer_enter_list(answer, "nodes");
    struct slice node;
    for (size_t i = 0; i < NODES_MAX && answer_next_element(&nodes, &node); i++) {
        answer_put_text(urls, node, "url");
        buffer_put_char(urls, '\n');
    }
}

void failover_learn(struct failover *failover, const struct client_call *listing)
{
    struct error ignored;
    bool is_readable = call_succeeded(listing, &ignored) && answer_check(listing, &ignored);
    struct slice answer = is_readable ? buffer_slice(&listing->answer) : SLICE("");
    size_t count = answer_count(answer, "nodes");
    /* A lone node's own idea of its address adds nothing, and is wrong behind a tunnel. */
    bool is_alone = failover->nodes.current == NODES_CONFIGURED && !failover->met_closed_node &&
                    (count == 1 || listing->status == CALL_NOT_FOUND);
    if (is_alone || count) {
        struct buffer urls = {0};
        if (!is_alone)
            put_urls(&urls, answer);
        struct slice lines = slice_of(buffer_text(&urls));
        nodes_list(&failover->nodes, lines);
        node_cache_write(configured_url(failover), lines);
        failover->cache_is_fresh = true;
        buffer_free(&urls);
    }
}

static void report_loss(struct nodes *nodes, size_t index, const struct client_call *call)
{
    struct known_node *node = &nodes->all.items[index];
    if (node->loss_is_reported)
        return;
    node->loss_is_reported = true;
    terminal_note("%s %s; going on through %s", node->url,
                  call->status == CALL_NO_ANSWER ? "does not answer"
                                                 : "is leaving or joining the cluster",
                  nodes->all.items[nodes->current].url);
}

bool failover_redirects(struct failover *failover, struct client_call *call,
                        const struct attempt *attempt)
{
    struct nodes *nodes = &failover->nodes;
    if (call->status != CALL_NO_ANSWER && !call_met_closed_node(call)) {
        nodes->all.items[attempt->node].loss_is_reported = false;
        failover->losses = 0;
        return false;
    }
    failover->met_closed_node |= call->status != CALL_NO_ANSWER;
    /* A fault in TLS is the user's to mend only at the address that the user chose. */
    call->failure_is_final = call->failure_is_final && attempt->node == NODES_CONFIGURED;
    size_t count = nodes_listed_count(nodes);
    if (count == 1 || call->failure_is_final)
        return false;

    failover->losses += attempt->node == nodes->current;
    nodes_leave(nodes, attempt->node);
    if (attempt->earlier_count + 1 >= count ||
        (call->holds_secret && !nodes_current_is_private(nodes)))
        return false;
    report_loss(nodes, attempt->node, call);
    if (call->status != CALL_NO_ANSWER || !attempt->was_sent || call->is_repeatable)
        return true;
    call->is_stranded = failover->losses < count;
    return false;
}

void failover_free(struct failover *failover)
{
    nodes_free(&failover->nodes);
}
