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

bool layout_parse_segment(struct slice name, uint64_t topic_id, struct segment_id *segment)
{
    struct slice rest = name;
    uint64_t index;
    if (!take_number(&rest, '-', &index) || index >= TOPIC_PARTITIONS_MAX ||
        !take_number(&rest, '.', &segment->base_offset))
        return false;
    segment->partition = (struct partition_id){topic_id, (uint32_t)index};
    struct path path = layout_segment(segment);
    return is_last_part(name, &path);
}
