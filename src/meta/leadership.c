#include "meta/leadership.h"

#include "meta/placement.h"
#include "meta/replicas.h"

static struct copy *copy_of(struct placement *placement, uint32_t member)
{
    return (struct copy *)copies_find(&placement->copies, member);
}

static void begin_epoch(struct copies *copies, bool is_leaderless)
{
    copies->epoch++;
    copies->is_leaderless = is_leaderless;
    copies->is_stranded = copies->was_yielded = false;
    copies->heir = copies->fullest = 0;
    copies->fullest_tip = (struct tip){0};
    copies->fullest_revision = (struct revision){0};
    COPIES_EACH (copy, copies)
        copy->has_reported = false;
}

static void enter_sync(struct copy *copy)
{
    copy->standing = STANDING_IN_SYNC;
    copy->is_suspect = copy->is_outdated = false;
}

static void crown(struct placement *placement, uint32_t member)
{
    begin_epoch(&placement->copies, false);
    placement->is_pinned &= placement->target != 0;
    placement->owner = member;
    enter_sync(copy_of(placement, member));
}

static void leave_sync(struct copy *copy)
{
    copy->standing = MIN(copy->standing, STANDING_ELIGIBLE);
}

static void distrust(struct copy *copy)
{
    copy->standing = MIN(copy->standing, STANDING_BEHIND);
}

static void take_report(struct placement *placement, const struct copy_change *change)
{
    for (uint32_t i = 0; i < placement->copies.count; i++) {
        struct copy *copy = &placement->copies.items[i];
        if (copy->member == placement->owner)
            continue;
        if (change->caught_up & 1U << i)
            enter_sync(copy);
        if (change->lagging & 1U << i)
            leave_sync(copy);
        if (change->lacking & 1U << i)
            distrust(copy);
        copy->is_outdated |= change->outdated & 1U << i && copy->standing < STANDING_IN_SYNC;
    }
    placement->copies.is_stranded = change->is_stranded;
}

static bool elect(struct placement *placement, uint32_t member)
{
    if (!member) {
        begin_epoch(&placement->copies, true);
        return true;
    }
    if (!copies_may_lead(&placement->copies, member))
        return false;
    /* One that is out of reach would hold up the first commit. */
    if (!placement->copies.is_leaderless)
        leave_sync(copy_of(placement, placement->owner));
    crown(placement, member);
    return true;
}

/* Records come first, and then what became of them. */
static int compare_with_fullest(const struct copy_change *change, const struct copies *copies)
{
    const int orders[] = {
        COMPARE(change->tip.epoch, copies->fullest_tip.epoch),
        COMPARE(change->tip.offset, copies->fullest_tip.offset),
        COMPARE(change->revision.epoch, copies->fullest_revision.epoch),
        COMPARE(change->revision.number, copies->fullest_revision.number),
    };
    size_t i = 0;
    while (i + 1 < COUNT_OF(orders) && orders[i] == 0)
        i++;
    return orders[i];
}

/* Between equals. A follower gets all of a revision at once, and the leader's own disk may not. */
static bool has_later_acks(const struct placement *placement, const struct copy *copy,
                           const struct copy *rival)
{
    if (copy->standing != rival->standing)
        return copy->standing > rival->standing;
    return copy->is_outdated != rival->is_outdated ? rival->is_outdated
                                                   : rival->member == placement->owner;
}

static bool take_tip(struct placement *placement, const struct copy_change *change)
{
    struct copies *copies = &placement->copies;
    struct copy *copy = copy_of(placement, change->member);
    if (!copy || copy->has_reported || !copies->is_leaderless || change->basis != copies->epoch)
        return false;
    copy->has_reported = true;
    if (change->lacking) {
        distrust(copy);
        return true;
    }
    int order = compare_with_fullest(change, copies);
    const struct copy *rival = copy_of(placement, copies->fullest);
    if (!rival || order > 0 || (order == 0 && has_later_acks(placement, copy, rival))) {
        copies->fullest = copy->member;
        copies->fullest_tip = change->tip;
        copies->fullest_revision = change->revision;
    }
    return true;
}

static bool end_rivalry(struct placement *placement, const struct copy_change *change)
{
    struct copies *copies = &placement->copies;
    if (!copies->may_have_rival || change->basis != copies->epoch ||
        change->member != placement->owner)
        return false;
    copies->may_have_rival = false;
    return true;
}

