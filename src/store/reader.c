#include "store/reader.h"

#include "store/segment_read.h"
#include "store/store.h"

/* A failed read is the business of those who asked for it, and no reason to stop the node. */
static bool read_span(struct lane *lane)
{
    (void)segment_read(&lane->disk, CONTAINER_OF(lane, struct reader, lane)->read);
    return true;
}

static void span_read(struct lane *lane)
{
    struct cold_read *read = CONTAINER_OF(lane, struct reader, lane)->read;
    if (!read->span) {
        lane->store->stats.failed_reads++;
        LOG(lane->disk.logger, ERROR, "reading messages failed",
            LOG_TEXT("error", lane->disk.error.text));
    }
    broker_read_done(lane->store->broker, read);
}

void reader_init(struct reader *reader, struct store *store)
{
    lane_init(&reader->lane, store, read_span, span_read);
}

void reader_poll(struct reader *reader)
{
    if (reader->lane.busy)
        return;
    reader->read = cold_take_read(&reader->lane.store->broker->cold);
    if (reader->read)
        lane_start(&reader->lane);
}
