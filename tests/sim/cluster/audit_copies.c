/* audit_copies.c: compares the copies of each partition, as their own disks have them. */
#include "format/file_header.h"
#include "meta/placement.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/watch.h"
#include "store/layout.h"

/* For each record: its offset, its time and its bytes. False if one is damaged. */
static bool put_batch(struct buffer *out, const char *batch)
{
    struct batch_header header = batch_header_of(batch);
    for (uint32_t i = 0; i < header.count; i++) {
        struct record record;
        if (!batch_record(batch, i, &record))
            return false;
        buffer_printf(out, "\n%" PRIu64 " %" PRIu64 " ", header.base_offset + i, header.time_ms);
        record_put(out, &record);
    }
    return true;
}

static bool put_segment(struct buffer *out, const struct site *site, const struct log *log,
                        const struct segment *segment)
{
    struct segment_summary flushed = log_flushed_part(log, segment);
    struct batch_place place = {{log->id, flushed.base_offset}, FILE_HEADER_SIZE};
    struct buffer content = {0};
    bool is_whole = true;
    sim_disk_read_file(site->machine.disk, layout_segment(&place.segment).text, &content);
    /* A truncation leaves the dropped batches in the file. */
    for (uint64_t offset = flushed.base_offset; is_whole && offset < flushed.end_offset;) {
        struct slice rest = slice_after(buffer_slice(&content), MIN(place.position, content.size));
        is_whole = batch_header_is_valid(rest, &place) && batch_is_whole(rest) &&
                   put_batch(out, rest.data);
        struct batch_header header =
            is_whole ? batch_header_of(rest.data) : (struct batch_header){0};
        place.position += header.size;
        offset = header.base_offset + header.count;
    }
    buffer_free(&content);
    return is_whole;
}

bool audit_read_copy(const struct site *site, struct partition_id id, struct buffer *out)
{
    const struct log *log = &site_partition(site, id)->log;
    bool is_whole = true;
    out->size = 0;
    ARRAY_EACH (segment, &log->segments)
        is_whole &= put_segment(out, site, log, segment);
    ARRAY_EACH (batch, &log->tail)
        is_whole &= put_batch(out, batch->bytes);
    return is_whole;
}

static void compare_copies(struct world *world, struct ledger_topic *topic, struct partition_id id)
{
    const struct catalogue *catalogue = world_catalogue(world);
    const struct placement *placement = placement_of(catalogue, id);
    if (!placement || placement->copies.count == 0)
        return;
    const struct site *first = NULL;
    struct buffer wanted = {0};
    struct buffer found = {0};
    COPIES_EACH (copy, &placement->copies) {
        const struct site *site = world_member(world, catalogue, copy->member);
        bool is_whole = audit_read_copy(site, id, first ? &found : &wanted);
        if (!is_whole && site->may_be_damaged)
            continue;
        EXPECT(is_whole, "the copy of %u.%d/%u on %s is damaged", topic->family->name, topic->role,
               id.index, site->name);
        if (!first) {
            first = site;
            continue;
        }
        EXPECT(slice_equal(buffer_slice(&wanted), buffer_slice(&found)),
               "the copies of %u.%d/%u on %s and %s differ", topic->family->name, topic->role,
               id.index, first->name, site->name);
        watch_add(SIGHT_COMPARED_COPY, found.size > 0);
    }
    /* At rest, every ack has reached every copy. */
    topic->partitions[id.index].firm_ms = world->now_ms;
    buffer_free(&wanted);
    buffer_free(&found);
}

void audit_copies(struct world *world)
{
    ARRAY_EACH (family, &world->ledger.families) {
        for (int role = 0; role < ROLES && !(*family)->is_ended; role++) {
            struct ledger_topic *topic = &(*family)->topics[role];
            for (struct partition_id id = {topic->id, 0}; id.index < PARTITIONS_MAX; id.index++)
                compare_copies(world, topic, id);
        }
    }
}
