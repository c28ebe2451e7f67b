/* unit.h: one write to the journal, which commits whole or not at all.
 *
 *     | frame(generation, sequence, size) | frame(change) | frame(change) | ... | zeros |
 *
 * It starts and ends on a multiple of UNIT_ALIGNMENT. The first frame is valid only at its position
 * in the journal file of its number, so a recycled file's old units are not. The others are valid
 * only within the unit of that generation and sequence. Both kinds start from the journal's secret
 * salt, so no payload can be made to look like one. */
#ifndef LEAT_FORMAT_UNIT_H
#define LEAT_FORMAT_UNIT_H
#include "format/frame.h"

#define UNIT_ALIGNMENT ((size_t)4096)
#define UNIT_HEADER_SIZE (FRAME_HEADER_SIZE + 20)

struct unit_header {
    uint64_t generation; /* Rises with every recovery. */
    uint64_t sequence;   /* Rises by one with every unit. */
    uint32_t size;       /* Header and changes, without the zeros. */
};

struct unit_place {
    uint32_t salt;
    uint64_t file_number;
    uint64_t position;
};

/* Fills in the first UNIT_HEADER_SIZE bytes. */
void unit_seal(char *unit, const struct unit_header *header, const struct unit_place *place);
bool unit_open(struct slice bytes, const struct unit_place *place, struct unit_header *header);
/* The seed of the frames that hold its changes. Their positions count from the unit's start. */
uint32_t unit_seed(uint32_t salt, uint64_t generation, uint64_t sequence);
#endif
