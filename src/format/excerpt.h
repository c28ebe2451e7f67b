/* excerpt.h: what a partition's owner answers to a backup. */
#ifndef LEAT_FORMAT_EXCERPT_H
#define LEAT_FORMAT_EXCERPT_H
#include "format/codec.h"

struct excerpt {
    uint32_t lineage;
    uint64_t start_offset;
    uint64_t next_offset; /* To ask for. */
    uint64_t end_offset;  /* Of the log, with what is not committed yet. */
    bool is_last;         /* Nothing more is committed, and `state` has the marks up to here. */
    bool is_busy;         /* Its node has producers to serve. */
    uint64_t lost;        /* Offsets that it passed over for being damaged. */
    struct slice state;   /* Changes. */
    struct slice
        batches; /* Each is sound. The first may start before the offset that was asked for. */
};

void excerpt_code(struct codec *codec, struct excerpt *excerpt);
/* Whether they are whole, sound and in order. */
bool excerpt_check_batches(struct slice batches);

#endif
