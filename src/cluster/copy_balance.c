#include "cluster/copy_balance.h"

#include "meta/members.h"
#include "meta/replicas.h"

static struct copy_seat *seat_of(struct copy_balance *balance, uint32_t member)
{
    for (size_t i = 0; i < balance->seat_count; i++) {
        if (balance->seats[i].number == member)
            return &balance->seats[i];
    }
    return NULL;
}

void copy_balance_count(struct copy_balance *balance, const struct catalogue *catalogue,
                        enum attendance (*attendance_of)(void *context,
                                                         const struct member *member),
                        void *context)
{
    balance->seat_count = 0;
    MEMBERS_EACH (member, catalogue)
        balance->seats[balance->seat_count++] =
            (struct copy_seat){member, member->number, attendance_of(context, member), 0};
    ARRAY_EACH (topic, &catalogue->by_id.members) {
        const struct topic_entry *entry = *topic;
        ARRAY_EACH (placement, &entry->placements) {
            COPIES_EACH (copy, &placement->copies) {
                struct copy_seat *seat = seat_of(balance, copy->member);
                if (seat && copy->member != placement->copies.leaver)
                    seat->count++;
            }
        }
    }
}

static bool must_empty(const struct copy_seat *seat)
{
    return seat->member && (seat->attendance == ATTENDANCE_GONE || seat->member->is_draining);
}

/* In the emptiest rack, and there on the emptiest member. */
static struct copy_seat *best_target(struct copy_balance *balance,
                                     const struct catalogue *catalogue, const struct copies *copies,
                                     uint32_t leaver, uint32_t *rack_mates)
{
    struct copy_seat *best = NULL;
    for (struct copy_seat *seat = balance->seats; seat < balance->seats + balance->seat_count;
         seat++) {
        if (seat->attendance != ATTENDANCE_HERE || !member_can_receive(seat->member) ||
            copies_find(copies, seat->number))
            continue;
        uint32_t mates = replicas_in_rack(catalogue, copies, seat->member, leaver);
        if (!best || mates < *rack_mates || (mates == *rack_mates && seat->count < best->count)) {
            best = seat;
            *rack_mates = mates;
        }
    }
    return best;
}

static bool is_whole(const struct copies *copies)
{
    COPIES_EACH (copy, copies) {
        if (!copy_is_caught_up(copy))
            return false;
    }
    return true;
}

static bool consider(struct copy_balance *balance, const struct catalogue *catalogue,
                     const struct placement *placement, bool is_urgent, struct move_command *move)
{
    const struct copies *copies = &placement->copies;
    const struct copy_seat *leader = seat_of(balance, placement->owner);
    if (placement->target || copies->is_leaderless || !leader ||
        leader->attendance != ATTENDANCE_HERE || (!is_urgent && !is_whole(copies)))
        return false;
    COPIES_EACH (copy, copies) {
        struct copy_seat *from = seat_of(balance, copy->member);
        uint32_t mates = 0;
        if (!from || is_urgent != must_empty(from) || (!is_urgent && placement->is_pinned))
            continue;
        struct copy_seat *to = best_target(balance, catalogue, copies, from->number, &mates);
        uint32_t mates_now = replicas_in_rack(catalogue, copies, from->member, from->number);
        if (!to || !(is_urgent || mates < mates_now ||
                     (mates == mates_now && from->count - to->count >= 2)))
            continue;
        from->count--;
        to->count++;
        move->placement.target = to->number;
        move->placement.copies.leaver = from->number;
        return true;
    }
    return false;
}

/* Each search starts at the next topic, which spreads the moves and keeps most searches short. */
static bool search(struct copy_balance *balance, const struct catalogue *catalogue, bool is_urgent,
                   struct move_command *move)
{
    size_t count = catalogue->by_id.members.count;
    for (size_t seen = 0; seen < count; seen++) {
        const struct topic_entry *entry =
            catalogue->by_id.members.items[balance->next_topic++ % count];
        for (uint32_t i = 0; topic_replicas(&entry->config) > 1 && i < entry->placements.count;
             i++) {
            move->partition = (struct partition_id){entry->config.id, i};
            if (consider(balance, catalogue, &entry->placements.items[i], is_urgent, move))
                return true;
        }
    }
    return false;
}

bool copy_balance_next_move(struct copy_balance *balance, const struct catalogue *catalogue,
                            struct move_command *move)
{
    bool has_urgent = false;
    for (struct copy_seat *seat = balance->seats; seat < balance->seats + balance->seat_count;
         seat++) {
        seat->member = members_get(catalogue, seat->number);
        has_urgent |= must_empty(seat) && seat->count > 0;
    }
    return (has_urgent && search(balance, catalogue, true, move)) ||
           search(balance, catalogue, false, move);
}
