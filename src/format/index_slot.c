#include "format/index_slot.h"

#include "base/bytes.h"
#include "base/crc32c.h"
#include "format/file_header.h"

enum { AT_TIME = 8, AT_POSITION = 16, AT_CHECKSUM = 24 };

static uint32_t checksum_of(const char *bytes, const struct segment_id *segment, uint64_t number)
{
    uint32_t seed = crc32c_number(segment->partition.index, segment->partition.topic_id);
    seed = crc32c_number(crc32c_number(seed, segment->base_offset), number);
    return crc32c(seed, (struct slice){bytes, AT_CHECKSUM});
}

uint64_t index_slot_count(uint64_t segment_size)
{
    return segment_size ? (segment_size - 1) / INDEX_STRIDE : 0;
}

uint64_t index_slot_position(uint64_t number)
{
    return FILE_HEADER_SIZE + number * INDEX_SLOT_SIZE;
}

void index_slot_put(struct buffer *out, const struct segment_id *segment, uint64_t number,
                    const struct index_slot *slot)
{
    char *bytes = buffer_extend(out, INDEX_SLOT_SIZE);
    put_u64(bytes, slot->base_offset);
    put_u64(bytes + AT_TIME, slot->time_ms);
    put_u64(bytes + AT_POSITION, slot->position);
    put_u32(bytes + AT_CHECKSUM, checksum_of(bytes, segment, number));
}

bool index_slot_get(struct slice file, const struct segment_id *segment, uint64_t number,
                    struct index_slot *slot)
{
    if (index_slot_position(number + 1) > file.size)
        return false;
    const char *bytes = file.data + index_slot_position(number);
    *slot =
        (struct index_slot){get_u64(bytes), get_u64(bytes + AT_TIME), get_u64(bytes + AT_POSITION)};
    return get_u32(bytes + AT_CHECKSUM) == checksum_of(bytes, segment, number);
}
