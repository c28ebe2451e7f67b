#include "meta/replicas.h"

#include <inttypes.h>

#include "meta/leadership.h"
#include "meta/members.h"
#include "meta/placement.h"

/* The members that can take a copy, and how many of one topic's each has. */
struct hosts {
    const struct member *members[MEMBERS_MAX];
    uint32_t counts[MEMBERS_MAX];
    size_t count;
};

uint32_t replicas_in_rack(const struct catalogue *catalogue, const struct copies *copies,
                          const struct member *member, uint32_t ignored)
{
    uint32_t count = 0;
    if (!member || member->rack.size == 0)
        return 0;
    COPIES_EACH (copy, copies) {
        const struct member *other = members_get(catalogue, copy->member);
        count += other && copy->member != ignored && slice_equal(other->rack, member->rack);
    }
    return count;
}

uint32_t replicas_most(const struct catalogue *catalogue)
{
    uint32_t most = 1;
    ARRAY_EACH (topic, &catalogue->by_id.members)
        most = MAX(most, topic_replicas(*topic));
    return most;
}

static struct hosts hosts_of(const struct catalogue *catalogue)
{
    struct hosts hosts = {0};
    MEMBERS_EACH (member, catalogue) {
        if (member_can_receive(member))
            hosts.members[hosts.count++] = member;
    }
    return hosts;
}

static bool check_leaders(const struct topic_entry *entry, struct meta_refusal *refusal)
{
    ARRAY_EACH (placement, &entry->placements) {
        if (placement->copies.is_leaderless)
            return meta_refuse(refusal, META_CONFLICT, "bring a copy's node back, or promote one",
                               "replicas cannot change while partition %td has no leader",
                               placement - entry->placements.items);
    }
    return true;
}

bool replicas_check(const struct catalogue *catalogue, const struct topic_entry *entry,
                    const struct topic_config *topic, struct meta_refusal *refusal)
{
    uint32_t replicas = topic_replicas(topic);
    uint32_t before = entry ? topic_replicas(&entry->config) : 1;
    if (topic->settings[TOPIC_MIN_IN_SYNC] > replicas)
        return meta_refuse(refusal, META_INVALID, "lower it, or set it to 0 for a majority",
                           "invalid argument: min_in_sync is %" PRIu64
                           ", which is above replicas, %" PRIu32,
                           topic->settings[TOPIC_MIN_IN_SYNC], replicas);

    /* A snapshot has its topics before its members. */
    size_t live = catalogue->members.count ? hosts_of(catalogue).count : replicas;
    bool needs_hosts = replicas > before || (replicas > 1 && topic->settings[TOPIC_PARTITIONS] >
                                                                 entry->placements.count);
    if (needs_hosts && replicas > live)
        return meta_refuse(refusal, META_CONFLICT, "each copy needs a node of its own",
                           "not enough nodes: replicas is %" PRIu32 ", and %zu can take a copy",
                           replicas, live);
    return !entry || replicas == before || check_leaders(entry, refusal);
}

void replicas_add(struct copies *copies, uint32_t member, enum standing standing)
{
    /* Above that of any copy which the member had before: each start has raised the version too. */
    copies->items[copies->count++] =
        (struct copy){member, .starts = (uint16_t)copies->version, .standing = (uint8_t)standing};
}

static void remove_copy(struct copies *copies, uint32_t member)
{
    uint32_t kept = 0;
    COPIES_EACH (copy, copies) {
        if (copy->member != member)
            copies->items[kept++] = *copy;
    }
    copies->count = kept;
}

void replicas_shed(struct placement *placement, const struct topic_config *topic, uint32_t member)
{
    struct copies *copies = &placement->copies;
    uint32_t floor =
        MAX(copies_floor(copies, topic, ACKS_ALL), copies_floor(copies, topic, ACKS_MAJORITY));
    const struct copy *spare = copies_find(copies, member);
    bool is_needed = spare && spare->standing >= STANDING_ELIGIBLE &&
                     copies_count(copies, STANDING_ELIGIBLE) <= floor;
    COPIES_EACH (copy, copies) {
        if (is_needed && copy->standing < STANDING_ELIGIBLE && copy->member != placement->owner)
            member = copy->member;
    }
    remove_copy(copies, member);
}

