#include "meta/placement.h"

#include "meta/check.h"
#include "meta/members.h"

static struct placement *find(const struct catalogue *catalogue, struct partition_id id)
{
    const struct topic_entry *entry = catalogue_entry(catalogue, id.topic_id);
    return entry && id.index < entry->placements.count ? &entry->placements.items[id.index] : NULL;
}

const struct placement *placement_of(const struct catalogue *catalogue, struct partition_id id)
{
    return find(catalogue, id);
}

struct member_load placement_load(const struct catalogue *catalogue, uint32_t member)
{
    struct member_load load = {0};
    ARRAY_EACH (topic, &catalogue->by_id.members) {
        const struct topic_entry *entry = *topic;
        ARRAY_EACH (placement, &entry->placements) {
            load.owned += placement->owner == member;
            load.outbound += placement->owner == member && placement->target;
            load.inbound += placement->target == member;
        }
    }
    return load;
}

static bool is_at(const struct topic_entry *entry, uint32_t index, uint32_t member)
{
    const struct placement *placement =
        entry && index < entry->placements.count ? &entry->placements.items[index] : NULL;
    return placement && (placement->owner == member || placement->target == member);
}

bool placement_meets_twin(const struct catalogue *catalogue, const struct topic_entry *entry,
                          uint32_t index, uint32_t member)
{
    if (entry->replica_of)
        return is_at(catalogue_entry(catalogue, entry->replica_of), index, member);
    ARRAY_EACH (link, &entry->outgoing) {
        const struct topic_entry *child =
            link_is_route(*link) ? NULL : catalogue_child_of(catalogue, *link);
        if (child && child->replica_of && is_at(child, index, member))
            return true;
    }
    return false;
}

bool placement_check_receivers(const struct catalogue *catalogue, struct meta_refusal *refusal)
{
    MEMBERS_EACH (member, catalogue) {
        if (member_can_receive(member))
            return true;
    }
    return catalogue->members.count == 0 ||
           meta_refuse(refusal, META_NO_RECEIVER, "add a node, or cancel a decommission",
                       "no node can take partitions: every live one is being decommissioned");
}

void placement_grow(const struct catalogue *catalogue, struct topic_entry *entry)
{
    uint32_t receivers[MEMBERS_MAX] = {FOUNDER};
    size_t count = 0;
    MEMBERS_EACH (member, catalogue) {
        if (member_can_receive(member))
            receivers[count++] = member->number;
    }
    count = MAX(count, 1);
    while (entry->placements.count < entry->config.settings[TOPIC_PARTITIONS]) {
        uint32_t index = (uint32_t)entry->placements.count;
        size_t turn = index;
        while (turn < index + count &&
               placement_meets_twin(catalogue, entry, index, receivers[turn % count]))
            turn++;
        *ARRAY_PUSH(&entry->placements) = (struct placement){.owner = receivers[turn % count]};
    }
}

static bool check_start(const struct catalogue *catalogue, const struct placement *placement,
                        const struct placement *wanted, struct meta_refusal *refusal)
{
    const struct member *owner = members_get(catalogue, placement->owner);
    const struct member *target = members_get(catalogue, wanted->target);
    if (!target)
        return meta_refuse(refusal, META_ABSENT, "it has left meanwhile", "member not found");
    if (placement->target)
        return meta_refuse(refusal, META_CONFLICT, "wait for that move, or abort it",
                           "partition is already moving");
    if (placement->owner == wanted->target)
        return meta_refuse(refusal, META_CONFLICT, "", "partition is already on that node");
    if (!member_can_receive(target))
        return meta_refuse(refusal, META_CONFLICT, "choose another node", "target is %s",
                           target->is_dead ? "dead" : "draining");
    if (!owner || owner->is_dead)
        return meta_refuse(refusal, META_CONFLICT, "its only copy is there", "owner is dead");
    return catalogue->moves.count < MOVES_MAX ||
           meta_refuse(refusal, META_LIMIT, "try again when one has ended",
                       "too many moves: %d may run at once", MOVES_MAX);
}

