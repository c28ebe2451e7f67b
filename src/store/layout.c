#include "store/layout.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/invariant.h"
#include "model/topic_config.h"

struct path layout_path(const char *format, ...)
{
    struct path path;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    INVARIANT(length > 0 && (size_t)length < sizeof path.text);
    return path;
}

struct path layout_journal_file(uint64_t number)
{
    return layout_path(LAYOUT_JOURNAL "/%012" PRIu64 ".journal", number);
}

struct path layout_checkpoint(int slot)
{
    return layout_path(LAYOUT_CHECKPOINTS "/%c", 'a' + slot);
}

struct path layout_topic(uint64_t topic_id)
{
    return layout_path(LAYOUT_TOPICS "/%s", topic_id_format(topic_id).digits);
}

static struct path segment_file(const struct segment_id *segment, const char *extension)
{
    return layout_path(LAYOUT_TOPICS "/%s/%" PRIu32 "-%019" PRIu64 ".%s",
                       topic_id_format(segment->partition.topic_id).digits,
                       segment->partition.index, segment->base_offset, extension);
}

struct path layout_segment(const struct segment_id *segment)
{
    return segment_file(segment, "segment");
}

struct path layout_index(const struct segment_id *segment)
{
    return segment_file(segment, "index");
}

struct path layout_pack(const struct segment_id *segment, uint64_t serial)
{
    return segment_file(segment, layout_path("%" PRIu64 ".pack", serial).text);
}

struct path layout_stored(struct partition_id id, const struct segment_summary *segment)
{
    struct segment_id name = {id, segment->base_offset};
    return segment->form == SEGMENT_PLAIN ? layout_segment(&name)
                                          : layout_pack(&name, segment->serial);
}

struct path layout_object_folder(uint64_t cluster_id, struct partition_id id)
{
    return layout_path("%s/%s/%" PRIu32 "/", topic_id_format(cluster_id).digits,
                       topic_id_format(id.topic_id).digits, id.index);
}

struct path layout_object(uint64_t cluster_id, struct partition_id id,
                          const struct segment_summary *object)
{
    return layout_path("%s%019" PRIu64 "-%" PRIu64 "-%" PRIu32 ".pack",
                       layout_object_folder(cluster_id, id).text, object->end_offset,
                       object->base_offset, object->lineage);
}

static bool take_number(struct slice *rest, char end, uint64_t *number)
{
    int64_t value;
    if (!slice_to_int64(slice_cut(rest, end), &value) || value < 0)
        return false;
    *number = (uint64_t)value;
    return true;
}

static bool is_last_part(struct slice name, const struct path *path)
{
    return slice_is(name, strrchr(path->text, '/') + 1);
}

bool layout_parse_journal_file(struct slice name, uint64_t *number)
{
    struct slice rest = name;
    if (!take_number(&rest, '.', number))
        return false;
    struct path path = layout_journal_file(*number);
    return is_last_part(name, &path);
}

static bool take_segment(struct slice *rest, uint64_t topic_id, struct segment_id *segment)
{
    uint64_t index;
    if (!take_number(rest, '-', &index) || index >= TOPIC_PARTITIONS_MAX)
        return false;
    segment->partition = (struct partition_id){topic_id, (uint32_t)index};
    return take_number(rest, '.', &segment->base_offset);
}

bool layout_parse_segment(struct slice name, uint64_t topic_id, struct segment_id *segment)
{
    struct slice rest = name;
    if (!take_segment(&rest, topic_id, segment))
        return false;
    struct path path = layout_segment(segment);
    return is_last_part(name, &path);
}

bool layout_parse_pack(struct slice name, uint64_t topic_id, struct segment_id *segment,
                       uint64_t *serial)
{
    struct slice rest = name;
    if (!take_segment(&rest, topic_id, segment) || !take_number(&rest, '.', serial))
        return false;
    struct path path = layout_pack(segment, *serial);
    return is_last_part(name, &path);
}

bool layout_parse_object(struct slice name, uint64_t *end_offset)
{
    uint64_t other;
    return take_number(&name, '-', end_offset) && take_number(&name, '-', &other) &&
           take_number(&name, '.', &other) && slice_is(name, "pack");
}
