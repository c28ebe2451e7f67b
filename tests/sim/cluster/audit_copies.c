/* audit_copies.c: compares the copies of each partition, as their own disks have them. */
#include "meta/placement.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/copy_walk.h"
#include "sim/cluster/shelves.h"
#include "sim/cluster/watch.h"

#define PATIENCE_MS 60000

struct transcript {
    struct copy_walk walk;
    struct buffer bytes;
};

static void put_record(struct copy_walk *walk, const struct record *record)
{
    struct buffer *bytes = &CONTAINER_OF(walk, struct transcript, walk)->bytes;
    const uint64_t place[] = {walk->offset, walk->time_ms};
    buffer_put(bytes, (struct slice){(const char *)place, sizeof place});
    record_put(bytes, record);
}

static void compare_copies(struct world *world, const struct catalogue *catalogue,
                           const struct topic_config *topic, uint32_t index)
{
    struct partition_id id = {topic->id, index};
    struct transcript first = {0};
    COPIES_EACH (copy, &placement_of(catalogue, id)->copies) {
        const struct site *site = world_member(world, catalogue, copy->member);
        struct transcript found = {.walk = {site, id, .visit = put_record}};
        bool is_whole = copy_walk_run(&found.walk);
        EXPECT(is_whole || site->has_rot, "the copy of %s/%u on %s lacks offset %" PRIu64,
               topic->name, index, site->name, found.walk.offset);
        if (is_whole && !first.walk.site) {
            first = found;
            continue;
        }
        EXPECT(!is_whole || slice_equal(buffer_slice(&first.bytes), buffer_slice(&found.bytes)),
               "the copies of %s/%u on %s and %s differ", topic->name, index, first.walk.site->name,
               site->name);
        watch_add(SIGHT_COMPARED_COPY, is_whole && found.bytes.size > 0);
        buffer_free(&found.bytes);
    }
    buffer_free(&first.bytes);
}

void audit_copies(struct world *world)
{
    const struct catalogue *catalogue = world_catalogue(world);
    ARRAY_EACH (member, &catalogue->by_id.members) {
        const struct topic_entry *entry = *member;
        /* Each copy compacts and trims in its own time. The shelves' audit judges those. */
        if (entry->config.settings[TOPIC_CLEANUP] || topic_ceiling_bytes(&entry->config) ||
            (world->shelves && entry->config.id == shelves_id(world, SHELF_BOUNDED).topic_id))
            continue;
        for (uint32_t i = 0; i < entry->placements.count; i++)
            compare_copies(world, catalogue, &entry->config, i);
    }
    /* At rest, every ack has reached every copy. */
    LEDGER_PARTITIONS_EACH (known, &world->ledger)
        known->firm_ms = world->now_ms;
}

/* NULL, or a topic of which that node has a damaged copy. */
static const char *find_rot(const struct site *site)
{
    const struct node *node = site->machine.node;
    ARRAY_EACH (member, &node->catalogue.by_id.members) {
        const struct topic_entry *entry = *member;
        for (struct partition_id id = {entry->config.id, 0}; id.index < entry->placements.count;
             id.index++) {
            if (placement_has(&entry->placements.items[id.index], node->broker.self) &&
                !copy_is_whole(site, id))
                return entry->config.name;
        }
    }
    return NULL;
}

void audit_await_scrubs(struct world *world)
{
    uint64_t end_ms = world->now_ms + PATIENCE_MS;
    SITES_EACH (site, world) {
        for (const char *topic; site->has_rot && (topic = find_rot(site)); world_run(world, 500))
            EXPECT(world->now_ms < end_ms, "the rot in %s on %s is not repaired", topic,
                   site->name);
        site->has_rot = false;
    }
}
