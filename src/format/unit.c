#include "format/unit.h"

#include "base/bytes.h"
#include "base/crc32c.h"

enum { AT_SEQUENCE = 8, AT_SIZE = 16 };

#define FIELDS_SIZE (UNIT_HEADER_SIZE - FRAME_HEADER_SIZE)

void unit_seal(char *unit, const struct unit_header *header, const struct unit_place *place)
{
    char *fields = unit + FRAME_HEADER_SIZE;
    put_u64(fields, header->generation);
    put_u64(fields + AT_SEQUENCE, header->sequence);
    put_u32(fields + AT_SIZE, header->size);
    frame_seal(unit, FIELDS_SIZE, crc32c_number(place->salt, place->file_number), place->position);
}

bool unit_open(struct slice bytes, const struct unit_place *place, struct unit_header *header)
{
    struct slice fields;
    if (frame_open(slice_prefix(bytes, UNIT_HEADER_SIZE),
                   crc32c_number(place->salt, place->file_number), place->position,
                   &fields) != FRAME_OK ||
        fields.size != FIELDS_SIZE)
        return false;
    *header = (struct unit_header){
        .generation = get_u64(fields.data),
        .sequence = get_u64(fields.data + AT_SEQUENCE),
        .size = get_u32(fields.data + AT_SIZE),
    };
    return header->size >= UNIT_HEADER_SIZE;
}

uint32_t unit_seed(uint32_t salt, uint64_t generation, uint64_t sequence)
{
    return crc32c_number(crc32c_number(salt, generation), sequence);
}
