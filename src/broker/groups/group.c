#include "broker/groups/group.h"

#include "base/invariant.h"
#include "base/memory.h"
#include "broker/broker.h"
#include "broker/digest.h"
#include "broker/groups/consume.h"
#include "broker/groups/dead_letters.h"
#include "broker/groups/share.h"
#include "broker/groups/triage.h"
#include "meta/groups.h"

/* By then the catalogue would show a group that another node has told of. */
#define UNLISTED_MS_MAX 60000

static size_t index_from(const struct topic *topic, uint64_t id)
{
    size_t index;
    ARRAY_SEARCH(index, &topic->groups, topic->groups.items[index]->id < id);
    return index;
}

static struct group *find_any(const struct topic *topic, uint64_t id)
{
    size_t index = index_from(topic, id);
    return index < topic->groups.count && topic->groups.items[index]->id == id
               ? topic->groups.items[index]
               : NULL;
}

struct group *group_find(const struct topic *topic, uint64_t id)
{
    struct group *group = find_any(topic, id);
    return group && group->entry ? group : NULL;
}

void group_init(struct group *group, struct topic *topic, uint64_t id)
{
    size_t index = index_from(topic, id);
    group->topic = topic;
    group->id = id;
    list_init(&group->unpinned.commands);
    list_init(&group->overdue);
    ARRAY_EACH (partition, &topic->partitions)
        *ARRAY_PUSH(&group->shares) = share_new(group, *partition);
    ARRAY_OPEN(&topic->groups, index);
    topic->groups.items[index] = group;
}

struct group *group_ensure(struct topic *topic, uint64_t id)
{
    struct group *group = find_any(topic, id);
    if (!group)
        group_init(group = NEW(struct group), topic, id);
    if (!group->entry)
        group->told_ms = host_steady_ms(topic->broker->host);
    return group;
}

void group_release(struct group *group)
{
    INVARIANT(group->waiter_count == 0);
    list_remove(&group->woken);
    list_remove(&group->tired);
    ARRAY_EACH (share, &group->shares)
        share_free(*share);
    ARRAY_FREE(&group->shares);
    if (group->id != DEFAULT_GROUP_ID)
        free(group);
}

static void end(struct group *group)
{
    struct topic *topic = group->topic;
    consume_end_all(group, BROKER_NO_GROUP);
    group->entry = NULL;
    group->last_consume_ms = 0;
    ARRAY_EACH (share, &group->shares) {
        if ((*share)->leases.next)
            broker_mark_changed(topic->broker, (*share)->partition);
        share_reset(*share);
        (*share)->expired_unacked = 0;
        (*share)->lease_rate = (*share)->ack_rate = (struct rate){0};
    }
    if (group->id == DEFAULT_GROUP_ID)
        return;
    ARRAY_REMOVE(&topic->groups, index_from(topic, group->id), 1);
    group_release(group);
}

/* What was set aside under the old one may not be wanted now, and must then let its key go. */
static void follow_filter(struct group *group, struct slice when)
{
    uint64_t digest = when.size ? digest_of_key(group->topic->broker, when) : 0;
    if (digest == group->filter_digest)
        return;
    group->filter_digest = digest;
    ARRAY_EACH (share, &group->shares)
        triage_start_over(*share);
}

static void follow(struct group *group, const struct group_entry *entry)
{
    const struct topic_config *topic = group->topic->config;
    group->entry = entry;
    group->failure = group_failure_policy(topic, &entry->config);
    group->visibility_ms = entry->config.visibility_ms ? entry->config.visibility_ms
                                                       : topic->settings[TOPIC_VISIBILITY_MS];
    follow_filter(group, entry->config.when);
    consume_wake(group);
}

void groups_follow(struct topic *topic)
{
    const struct topic_entry *entry = topic_entry_of(topic->config);
    ARRAY_EACH (known, &entry->groups)
        group_ensure(topic, (*known)->config.id)->listing = *known;
    for (size_t i = topic->groups.count; i-- > 0;) {
        struct group *group = topic->groups.items[i];
        /* One that another node has told of may be news that this catalogue has yet to get. */
        bool is_news = !group->entry && !topic->broker->is_matching &&
                       host_steady_ms(topic->broker->host) < group->told_ms + UNLISTED_MS_MAX;
        if (group->listing)
            follow(group, group->listing);
        else if (!is_news)
            end(group);
    }
    ARRAY_EACH (group, &topic->groups)
        (*group)->listing = NULL;
}

static void resume(struct share *share)
{
    const struct group_entry *entry = share->group->entry;
    size_t index = share->partition->log.id.index;
    if (!entry || !partition_takes_writes(share->partition))
        return;
    if (index < entry->positions.count && entry->positions.items[index].seek_id != share->seek_id)
        share_seek(share, entry->positions.items[index]);
    dead_letters_review(share);
}

void groups_resume(struct partition *partition)
{
    PARTITION_SHARES_EACH (share, partition)
        resume(share);
}

void group_follow(struct topic *topic, uint64_t id)
{
    const struct group_entry *entry = groups_get(topic_entry_of(topic->config), id);
    struct group *group = group_ensure(topic, id);
    if (!entry) {
        end(group);
        return;
    }
    follow(group, entry);
    ARRAY_EACH (share, &group->shares)
        resume(*share);
}

uint64_t groups_frontier(const struct partition *partition)
{
    uint64_t offset = NEVER;
    PARTITION_SHARES_EACH (share, partition) {
        if (share->group->entry)
            offset = MIN(offset, leases_frontier(&share->leases));
    }
    return offset;
}

uint64_t groups_most_unacked(const struct partition *partition)
{
    uint64_t most = 0;
    PARTITION_SHARES_EACH (share, partition) {
        if (share->group->entry)
            most = MAX(most, leases_count_open(&share->leases, partition->log.high_watermark));
    }
    return most;
}

void groups_wake(struct topic *topic)
{
    ARRAY_EACH (group, &topic->groups)
        consume_wake(*group);
}

void groups_end_all(struct topic *topic, enum broker_result result)
{
    ARRAY_EACH (group, &topic->groups)
        consume_end_all(*group, result);
}
