#include "store/salvage.h"

#include "broker/log/rebuild.h"
#include "store/pack_cursor.h"
#include "store/segment_cursor.h"
#include "store/topic_folder.h"

#include <stdlib.h>

struct search {
    struct disk *disk;
    struct broker *broker;
    struct salvage *salvage;
    /* Files that the journal has dropped, sorted. A start has removed them; a check does not. */
    ARRAY(struct disposal) leftovers;
    bool found; /* In the topic at hand. */
};

static int compare_files(const void *left, const void *right)
{
    const struct disposal *a = left;
    const struct disposal *b = right;
    int order = partition_id_compare(&a->segment.partition, &b->segment.partition);
    order = order ? order : COMPARE(a->segment.base_offset, b->segment.base_offset);
    return order ? order : COMPARE(a->serial, b->serial);
}

static void list_leftovers(struct search *search)
{
    ARRAY_EACH (disposal, &search->broker->disposals) {
        if (disposal->kind == DISPOSE_SEGMENT || disposal->kind == DISPOSE_PACK)
            *ARRAY_PUSH(&search->leftovers) = *disposal;
    }
    if (search->leftovers.count)
        qsort(search->leftovers.items, search->leftovers.count, sizeof(struct disposal),
              compare_files);
}

/* `serial` is a pack's, or 0 for a plain segment. */
static bool is_leftover(const struct search *search, const struct segment_id *id, uint64_t serial)
{
    struct disposal file = {.segment = *id, .serial = serial};
    return search->leftovers.count && bsearch(&file, search->leftovers.items,
                                              search->leftovers.count, sizeof file, compare_files);
}

/* What the journal lost may lie before what it gave back, and only the file tells whose copies
 * those were. */
static bool search_origins(struct disk *disk, struct broker *broker, const struct segment_id *id)
{
    struct segment_cursor cursor;
    if (!segment_cursor_open(&cursor, disk, id, UINT64_MAX, broker->limits.read_bytes))
        return false;
    for (const char *batch; (batch = segment_cursor_next(&cursor));)
        links_note_origin(&broker->links, batch);
    segment_cursor_close(&cursor);
    return !cursor.failed;
}

static bool salvage_segment(struct search *search, const struct segment_id *id)
{
    struct broker *broker = search->broker;
    if (rebuild_segment_is_complete(broker, id))
        return true;
    struct segment_cursor cursor;
    if (!segment_cursor_open(&cursor, search->disk, id, UINT64_MAX, broker->limits.read_bytes))
        return false;
    rebuild_file_size(broker, id, cursor.end);
    const struct segment_summary *known = rebuild_known_segment(broker, id);
    struct segment_summary summary =
        known ? *known
              : (struct segment_summary){id->base_offset, id->base_offset, FILE_HEADER_SIZE,
                                         .is_cut = false};
    if (summary.is_cut)
        cursor.end = MIN(cursor.end, summary.size);
    uint64_t known_size = cursor.next.position = summary.size;

    for (const char *batch; (batch = segment_cursor_next(&cursor));) {
        if (batch_header_of(batch).base_offset < summary.end_offset)
            continue;
        links_note_origin(&broker->links, batch);
        segment_summary_add(&summary, batch);
        summary.size = cursor.next.position;
    }
    segment_cursor_close(&cursor);
    if (summary.size > known_size && !is_leftover(search, id, 0))
        search->found |= rebuild_found_segment(broker, id->partition, &summary);
    return !cursor.failed;
}

/* One whose head cannot be read is left alone: nothing tells what it holds. */
static bool salvage_pack(struct search *search, const struct segment_id *id, uint64_t serial)
{
    struct disk *disk = search->disk;
    struct path path = layout_pack(id, serial);
    struct pack_cursor cursor;
    struct pack_head head;
    if (rebuild_knows_pack(search->broker, id, serial) || is_leftover(search, id, serial))
        return true;
    if (!pack_cursor_open(&cursor, disk, NULL, &path, id, 0))
        return false;
    bool is_readable = pack_cursor_head(&cursor, &head) && head.summary.serial == serial;
    pack_cursor_close(&cursor);
    if (is_readable)
        search->found |= rebuild_found_pack(search->broker, id->partition, &head.summary);
    else if (!cursor.failed)
        LOG(disk->logger, ERROR, "a pack's head is damaged, and it is left out",
            LOG_TEXT("file", path.text));
    /* The process that renamed it may have died before this. */
    return !cursor.failed && disk_sync_directory(disk, layout_topic(id->partition.topic_id).text) &&
           disk_sync_directory(disk, LAYOUT_TOPICS);
}

