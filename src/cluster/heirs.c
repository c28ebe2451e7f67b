#include "cluster/heirs.h"

#include "meta/members.h"

struct court {
    const struct catalogue *catalogue;
    struct heir_seat {
        uint32_t member;
        bool is_draining;
        int64_t count;
        int64_t topic_count;
    } seats[MEMBERS_MAX];
    size_t seat_count;
    struct buffer *changes;
    size_t named_count;
};

static struct heir_seat *seat_of(struct court *court, uint32_t member)
{
    for (size_t i = 0; i < court->seat_count; i++) {
        if (court->seats[i].member == member)
            return &court->seats[i];
    }
    return NULL;
}

static void count_topic(struct court *court, const struct topic_entry *entry)
{
    for (size_t i = 0; i < court->seat_count; i++)
        court->seats[i].topic_count = 0;
    ARRAY_EACH (placement, &entry->placements) {
        const struct copies *copies = &placement->copies;
        struct heir_seat *seat = seat_of(court, copies->heir ? copies->heir : placement->owner);
        if (seat && !copies->is_leaderless)
            seat->topic_count++;
    }
}

static bool is_emptier(const struct heir_seat *a, const struct heir_seat *b)
{
    return a->count != b->count ? a->count < b->count : a->topic_count < b->topic_count;
}

static bool may_inherit(const struct heir_seat *to, const struct heir_seat *from, int64_t topic_gap)
{
    bool evens_out =
        from->count - to->count >= 2 && from->topic_count - to->topic_count >= topic_gap;
    return to != from && !to->is_draining && (from->is_draining || evens_out);
}

static void consider(struct court *court, struct partition_id id, const struct placement *placement,
                     int64_t topic_gap)
{
    const struct copies *copies = &placement->copies;
    struct heir_seat *from = seat_of(court, placement->owner);
    struct heir_seat *to = NULL;
    if (!from || copies->is_leaderless || copies->heir ||
        (!from->is_draining && (placement->is_pinned || placement->target)))
        return;
    COPIES_EACH (copy, copies) {
        struct heir_seat *seat = copy_is_caught_up(copy) ? seat_of(court, copy->member) : NULL;
        if (seat && may_inherit(seat, from, topic_gap) && (!to || is_emptier(seat, to)))
            to = seat;
    }
    if (!to)
        return;
    from->count--;
    from->topic_count--;
    to->count++;
    to->topic_count++;
    court->named_count++;
    move_command_put_change(
        court->changes,
        (struct copy_change){COPY_NAME_HEIR, id, copies->version, .member = to->member});
}

static void walk(struct court *court, int64_t topic_gap)
{
    ARRAY_EACH (topic, &court->catalogue->by_id.members) {
        const struct topic_entry *entry = *topic;
        if (topic_replicas(&entry->config) == 1)
            continue;
        count_topic(court, entry);
        for (uint32_t i = 0; i < entry->placements.count && court->named_count < COPY_CHANGES_MAX;
             i++)
            consider(court, (struct partition_id){entry->config.id, i}, &entry->placements.items[i],
                     topic_gap);
    }
}

void heirs_name(const struct catalogue *catalogue, const uint32_t *present, size_t present_count,
                struct buffer *changes)
{
    struct court court = {catalogue, .changes = changes};
    for (size_t i = 0; i < present_count; i++)
        court.seats[court.seat_count++] = (struct heir_seat){
            present[i], .is_draining = !member_can_receive(members_get(catalogue, present[i]))};
    ARRAY_EACH (topic, &catalogue->by_id.members) {
        if (topic_replicas(*topic) == 1)
            continue;
        count_topic(&court, *topic);
        for (size_t i = 0; i < court.seat_count; i++)
            court.seats[i].count += court.seats[i].topic_count;
    }
    /* Changes that also spread their own topic come first. */
    for (int64_t topic_gap = 2; topic_gap > 0 && court.named_count == 0; topic_gap--)
        walk(&court, topic_gap);
}
