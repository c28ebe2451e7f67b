#include "store/set_aside.h"

#include <errno.h>
#include <inttypes.h>

#include "model/topic_config.h"
#include "store/topic_folder.h"

static bool prepare(struct disk *disk, uint64_t topic_id)
{
    return topic_folder_sync(disk, topic_id) && disk_make_directory(disk, LAYOUT_SET_ASIDE) &&
           disk_sync_directory(disk, LAYOUT_ROOT);
}

static struct path numbered(const struct path *first, unsigned taken)
{
    return taken ? layout_path("%s.%u", first->text, taken) : *first;
}

bool set_aside_topic(struct disk *disk, uint64_t topic_id)
{
    if (!prepare(disk, topic_id))
        return false;
    struct topic_id_text id = topic_id_format(topic_id);
    struct path first = layout_path(LAYOUT_SET_ASIDE "/%s", id.digits);
    struct path target = first;
    for (unsigned taken = 1; !disk_rename(disk, layout_topic(topic_id).text, target.text);
         taken++) {
        if (disk->error.code != ENOTEMPTY && disk->error.code != EEXIST)
            return disk_is_missing(disk);
        target = numbered(&first, taken);
    }
    LOG(disk->logger, ERROR, "set aside the data of a topic that the metadata does not know",
        LOG_TEXT("topic_id", id.digits), LOG_TEXT("path", target.text));
    return disk_sync_directory(disk, LAYOUT_SET_ASIDE) && disk_sync_directory(disk, LAYOUT_TOPICS);
}

/* A new one each time: what a replay of the journal wrote again must not replace a whole file. */
static bool make_empty_folder(struct disk *disk, struct partition_id id, struct path *folder)
{
    struct path first =
        layout_path(LAYOUT_SET_ASIDE "/%s-%" PRIu32, topic_id_format(id.topic_id).digits, id.index);
    struct buffer names = {0};
    unsigned taken = 0;
    bool ok;
    do {
        *folder = numbered(&first, taken++);
        ok = disk_list(disk, folder->text, &names);
    } while (ok && names.size);
    buffer_free(&names);
    return ok && disk_make_directory(disk, folder->text) &&
           disk_sync_directory(disk, LAYOUT_SET_ASIDE);
}

bool set_aside_partition(struct disk *disk, struct partition_id id)
{
    struct path source = layout_topic(id.topic_id);
    struct path folder = {""};
    struct buffer names = {0};
    bool ok = prepare(disk, id.topic_id) && disk_list(disk, source.text, &names);
    for (struct slice rest = buffer_slice(&names); ok && rest.size;) {
        struct slice name = slice_cut(&rest, '\0');
        struct segment_id segment;
        uint64_t serial;
        if ((layout_parse_segment(name, id.topic_id, &segment) ||
             layout_parse_pack(name, id.topic_id, &segment, &serial)) &&
            segment.partition.index == id.index)
            ok = (*folder.text || make_empty_folder(disk, id, &folder)) &&
                 disk_rename(disk, layout_path("%s/%s", source.text, name.data).text,
                             layout_path("%s/%s", folder.text, name.data).text);
    }
    buffer_free(&names);
    if (!ok || !*folder.text)
        return ok;
    LOG(disk->logger, ERROR, "quarantined a copy of a partition: its owner may lack some of it",
        LOG_TEXT("topic_id", topic_id_format(id.topic_id).digits),
        LOG_NUMBER("partition", id.index), LOG_TEXT("path", folder.text));
    return disk_sync_directory(disk, folder.text) && disk_sync_directory(disk, source.text);
}

static uint64_t first_time_ms(struct disk *disk, const char *path, const struct segment_id *id)
{
    char bytes[BATCH_HEADER_SIZE];
    struct file file;
    if (!disk_open(disk, path, FS_READ, &file))
        return 0;
    bool is_valid = disk_read(disk, &file, FILE_HEADER_SIZE, bytes, sizeof bytes) &&
                    batch_header_is_valid((struct slice){bytes, sizeof bytes},
                                          &(struct batch_place){*id, FILE_HEADER_SIZE});
    disk_close(disk, &file);
    return is_valid ? batch_header_of(bytes).time_ms : 0;
}

static void measure(struct disk *disk, struct set_aside_copy *copy)
{
    struct path folder = layout_path(LAYOUT_SET_ASIDE "/%s", copy->name);
    struct buffer names = {0};
    (void)disk_list(disk, folder.text, &names);
    for (struct slice rest = buffer_slice(&names); rest.size;) {
        struct slice name = slice_cut(&rest, '\0');
        struct path path = layout_path("%s/%s", folder.text, name.data);
        struct segment_id segment;
        uint64_t time_ms = layout_parse_segment(name, copy->partition.topic_id, &segment)
                               ? first_time_ms(disk, path.text, &segment)
                               : 0;
        copy->time_ms = MAX(copy->time_ms, time_ms);
        copy->bytes += disk_file_size(disk, path.text);
    }
    buffer_free(&names);
}

static bool parse_name(struct slice name, struct set_aside_copy *copy)
{
    struct slice rest = name;
    struct slice index = slice_cut(&rest, '.');
    int64_t number = WHOLE_TOPIC;
    *copy = (struct set_aside_copy){0};
    if (name.size > SET_ASIDE_NAME_MAX ||
        !topic_id_parse(slice_cut(&index, '-'), &copy->partition.topic_id) ||
        (index.size && !slice_to_int64(index, &number)))
        return false;
    memcpy(copy->name, name.data, name.size);
    copy->partition.index = (uint32_t)number;
    return true;
}

void set_aside_count(struct disk *disk, struct set_aside_tally *tally)
{
    struct buffer names = {0};
    tally->folders = tally->bytes = 0;
    (void)disk_list(disk, LAYOUT_SET_ASIDE, &names);
    for (struct slice rest = buffer_slice(&names); rest.size;) {
        struct set_aside_copy copy;
        if (!parse_name(slice_cut(&rest, '\0'), &copy))
            continue;
        measure(disk, &copy);
        if (tally->folders < SET_ASIDE_LISTED_MAX)
            tally->first[tally->folders] = copy;
        tally->folders++;
        tally->bytes += copy.bytes;
    }
    buffer_free(&names);
}
