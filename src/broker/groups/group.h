/* group.h: keeps a topic's groups in step with the catalogue. */
#ifndef LEAT_BROKER_GROUPS_GROUP_H
#define LEAT_BROKER_GROUPS_GROUP_H
#include "broker/commands.h"
#include "broker/topic.h"

/* Declares `share` as each group's share in the partition. */
#define PARTITION_SHARES_EACH(share, partition)                                                    \
    ARRAY_EACH (group_, &(partition)->topic->groups)                                               \
        for (struct share * (share) = (*group_)->shares.items[(partition)->log.id.index]; (share); \
             (share) = NULL)

/* One that is being served, or NULL. */
struct group *group_find(const struct topic *topic, uint64_t id);
/* Also makes one that only the disk knows yet. */
struct group *group_ensure(struct topic *topic, uint64_t id);
void groups_follow(struct topic *topic);
/* If this node may change the partition: makes the seeks that are due, and sends dead letters off.
 */
void groups_resume(struct partition *partition);
/* Both of those, for one group. */
void group_follow(struct topic *topic, uint64_t id);
/* The lowest offset that a group has yet to ack, or NEVER without a group. Nobody can ack one that
 * was skipped as damaged. */
uint64_t groups_frontier(const struct partition *partition);
uint64_t groups_most_unacked(const struct partition *partition);
void groups_wake(struct topic *topic);
void groups_end_all(struct topic *topic, enum broker_result result);

/* For topic.c. */
void group_init(struct group *group, struct topic *topic, uint64_t id);
void group_release(struct group *group);

#endif