bool placement_check(const struct catalogue *catalogue, const struct meta_command *command,
                     struct meta_refusal *refusal)
{
    const struct move_command *move = &command->move;
    const struct placement *placement = find(catalogue, move->partition);
    if (!placement)
        return check_no_topic(refusal);
    if (command->kind == META_PLACE)
        return true;
    if (command->kind == META_START_MOVE)
        return check_start(catalogue, placement, &move->placement, refusal);
    const struct member *owner = members_get(catalogue, placement->owner);
    if (command->kind == META_FORCE_MOVE && owner && !owner->is_dead)
        return meta_refuse(refusal, META_CONFLICT, "", "owner is alive");
    return (placement->target && placement->move_id == move->placement.move_id &&
            (command->kind == META_ABORT_MOVE || placement->attempt == move->placement.attempt)) ||
           meta_refuse(refusal, META_CONFLICT, "GET /v1/cluster/moves lists those that run",
                       "move has already finished");
}

static void end_move(struct catalogue *catalogue, struct placement *placement, uint32_t owner)
{
    for (size_t i = catalogue->moves.count; i-- > 0;) {
        if (find(catalogue, catalogue->moves.items[i]) == placement)
            ARRAY_REMOVE(&catalogue->moves, i, 1);
    }
    *placement = (struct placement){
        .owner = owner,
        .lineage = placement->lineage,
        .lineage_start = placement->lineage_start,
        .is_pinned = placement->is_pinned && owner == placement->target,
    };
}

static void restore(struct catalogue *catalogue, struct topic_entry *entry,
                    const struct move_command *move)
{
    struct slice rest = move->placements;
    placement_forget(catalogue, entry->config.id);
    entry->replica_of = entry->parent && move->is_replica ? entry->parent->source_id : 0;
    for (uint32_t i = 0; i < entry->placements.count; i++) {
        struct placement placement;
        if (move_command_take_placement(&rest, &placement))
            entry->placements.items[i] = placement;
        if (entry->placements.items[i].target)
            *ARRAY_PUSH(&catalogue->moves) = (struct partition_id){entry->config.id, i};
    }
}

void placement_apply(struct catalogue *catalogue, const struct meta_command *command)
{
    const struct move_command *move = &command->move;
    struct topic_entry *entry = catalogue_entry(catalogue, move->partition.topic_id);
    struct placement *placement = find(catalogue, move->partition);
    if (command->kind == META_PLACE) {
        restore(catalogue, entry, move);
    } else if (command->kind == META_START_MOVE) {
        placement->target = move->placement.target;
        placement->move_id = move->placement.move_id;
        placement->move_started_ms = move->placement.move_started_ms;
        placement->is_pinned = move->placement.is_pinned;
        *ARRAY_PUSH(&catalogue->moves) = move->partition;
    } else {
        end_move(catalogue, placement,
                 command->kind == META_ABORT_MOVE ? placement->owner : placement->target);
    }
    if (command->kind == META_FORCE_MOVE) {
        placement->lineage++;
        placement->lineage_start = move->placement.lineage_start;
    }
    catalogue_notify(catalogue, entry);
}

void placement_forget(struct catalogue *catalogue, uint64_t topic_id)
{
    for (size_t i = catalogue->moves.count; i-- > 0;) {
        if (catalogue->moves.items[i].topic_id == topic_id)
            ARRAY_REMOVE(&catalogue->moves, i, 1);
    }
}

static void note_loss(struct catalogue *catalogue, struct topic_entry *entry, uint32_t replaced,
                      uint32_t member)
{
    bool has_changed = false;
    ARRAY_EACH (placement, &entry->placements) {
        has_changed |= placement->owner == replaced || placement->target == replaced;
        if (placement->target == replaced)
            end_move(catalogue, placement, placement->owner);
        if (placement->owner != replaced)
            continue;
        end_move(catalogue, placement, member);
        placement->lineage++;
        placement->lineage_start = 0;
    }
    if (has_changed)
        catalogue_notify(catalogue, entry);
}

void placement_note_start(struct catalogue *catalogue, uint32_t member, uint32_t replaced)
{
    ARRAY_EACH (id, &catalogue->moves) {
        struct placement *placement = find(catalogue, *id);
        if (placement->owner == member || placement->target == member) {
            placement->attempt++;
            catalogue_notify(catalogue, catalogue_entry(catalogue, id->topic_id));
        }
    }
    if (replaced) {
        ARRAY_EACH (entry, &catalogue->by_id.members)
            note_loss(catalogue, *entry, replaced, member);
    }
}
