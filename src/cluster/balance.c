#include "cluster/balance.h"

#include "meta/members.h"
#include "meta/placement.h"

enum urgency { URGENCY_NONE, URGENCY_BALANCE, URGENCY_TWINS, URGENCY_DRAIN };

struct seat {
    const struct member *member;
    int64_t count;
    int64_t topic_count; /* Of the topic that is being looked at. */
};

struct seats {
    struct seat items[MEMBERS_MAX];
    size_t count;
};

/* Compared in the order of its fields. */
struct merit {
    enum urgency urgency;
    bool is_apart;
    int64_t gap;
    int64_t topic_gap;
};

struct choice {
    struct merit merit;
    struct partition_id partition;
    uint32_t target;
};

static struct seat *seat_of(struct seats *seats, uint32_t member)
{
    for (size_t i = 0; i < seats->count; i++) {
        if (seats->items[i].member->number == member)
            return &seats->items[i];
    }
    return NULL;
}

static void count_topic(struct seats *seats, const struct topic_entry *entry)
{
    for (size_t i = 0; i < seats->count; i++)
        seats->items[i].topic_count = 0;
    ARRAY_EACH (placement, &entry->placements) {
        struct seat *seat = seat_of(seats, placement_home(placement));
        if (seat)
            seat->topic_count++;
    }
}

static bool is_better(struct merit a, struct merit b)
{
    if (a.urgency != b.urgency)
        return a.urgency > b.urgency;
    if (a.is_apart != b.is_apart)
        return a.is_apart;
    return a.gap != b.gap ? a.gap > b.gap : a.topic_gap > b.topic_gap;
}

static enum urgency urgency_of(const struct catalogue *catalogue, const struct topic_entry *entry,
                               uint32_t index, const struct seat *from)
{
    if (from->member->is_draining)
        return URGENCY_DRAIN;
    if (entry->placements.items[index].is_pinned)
        return URGENCY_NONE;
    const struct placement *twin =
        entry->replica_of ? placement_of(catalogue, (struct partition_id){entry->replica_of, index})
                          : NULL;
    return twin && placement_home(twin) == from->member->number ? URGENCY_TWINS : URGENCY_BALANCE;
}

static void consider(const struct catalogue *catalogue, struct seats *seats,
                     const struct topic_entry *entry, uint32_t index, struct choice *best)
{
    const struct placement *placement = &entry->placements.items[index];
    const struct seat *from = placement->target ? NULL : seat_of(seats, placement->owner);
    enum urgency urgency = from ? urgency_of(catalogue, entry, index, from) : URGENCY_NONE;
    for (const struct seat *to = seats->items; urgency && to < seats->items + seats->count; to++) {
        struct merit merit = {urgency, true, from->count - to->count,
                              from->topic_count - to->topic_count};
        if (to == from || to->member->is_draining ||
            (urgency == URGENCY_BALANCE && merit.gap < 2) || !is_better(merit, best->merit))
            continue;
        merit.is_apart = !placement_meets_twin(catalogue, entry, index, to->member->number);
        if ((merit.is_apart || urgency == URGENCY_DRAIN) && is_better(merit, best->merit))
            *best = (struct choice){merit, {entry->config.id, index}, to->member->number};
    }
}

bool balance_next_move(const struct catalogue *catalogue,
                       bool (*can_reach)(void *context, uint32_t member), void *context,
                       struct partition_id *partition, uint32_t *target)
{
    struct seats seats = {0};
    MEMBERS_EACH (member, catalogue) {
        if (!member->is_dead && can_reach(context, member->number))
            seats.items[seats.count++].member = member;
    }
    ARRAY_EACH (entry, &catalogue->by_id.members) {
        count_topic(&seats, *entry);
        for (size_t i = 0; i < seats.count; i++)
            seats.items[i].count += seats.items[i].topic_count;
    }
    struct choice best = {0};
    ARRAY_EACH (member, &catalogue->by_id.members) {
        const struct topic_entry *entry = *member;
        count_topic(&seats, entry);
        for (uint32_t index = 0; index < entry->placements.count; index++)
            consider(catalogue, &seats, entry, index, &best);
    }
    *partition = best.partition;
    *target = best.target;
    return best.merit.urgency != URGENCY_NONE;
}
