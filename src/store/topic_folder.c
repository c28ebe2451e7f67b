#include "store/topic_folder.h"

#include <errno.h>

#include "model/topic_config.h"

/* An id, a dot and a count. */
#define SET_ASIDE_NAME_MAX 27
/* Each read that is still under way may put an index into a folder that was just emptied. */
#define REMOVE_ATTEMPTS 8

bool topic_folder_sync(struct disk *disk, uint64_t topic_id)
{
    struct path folder = layout_topic(topic_id);
    struct buffer names = {0};
    bool ok = disk_list(disk, folder.text, &names);
    for (struct slice rest = buffer_slice(&names); ok && rest.size;) {
        struct segment_id segment;
        if (layout_parse_segment(slice_cut(&rest, '\0'), topic_id, &segment))
            ok = disk_sync_file(disk, layout_segment(&segment).text);
    }
    buffer_free(&names);
    return ok && disk_sync_directory(disk, folder.text);
}

static bool remove_files(struct disk *disk, const struct path *folder)
{
    struct buffer names = {0};
    bool ok = disk_list(disk, folder->text, &names);
    for (struct slice rest = buffer_slice(&names); rest.size;)
        ok &=
            disk_remove(disk, layout_path("%s/%s", folder->text, slice_cut(&rest, '\0').data).text);
    buffer_free(&names);
    return ok;
}

/* Not synced: a folder that comes back after a power cut is removed again, by its tombstone. */
bool topic_folder_remove(struct disk *disk, uint64_t topic_id)
{
    struct path folder = layout_topic(topic_id);
    for (int attempt = 0; attempt < REMOVE_ATTEMPTS && remove_files(disk, &folder); attempt++) {
        if (disk_remove(disk, folder.text))
            return true;
    }
    return false;
}

bool topic_folder_set_aside(struct disk *disk, uint64_t topic_id)
{
    if (!topic_folder_sync(disk, topic_id) || !disk_make_directory(disk, LAYOUT_SET_ASIDE) ||
        !disk_sync_directory(disk, LAYOUT_ROOT))
        return false;

    struct topic_id_text id = topic_id_format(topic_id);
    struct path target = layout_path(LAYOUT_SET_ASIDE "/%s", id.digits);
    for (unsigned taken = 1; !disk_rename(disk, layout_topic(topic_id).text, target.text);
         taken++) {
        if (disk->error.code != ENOTEMPTY && disk->error.code != EEXIST)
            return disk_is_missing(disk);
        target = layout_path(LAYOUT_SET_ASIDE "/%s.%u", id.digits, taken);
    }
    LOG(disk->logger, ERROR, "set aside the data of a topic that the metadata does not know",
        LOG_TEXT("topic_id", id.digits), LOG_TEXT("path", target.text));
    return disk_sync_directory(disk, LAYOUT_SET_ASIDE) && disk_sync_directory(disk, LAYOUT_TOPICS);
}

static uint64_t bytes_in(struct disk *disk, const struct path *folder)
{
    struct buffer names = {0};
    uint64_t bytes = 0;
    (void)disk_list(disk, folder->text, &names);
    for (struct slice rest = buffer_slice(&names); rest.size;) {
        struct path path = layout_path("%s/%s", folder->text, slice_cut(&rest, '\0').data);
        bytes += disk_file_size(disk, path.text);
    }
    buffer_free(&names);
    return bytes;
}

struct set_aside_tally topic_folders_tally_set_aside(struct disk *disk)
{
    struct set_aside_tally tally = {0};
    struct buffer names = {0};
    (void)disk_list(disk, LAYOUT_SET_ASIDE, &names);
    for (struct slice rest = buffer_slice(&names); rest.size;) {
        struct slice name = slice_cut(&rest, '\0');
        struct slice suffix = name;
        uint64_t id;
        if (name.size > SET_ASIDE_NAME_MAX || !topic_id_parse(slice_cut(&suffix, '.'), &id))
            continue;
        struct path folder = layout_path(LAYOUT_SET_ASIDE "/%s", name.data);
        tally.folders++;
        tally.bytes += bytes_in(disk, &folder);
    }
    buffer_free(&names);
    return tally;
}
