#include "api/link_metrics.h"

#include "broker/census.h"

enum link_metric {
    CHILD_LAG,
    CHILD_DUE_LAG,
    CHILD_SENT,
    CHILD_DROPPED,
    PORT_LAG,
    PORT_AGE,
    PORT_BLOCKED
};

static const struct metric_family families[] = {
    [CHILD_LAG] = {"fanout_lag_messages", "gauge", "Messages not copied yet, due or not."},
    [CHILD_DUE_LAG] = {"fanout_due_lag_seconds", "gauge",
                       "How long the oldest of those has been due."},
    [CHILD_SENT] = {"fanout_committed_total", "counter", "Messages copied since the attach."},
    [CHILD_DROPPED] = {"fanout_child_dropped_messages", "counter",
                       "Messages that retention or damage took before they were copied."},
    [PORT_LAG] = {"link_lag_messages", "gauge", "Messages that a route's port has yet to read."},
    [PORT_AGE] = {"link_lag_seconds", "gauge", "Age of the oldest of those."},
    [PORT_BLOCKED] = {"link_blocked", "gauge", "1 while a destination's schema stops the port."},
};

struct link_writer {
    struct exposition *exposition;
    const struct catalogue *catalogue;
    enum link_metric metric;
    const struct topic *source;
    struct census census; /* Of its partitions on this node. */
    const struct link *link;
};

static void label_child(const struct link_writer *writer)
{
    exposition_label(writer->exposition, "parent", writer->source->config->name);
    exposition_label(writer->exposition, "child",
                     catalogue_child_of(writer->catalogue, writer->link)->config.name);
}

static void put_child_totals(const struct link_writer *writer)
{
    const struct link_version *version = link_current(writer->link);
    uint64_t fates[FATE_COUNT] = {0};
    for (size_t i = 0; i < version->port_count; i++) {
        const uint64_t *own = census_port(&writer->census, version->ports[i].id)->account.fates;
        fates[FATE_SENT] += own[FATE_SENT];
        fates[FATE_SKIPPED] += own[FATE_SKIPPED];
        /* A remote child's lanes each count all that has expired. */
        fates[FATE_EXPIRED] = MAX(fates[FATE_EXPIRED], own[FATE_EXPIRED]);
    }
    label_child(writer);
    exposition_sample(writer->exposition, writer->metric == CHILD_SENT
                                              ? fates[FATE_SENT]
                                              : fates[FATE_EXPIRED] + fates[FATE_SKIPPED]);
}

static void put_child_partitions(const struct link_writer *writer)
{
    const struct link_port *port = link_current(writer->link)->ports;
    ARRAY_EACH (partition, &writer->source->partitions) {
        if (!partition_is_owned(*partition))
            continue;
        struct account account = {0};
        for (size_t i = 0; i < link_current(writer->link)->port_count; i++) {
            struct account lane = accounts_of_cursor(cursor_find(*partition, port[i].id));
            account = lane.lag_messages > account.lag_messages ? lane : account;
        }
        label_child(writer);
        exposition_label_number(writer->exposition, "partition", (*partition)->log.id.index);
        if (writer->metric == CHILD_LAG)
            exposition_sample(writer->exposition, account.lag_messages);
        else
            exposition_seconds(writer->exposition,
                               (MAX(account.lag_ms, port->delay_ms) - port->delay_ms) * 1000);
    }
}

static void put_port(void *context, const struct route_port_census *named)
{
    const struct port_census *port = named->port;
    const struct link_writer *writer = context;
    exposition_label(writer->exposition, "link", writer->link->name);
    exposition_label(writer->exposition, "port", named->name);
    if (writer->metric == PORT_LAG)
        exposition_sample(writer->exposition, port->account.lag_messages);
    else if (writer->metric == PORT_BLOCKED)
        exposition_sample(writer->exposition, port->block_reason.size != 0);
    else
        exposition_seconds(writer->exposition, port->account.lag_ms * 1000);
}

static void put_link(struct link_writer *writer)
{
    if (link_is_route(writer->link) != (writer->metric >= PORT_LAG))
        return;
    if (writer->metric >= PORT_LAG)
        census_visit_route(&writer->census, writer->link, put_port, writer);
    else if (writer->metric >= CHILD_SENT)
        put_child_totals(writer);
    else
        put_child_partitions(writer);
}

void link_metrics_put(struct exposition *exposition, const struct catalogue *catalogue,
                      const struct broker *broker, const struct caller *viewer)
{
    for (enum link_metric metric = 0; metric < COUNT_OF(families); metric++) {
        exposition_family(exposition, families[metric].name, families[metric].type,
                          families[metric].help);
        ARRAY_EACH (member, &catalogue->by_name.members) {
            const struct topic_entry *entry = *member;
            const struct topic *source = broker_topic(broker, entry->config.id);
            if (!source || entry->outgoing.count == 0 ||
                (metric >= PORT_LAG && !caller_may(viewer, ACTION_DESCRIBE, &entry->config)))
                continue;
            struct link_writer writer = {
                exposition, catalogue, metric, source, census_of_own(source), NULL};
            ARRAY_EACH (link, &entry->outgoing) {
                writer.link = *link;
                put_link(&writer);
            }
            census_free(&writer.census);
        }
    }
}