/* Before the plain segments, whose places they may have taken. */
static bool search_packs(struct search *search, uint64_t topic_id, struct slice names)
{
    bool ok = true;
    while (ok && names.size) {
        struct slice name = slice_cut(&names, '\0');
        struct segment_id id;
        uint64_t serial;
        if (layout_parse_pack(name, topic_id, &id, &serial))
            ok = salvage_pack(search, &id, serial);
        else if (slice_is(name, LAYOUT_DRAFT))
            (void)disk_remove(search->disk,
                              layout_path("%s/" LAYOUT_DRAFT, layout_topic(topic_id).text).text);
    }
    return ok;
}

static bool search_folder(struct search *search, uint64_t topic_id)
{
    struct disk *disk = search->disk;
    struct broker *broker = search->broker;
    struct buffer names = {0};
    bool ok = disk_list(disk, layout_topic(topic_id).text, &names) &&
              search_packs(search, topic_id, buffer_slice(&names));
    for (struct slice rest = buffer_slice(&names); ok && rest.size;) {
        struct segment_id segment;
        if (!layout_parse_segment(slice_cut(&rest, '\0'), topic_id, &segment) ||
            rebuild_drop_replaced(broker, &segment))
            continue;
        rebuild_note_file(broker, &segment);
        bool may_have_gaps =
            search->salvage->history_lost && rebuild_segment_was_replayed(broker, &segment);
        ok = (!may_have_gaps || search_origins(disk, broker, &segment)) &&
             salvage_segment(search, &segment);
    }
    buffer_free(&names);
    return ok;
}

static bool salvage_topic(struct search *search, uint64_t topic_id)
{
    struct disk *disk = search->disk;
    struct salvage *salvage = search->salvage;
    bool is_accounted_for = !salvage->history_lost && broker_knows_topic(search->broker, topic_id);
    /* Even an empty folder gets state, so that the catalogue decides its fate. */
    struct topic *topic = broker_ensure_topic(search->broker, topic_id);
    search->found = false;
    if (!search_folder(search, topic_id)) {
        if (!is_accounted_for || disk->sync_failed)
            return false;
        LOG(disk->logger, ERROR, "a topic's files cannot be read; starting all the same",
            LOG_TEXT("error", disk->error.text));
    }
    if (!search->found)
        return true;

    rebuild_distrust(topic);
    salvage->found = true;
    salvage->journal_fell_short |= is_accounted_for;
    LOG(disk->logger, WARN, "took in records that only segment files held",
        LOG_TEXT("topic_id", topic_id_format(topic_id).digits));
    return topic_folder_sync(disk, topic_id);
}

bool salvage_topics(struct disk *disk, struct broker *broker, struct salvage *salvage)
{
    struct search search = {disk, broker, .salvage = salvage};
    struct buffer names = {0};
    list_leftovers(&search);
    bool ok = disk_list(disk, LAYOUT_TOPICS, &names);
    for (struct slice rest = buffer_slice(&names); ok && rest.size;) {
        uint64_t id;
        if (topic_id_parse(slice_cut(&rest, '\0'), &id))
            ok = salvage_topic(&search, id);
    }
    ARRAY_FREE(&search.leftovers);
    buffer_free(&names);
    return ok;
}

bool salvage_batch(struct disk *disk, const struct change *append, struct buffer *copy)
{
    struct batch_place place = change_place(append);
    size_t size = append->append.batch.size;
    struct file file;
    if (!disk_open(disk, layout_segment(&place.segment).text, FS_READ, &file))
        return false;
    copy->size = 0;
    bool intact = disk_read(disk, &file, place.position, buffer_extend(copy, size), size) &&
                  memcmp(copy->data, append->append.batch.data, BATCH_HEADER_SIZE) == 0;
    disk_close(disk, &file);

    return intact && batch_is_sound(copy->data);
}
