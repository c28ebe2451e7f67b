#include "api/group_metrics.h"

#include "api/render.h"
#include "broker/share.h"
#include "meta/groups.h"

enum group_metric { UNACKED, OLDEST_AGE, PAUSED, DEAD_LETTERS, EXPIRED, INTERVAL, GROUP_METRICS };

static const struct metric_family families[GROUP_METRICS] = {
    [UNACKED] = {"group_unacked_messages", "gauge", "Messages that the group has not acked."},
    [OLDEST_AGE] = {"group_oldest_unacked_age_seconds", "gauge", "Age of the oldest of those."},
    [PAUSED] = {"group_paused", "gauge", "Whether the group is paused."},
    [DEAD_LETTERS] = {"dead_letters_total", "counter", "Messages moved to a dead-letter topic."},
    [EXPIRED] = {"expired_unacked_total", "counter", "Unacked messages that retention removed."},
    [INTERVAL] = {"delivery_interval_seconds", "histogram", "Time from accept to ack."},
};

static void label(struct exposition *exposition, const struct group *group)
{
    exposition_label(exposition, "topic", group->topic->config->name);
    /* A copied name ends with a NUL. */
    exposition_label(exposition, "group", group->entry->config.name.data);
}

static void put_unacked(struct exposition *exposition, const struct group *group)
{
    uint64_t sums[MESSAGE_STATES] = {0};
    ARRAY_EACH (share, &group->shares) {
        uint64_t counts[MESSAGE_STATES] = {0};
        if (partition_is_owned((*share)->partition))
            share_count(*share, counts);
        for (int state = 0; state < MESSAGE_STATES; state++)
            sums[state] += counts[state];
    }
    for (int state = 0; state < MESSAGE_STATES; state++) {
        label(exposition, group);
        exposition_label(exposition, "state", message_state_names[state]);
        exposition_sample(exposition, sums[state]);
    }
}

static uint64_t value_of(const struct group *group, enum group_metric metric)
{
    uint64_t value = metric == PAUSED && group->entry->config.is_paused;
    ARRAY_EACH (share, &group->shares) {
        if (metric == DEAD_LETTERS)
            value += (*share)->dead_letters;
        else if (metric == EXPIRED)
            value += (*share)->expired_unacked;
        else if (metric == OLDEST_AGE && partition_is_owned((*share)->partition)) {
            uint64_t age_ms = share_oldest_age_ms(*share);
            value = MAX(value, age_ms);
        }
    }
    return value;
}

static void put_group(struct exposition *exposition, const struct group *group,
                      enum group_metric metric)
{
    if (!group->entry || (metric == INTERVAL && group->delivery_time.count == 0))
        return;
    if (metric == UNACKED) {
        put_unacked(exposition, group);
        return;
    }
    label(exposition, group);
    if (metric == INTERVAL)
        exposition_histogram(exposition, &group->delivery_time);
    else if (metric == OLDEST_AGE)
        exposition_seconds(exposition, value_of(group, metric) * 1000);
    else
        exposition_sample(exposition, value_of(group, metric));
}

void group_metrics_put(struct exposition *exposition, const struct broker *broker,
                       const struct caller *viewer)
{
    for (int metric = 0; metric < GROUP_METRICS; metric++) {
        exposition_family(exposition, families[metric].name, families[metric].type,
                          families[metric].help);
        ARRAY_EACH (member, &broker->topics.members) {
            const struct topic *topic = *member;
            if (!topic->config || !caller_may(viewer, ACTION_DESCRIBE, topic->config))
                continue;
            ARRAY_EACH (group, &topic->groups)
                put_group(exposition, *group, metric);
        }
    }
}