static bool take_change(struct placement *placement, const struct copy_change *change)
{
    struct copies *copies = &placement->copies;
    if (change->kind == COPY_UNRIVALLED)
        return end_rivalry(placement, change);
    if (copies->count == 0)
        return false;
    if (change->kind == COPY_TIP)
        return take_tip(placement, change);
    if (change->basis != copies->version)
        return false;
    if (change->kind == COPY_ELECT)
        return elect(placement, change->member);
    if (copies->is_leaderless)
        return false;

    bool is_fit = copy_is_caught_up(copy_of(placement, change->member));
    if (change->kind == COPY_REPORT) {
        take_report(placement, change);
    } else if (change->kind == COPY_NAME_HEIR && is_fit) {
        copies->heir = change->member;
    } else if (change->kind == COPY_YIELD && is_fit) {
        crown(placement, change->member);
        copies->was_yielded = true;
    }
    return true;
}

static void advance_move(struct catalogue *catalogue, const struct topic_config *topic,
                         struct placement *placement)
{
    struct copies *copies = &placement->copies;
    if (copies->is_leaderless || !copy_is_caught_up(copy_of(placement, placement->target)))
        return;
    /* A move by hand names the leader, even if another has been elected since it began. */
    if (placement->owner != placement->target &&
        (placement->is_pinned || !copies->leaver || copies->leaver == placement->owner)) {
        copies->heir = placement->target;
        return;
    }
    replicas_shed(placement, topic, copies->leaver);
    placement_end_move(catalogue, placement, placement->owner);
}

void leadership_settle(struct catalogue *catalogue, const struct topic_entry *entry,
                       struct placement *placement)
{
    struct copies *copies = &placement->copies;
    copies->version++;
    if (copies->heir == placement->owner || !copy_is_caught_up(copy_of(placement, copies->heir)))
        copies->heir = 0;
    if (placement->target)
        advance_move(catalogue, &entry->config, placement);
    if (copies->is_leaderless ||
        copies_count(copies, STANDING_IN_SYNC) < copies_commit_floor(copies, &entry->config))
        return;
    COPIES_EACH (copy, copies) {
        if (copy->standing == STANDING_ELIGIBLE)
            distrust(copy);
    }
}

void leadership_apply(struct catalogue *catalogue, struct slice changes)
{
    struct sorted_set changed = {.compare = catalogue->by_id.compare};
    struct copy_change change;
    while (move_command_take_change(&changes, &change)) {
        struct placement *placement = (struct placement *)placement_of(catalogue, change.partition);
        if (!placement || !take_change(placement, &change))
            continue;
        struct topic_entry *entry = catalogue_entry(catalogue, change.partition.topic_id);
        if (placement->copies.count)
            leadership_settle(catalogue, entry, placement);
        sorted_set_put(&changed, &entry->config.id, entry);
    }
    /* Observers walk the whole topic, so each is told once. */
    ARRAY_EACH (entry, &changed.members)
        catalogue_notify(catalogue, *entry);
    sorted_set_free(&changed);
}

bool leadership_check_promotion(const struct placement *placement, uint32_t member,
                                struct meta_refusal *refusal)
{
    if (!copies_find(&placement->copies, member))
        return meta_refuse(refusal, META_CONFLICT, "GET the topic to see its partitions' replicas",
                           placement->copies.count ? "that node has no copy of the partition"
                                                   : "topic is not replicated");
    return placement->copies.is_leaderless ||
           meta_refuse(refusal, META_CONFLICT, "POST /v1/cluster/moves changes it without loss",
                       "partition has a leader");
}

void leadership_promote(struct placement *placement, uint32_t member)
{
    COPIES_EACH (copy, &placement->copies)
        distrust(copy);
    crown(placement, member);
    placement->lineage++;
    placement->lineage_start = 0;
}

bool leadership_note_start(struct placement *placement, uint32_t member, uint32_t replaced)
{
    struct copies *copies = &placement->copies;
    struct copy *copy = copy_of(placement, replaced ? replaced : member);
    if (!copy)
        return false;
    if (copies->is_leaderless || placement->owner == copy->member)
        begin_epoch(copies, true);
    copy->starts++;
    copy->is_suspect = true;
    if (!replaced)
        return true;

    distrust(copy);
    uint32_t *names[] = {&copy->member, &placement->owner, &placement->target, &copies->leaver};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (*names[i] == replaced)
            *names[i] = member;
    }
    return true;
}