static size_t host_index(const struct hosts *hosts, uint32_t member)
{
    size_t index = 0;
    while (index < hosts->count && hosts->members[index]->number != member)
        index++;
    return index;
}

/* In the emptiest rack, on the member with the least of the topic, next after the leader. */
static bool add_best(const struct catalogue *catalogue, struct hosts *hosts,
                     struct placement *placement, enum standing standing)
{
    size_t leader = host_index(hosts, placement->owner);
    size_t best = 0;
    uint64_t best_cost = UINT64_MAX;
    for (size_t step = 1; step <= hosts->count; step++) {
        size_t index = (leader + step) % hosts->count;
        const struct member *member = hosts->members[index];
        uint64_t cost = (uint64_t)replicas_in_rack(catalogue, &placement->copies, member, 0) << 32 |
                        hosts->counts[index];
        if (cost < best_cost && !copies_find(&placement->copies, member->number)) {
            best = index;
            best_cost = cost;
        }
    }
    if (best_cost == UINT64_MAX)
        return false;
    hosts->counts[best]++;
    replicas_add(&placement->copies, hosts->members[best]->number, standing);
    return true;
}

/* The least caught up, and among equals one that shares a rack. */
static void remove_worst(const struct catalogue *catalogue, struct placement *placement)
{
    struct copies *copies = &placement->copies;
    uint32_t worst = 0;
    uint32_t worst_cost = 0;
    COPIES_EACH (copy, copies) {
        uint32_t doubt = 2 * (STANDING_COUNT - copy->standing) + copy->is_suspect;
        uint32_t cost =
            doubt * COPIES_MAX +
            replicas_in_rack(catalogue, copies, members_get(catalogue, copy->member), copy->member);
        if (copy->member != placement->owner && cost >= worst_cost) {
            worst = copy->member;
            worst_cost = cost;
        }
    }
    remove_copy(copies, worst);
}

static void fit(struct catalogue *catalogue, struct hosts *hosts, struct placement *placement,
                const struct topic_config *topic, bool is_empty)
{
    uint32_t replicas = topic_replicas(topic);
    struct copies *copies = &placement->copies;
    if (placement->target)
        placement_abort_move(catalogue, topic, placement);
    if (copies->count == 0 || replicas == 1) {
        /* From here on the leader's unsynced records do, or no longer, leave its node. */
        *copies = (struct copies){.epoch = copies->epoch + 1,
                                  .version = copies->version,
                                  .may_have_rival = replicas == 1};
        if (replicas == 1)
            return;
        replicas_add(copies, placement->owner, STANDING_IN_SYNC);
    }
    while (copies->count > replicas)
        remove_worst(catalogue, placement);
    while (copies->count < replicas &&
           add_best(catalogue, hosts, placement, is_empty ? STANDING_IN_SYNC : STANDING_NEW))
        continue;
}

void replicas_fit(struct catalogue *catalogue, struct topic_entry *entry, size_t first_new)
{
    uint32_t replicas = topic_replicas(&entry->config);
    struct hosts hosts = hosts_of(catalogue);
    ARRAY_EACH (placement, &entry->placements) {
        for (size_t i = 0; i < hosts.count; i++)
            hosts.counts[i] += placement_has(placement, hosts.members[i]->number);
    }
    for (size_t i = 0; i < entry->placements.count; i++) {
        struct placement *placement = &entry->placements.items[i];
        const struct copies *copies = &placement->copies;
        if (MAX(copies->count, 1) - (copies->leaver != 0) != replicas)
            fit(catalogue, &hosts, placement, &entry->config, i >= first_new);
        if (copies->count)
            leadership_settle(catalogue, entry, placement);
    }
}
