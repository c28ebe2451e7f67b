#include "store/meta_writer.h"

#include "store/store.h"

static bool write_or_grow(struct lane *lane)
{
    struct meta_writer *writer = CONTAINER_OF(lane, struct meta_writer, lane);
    if (writer->write.records.size)
        return meta_file_write(&lane->disk, &writer->file, &writer->write);
    return meta_file_grow(&lane->disk, &writer->file, lane->store->limits.metadata_spare_bytes);
}

static void finished(struct lane *lane)
{
    struct meta_writer *writer = CONTAINER_OF(lane, struct meta_writer, lane);
    if (writer->write.records.size)
        consensus_write_done(lane->store->consensus);
    else
        writer->out_of_room = false;
    buffer_free(&writer->write.records);
}

void meta_writer_init(struct meta_writer *writer, struct store *store)
{
    lane_init(&writer->lane, store, write_or_grow, finished);
}

void meta_writer_poll(struct meta_writer *writer)
{
    struct store *store = writer->lane.store;
    if (writer->lane.busy)
        return;
    bool is_short = meta_file_is_short(&writer->file, store->limits.metadata_spare_bytes);
    writer->disk_bytes = writer->file.size;
    writer->out_of_room = is_short && (writer->out_of_room || writer->lane.lacks_space);
    consensus_set_short_of_space(store->consensus, writer->out_of_room);

    if (!lane_is_free(&writer->lane))
        return;
    if (writer->write.records.size || consensus_take_write(store->consensus, &writer->write) ||
        (is_short && !store->stopping))
        lane_start(&writer->lane);
}
