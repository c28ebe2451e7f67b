#include "sim/cluster/shelves.h"

#include <stdio.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "meta/placement.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/operator.h"

#define PATIENCE_MS 60000

static void draw_topic(struct world *world, enum shelf_kind kind, struct topic_config *config)
{
    static const char *const names[SHELF_KINDS] = {"plain", "compacted", "offloaded", "bounded"};
    uint64_t *settings = config->settings;
    config->id = prng_next(&world->prng) | 1;
    (void)snprintf(config->name, sizeof config->name, "%s", names[kind]);
    settings[TOPIC_PARTITIONS] = 1;
    settings[TOPIC_VISIBILITY_MS] = 500;
    settings[TOPIC_MAX_IN_FLIGHT] = 200;
    operator_draw_copies(world_pick(world, site_is_serving), NULL, config);
    operator_draw_storage(world, NULL, config);
    if (kind == SHELF_COMPACTED) {
        settings[TOPIC_OFFLOAD] = 0;
        settings[TOPIC_CLEANUP] = CLEANUP_COMPACT;
        settings[TOPIC_RETENTION_MS] = 2000 * world_draw(world, 2); /* The tombstones' life. */
    }
    if (kind >= SHELF_OFFLOADED)
        settings[TOPIC_OFFLOAD] = OFFLOAD_ON + 4 * KIB * world_draw(world, 3);
    if (kind != SHELF_BOUNDED)
        return;
    if (world_uses(world, FEATURE_AGE)) {
        settings[TOPIC_RETENTION_MS] = 4000 << world_draw(world, 4);
        return;
    }
    settings[TOPIC_RETENTION_BYTES] =
        SHELF_CEILING_BYTES >> (world->recipe.features ? world_draw(world, 3) : 0);
    if (world_uses(world, FEATURE_PATIENT_TRIMS)) {
        settings[TOPIC_WHEN_FULL] = WHEN_FULL_REFUSE;
        settings[TOPIC_CLEANUP] = world_one_in(world, 2) ? CLEANUP_ACKED : 0;
    }
}

static void make_topic(struct world *world, enum shelf_kind kind)
{
    struct topic_config *config = &world->shelves->items[kind].config;
    draw_topic(world, kind, config);
    for (uint64_t end_ms = world->now_ms + PATIENCE_MS; !shelves_owner(world, kind);
         world_run(world, 100)) {
        EXPECT(world->now_ms < end_ms, "%s cannot be made", config->name);
        operator_propose(
            world_pick(world, site_is_serving),
            &(struct meta_command){META_CREATE_TOPIC, *config, .mask = META_ALL_SETTINGS});
    }
}

void shelves_add(struct world *world)
{
    world->shelves = NEW(struct shelves);
    for (enum shelf_kind kind = 0; kind < SHELF_KINDS; kind++)
        make_topic(world, kind);
}

struct world *shelves_world(uint64_t seed, struct recipe recipe)
{
    recipe.rewrites = true;
    bool is_alone = recipe.founder_count == 1 && !recipe.most_copies;
    struct world *world = (is_alone ? world_new : world_formed)(seed, recipe);
    world_run(world, 200);
    world_instant(world); /* From now on, no node founds a cluster. */
    shelves_add(world);
    world->pace_ms = 20;
    return world;
}

void shelves_free(struct shelves *shelves)
{
    if (!shelves)
        return;
    for (enum shelf_kind kind = 0; kind < SHELF_KINDS; kind++)
        ARRAY_FREE(&shelves->items[kind].handles);
    ARRAY_FREE(&shelves->wares);
    free(shelves);
}

struct partition_id shelves_id(const struct world *world, enum shelf_kind kind)
{
    return (struct partition_id){world->shelves->items[kind].config.id, 0};
}

struct site *shelves_owner(struct world *world, enum shelf_kind kind)
{
    const struct catalogue *catalogue = world_catalogue(world);
    const struct placement *placement =
        catalogue ? placement_of(catalogue, shelves_id(world, kind)) : NULL;
    return placement ? world_member(world, catalogue, placement->owner) : NULL;
}

struct shelf_key shelves_key(unsigned key)
{
    struct shelf_key name;
    (void)snprintf(name.text, sizeof name.text, "k%u", key);
    return name;
}

/* The index is in the subject, since a tombstone has no payload. */
struct record shelves_record(const struct shelves *shelves, size_t index, struct buffer *bytes)
{
    const struct ware *ware = &shelves->wares.items[index];
    struct prng prng = {index};
    bytes->size = 0;
    put_u64(buffer_extend(bytes, sizeof(uint64_t)), index);
    buffer_put_text(bytes, shelves_key(ware->key).text);
    size_t key_end = bytes->size;
    /* Few letters, so that it can be compressed. */
    for (uint32_t i = 0; i < ware->size; i++)
        buffer_put_char(bytes, "leat"[prng_below(&prng, 4)]);
    struct slice all = buffer_slice(bytes);
    return (struct record){
        slice_after(all, key_end), slice_after(slice_prefix(all, key_end), sizeof(uint64_t)),
        .subject = slice_prefix(all, sizeof(uint64_t)), .is_tombstone = ware->is_tombstone};
}

struct ware *shelves_recognize(struct shelves *shelves, enum shelf_kind kind, uint64_t offset,
                               const struct record *record)
{
    struct shelf *shelf = &shelves->items[kind];
    uint64_t index =
        record->subject.size == sizeof(uint64_t) ? get_u64(record->subject.data) : NEVER;
    EXPECT(index < shelves->wares.count, "%s has a message at %" PRIu64 " that was never sent",
           shelf->config.name, offset);
    struct ware *ware = &shelves->wares.items[index];
    struct buffer bytes = {0};
    struct record sent = shelves_record(shelves, index, &bytes);
    EXPECT(
        ware->shelf == kind && !ware->is_refused && slice_equal(record->key, sent.key) &&
            (record->is_sealed ? ware->key_id != 0 : slice_equal(record->payload, sent.payload)) &&
            record->is_tombstone == sent.is_tombstone,
        "%s has a wrong message at %" PRIu64, shelf->config.name, offset);
    buffer_free(&bytes);
    EXPECT(ware->is_placed ? offset == ware->offset : offset >= ware->offset,
           "a message of %s has moved from %" PRIu64 " to %" PRIu64, shelf->config.name,
           ware->offset, offset);
    /* What was read once is owed from then on. */
    ware->is_placed = ware->is_accepted = true;
    ware->offset = offset;
    shelf->known_end = MAX(shelf->known_end, offset + 1);
    return ware;
}
