#include "api/topic_metrics.h"

#include "broker/share.h"

enum partition_metric {
    PRODUCED,
    PRODUCED_BYTES,
    CONSUMED,
    CONSUMED_BYTES,
    SKIPPED,
    LAG,
    DROPPED,
    IN_FLIGHT,
    ACKED_AHEAD,
    SIZE,
    SEGMENTS,
    OLDEST_AGE,
    SYNC_TIME,
};

enum topic_metric { EMPTY_CONSUMES, EXTENDS, NACKS, DUPLICATES, REJECTIONS, WAIT_TIME };

static const struct metric_family partition_families[] = {
    [PRODUCED] = {"messages_produced_total", "counter", "Messages stored."},
    [PRODUCED_BYTES] = {"bytes_produced_total", "counter", "Payload bytes stored."},
    [CONSUMED] = {"messages_consumed_total", "counter", "Leases handed out."},
    [CONSUMED_BYTES] = {"bytes_consumed_total", "counter", "Payload bytes leased."},
    [SKIPPED] = {"consumer_corrupt_skipped_total", "counter", "Damaged messages passed over."},
    [LAG] = {"consumer_lag_messages", "gauge", "Offsets from the oldest unacked to the end."},
    [DROPPED] = {"consumer_dropped_messages", "gauge", "Unacked messages that retention removed."},
    [IN_FLIGHT] = {"inflight_size", "gauge", "Live leases."},
    [ACKED_AHEAD] = {"acked_ahead_size", "gauge", "Acks above the oldest unacked message."},
    [SIZE] = {"partition_size_bytes", "gauge", "Bytes in segments."},
    [SEGMENTS] = {"segments", "gauge", "Segment files."},
    [OLDEST_AGE] = {"oldest_unconsumed_message_age_seconds", "gauge",
                    "Age of the oldest unacked message."},
    [SYNC_TIME] = {"storage_fsync_duration_seconds", "histogram",
                   "Journal syncs that held records of the partition."},
};

static const struct metric_family topic_families[] = {
    [EMPTY_CONSUMES] = {"consume_empty_total", "counter", "Consumes that found no message."},
    [EXTENDS] = {"ack_extended_total", "counter", "Leases extended."},
    [NACKS] = {"nack_total", "counter", "Leases given back."},
    [DUPLICATES] = {"duplicates_total", "counter", "Messages not stored, as their id was known."},
    [REJECTIONS] = {"produce_rejections_total", "counter", "Produces that the topic refused."},
    [WAIT_TIME] = {"consume_wait_seconds", "histogram", "Time that consumes waited."},
};

static const char *const outcome_names[WAIT_OUTCOME_COUNT] = {
    [WAIT_HIT] = "hit",
    [WAIT_TIMEOUT] = "timeout",
    [WAIT_CANCELLED] = "cancelled",
    [WAIT_NONE] = "no_wait",
};

static uint64_t value_of(const struct share *share, enum partition_metric metric)
{
    const struct partition *partition = share->partition;
    switch (metric) {
    case PRODUCED:
        return partition->produced_messages;
    case PRODUCED_BYTES:
        return partition->produced_bytes;
    case CONSUMED:
        return share->consumed_messages;
    case CONSUMED_BYTES:
        return share->consumed_bytes;
    case SKIPPED:
        return share->skipped_damaged;
    case LAG:
        return partition->log.high_watermark - leases_frontier(&share->leases);
    case DROPPED:
        return share->expired_unacked;
    case IN_FLIGHT:
        return share->leases.counts[LEASE_HELD];
    case ACKED_AHEAD:
        return leases_acked_ahead(&share->leases);
    case SIZE:
        return log_size_bytes(&partition->log);
    default:
        return partition->log.segments.count;
    }
}

static void put_partition(struct exposition *exposition, struct share *share,
                          enum partition_metric metric)
{
    const struct partition *partition = share->partition;
    if (!partition_is_owned(partition) || (metric == SYNC_TIME && partition->sync_time.count == 0))
        return;
    exposition_label(exposition, "topic", partition->topic->config->name);
    exposition_label_number(exposition, "partition", partition->log.id.index);
    if (metric == SYNC_TIME)
        exposition_histogram(exposition, &partition->sync_time);
    else if (metric == OLDEST_AGE)
        exposition_seconds(exposition, share_oldest_age_ms(share) * 1000);
    else
        exposition_sample(exposition, value_of(share, metric));
}

static void put_partitions(struct exposition *exposition, const struct topic *topic, int metric)
{
    /* Without the default group, nobody is behind. */
    if (!topic->group.entry && (metric == LAG || metric == OLDEST_AGE))
        return;
    ARRAY_EACH (share, &topic->group.shares)
        put_partition(exposition, *share, metric);
}

static void put_rejections(struct exposition *exposition, const struct topic *topic,
                           const char *reason, uint64_t count)
{
    if (count == 0)
        return;
    exposition_label(exposition, "topic", topic->config->name);
    exposition_label(exposition, "reason", reason);
    exposition_sample(exposition, count);
}

static uint64_t duplicates_of(const struct topic *topic)
{
    uint64_t count = 0;
    ARRAY_EACH (partition, &topic->partitions)
        count += (*partition)->duplicates;
    return count;
}

static void put_topic(struct exposition *exposition, const struct topic *topic, int metric)
{
    const struct group *group = &topic->group;
    if (metric == REJECTIONS) {
        put_rejections(exposition, topic, "delayed_child", topic->refused_produces);
        put_rejections(exposition, topic, "schema", topic->schema_refusals);
        return;
    }
    if (metric != WAIT_TIME) {
        const uint64_t values[] = {[EMPTY_CONSUMES] = group->empty_consumes,
                                   [EXTENDS] = group->extends,
                                   [NACKS] = group->nacks,
                                   [DUPLICATES] = duplicates_of(topic)};
        exposition_label(exposition, "topic", topic->config->name);
        exposition_sample(exposition, values[metric]);
        return;
    }
    for (int outcome = 0; outcome < WAIT_OUTCOME_COUNT; outcome++) {
        if (group->wait_time[outcome].count == 0)
            continue;
        exposition_label(exposition, "topic", topic->config->name);
        exposition_label(exposition, "outcome", outcome_names[outcome]);
        exposition_histogram(exposition, &group->wait_time[outcome]);
    }
}

static void put_families(struct exposition *exposition, const struct broker *broker,
                         const struct metric_family *families, int count,
                         void (*put)(struct exposition *, const struct topic *, int))
{
    for (int metric = 0; metric < count; metric++) {
        exposition_family(exposition, families[metric].name, families[metric].type,
                          families[metric].help);
        ARRAY_EACH (member, &broker->topics.members) {
            const struct topic *topic = *member;
            if (topic->config)
                put(exposition, topic, metric);
        }
    }
}

void topic_metrics_put(struct exposition *exposition, const struct broker *broker)
{
    put_families(exposition, broker, partition_families, COUNT_OF(partition_families),
                 put_partitions);
    put_families(exposition, broker, topic_families, COUNT_OF(topic_families), put_topic);
}
