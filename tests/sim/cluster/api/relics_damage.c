/* relics_damage.c: flips a byte of a payload, which may cost that relic, or of a batch's header,
 * which may cost the batch. */
#include "format/file_header.h"
#include "sim/cluster/api/relics.h"
#include "store/layout.h"

/* Any before the first whose header is damaged. Empty if there is none. */
static struct slice pick_batch(struct world *world, const struct segment_id *segment,
                               struct slice file)
{
    struct slice picked = {0};
    struct batch_place place = {*segment, FILE_HEADER_SIZE};
    for (uint64_t seen = 1; place.position < file.size; seen++) {
        struct slice rest = slice_after(file, place.position);
        if (!batch_header_is_valid(rest, &place) || !batch_is_whole(rest))
            break;
        size_t size = batch_header_of(rest.data).size;
        if (world_draw(world, seen) == 0)
            picked = slice_prefix(rest, size);
        place.position += size;
    }
    return picked;
}

static void excuse(struct relics *relics, const struct record *record)
{
    struct relic *relic = relics_recognize(relics, record->payload);
    relics->damaged_count += !relic->is_damaged;
    relic->is_damaged = true;
}

/* Excuses what it may cost. NULL if that is damaged already. */
static const char *pick_byte(struct world *world, struct slice batch)
{
    uint32_t count = batch_header_of(batch.data).count;
    struct record record;
    if (world_one_in(world, 3)) {
        for (uint32_t i = 0; i < count; i++) {
            if (batch_record(batch.data, i, &record))
                excuse(world->relics, &record);
        }
        return batch.data + world_draw(world, BATCH_HEADER_SIZE);
    }
    if (!batch_record(batch.data, (uint32_t)world_draw(world, count), &record))
        return NULL;
    excuse(world->relics, &record);
    return record.payload.data + world_draw(world, record.payload.size);
}

static bool damage_segment(struct site *site, const char *path, const struct segment_id *segment)
{
    struct buffer content = {0};
    sim_disk_read_file(site->machine.disk, path, &content);
    struct slice batch = pick_batch(site->world, segment, buffer_slice(&content));
    const char *byte = batch.size ? pick_byte(site->world, batch) : NULL;
    bool is_found = byte != NULL;
    if (is_found) {
        world_trace(site->world, "%s on %s is damaged at %td", path, site->name,
                    byte - content.data);
        sim_disk_flip_byte(site->machine.disk, path, (uint64_t)(byte - content.data));
    }
    buffer_free(&content);
    return is_found;
}

bool relics_damage(struct site *site)
{
    uint64_t topic_id = site->world->relics->topic_id;
    struct path folder = layout_topic(topic_id);
    struct buffer paths = {0};
    bool is_found = false;
    sim_disk_list_files(site->machine.disk, &paths);
    for (struct slice rest = buffer_slice(&paths); rest.size;) {
        struct slice path = slice_cut(&rest, '\0');
        struct segment_id segment;
        if (slice_starts_with(path, slice_of(folder.text)) &&
            layout_parse_segment(slice_after(path, strlen(folder.text) + 1), topic_id, &segment) &&
            (!is_found || world_one_in(site->world, 2)))
            is_found |= damage_segment(site, path.data, &segment);
    }
    buffer_free(&paths);
    return is_found;
}
