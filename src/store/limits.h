/* limits.h: the sizes that the store works with. */
#ifndef LEAT_STORE_LIMITS_H
#define LEAT_STORE_LIMITS_H
#include "broker/broker.h"

struct store_limits {
    struct broker_limits broker;
    size_t journal_file_bytes;
    /* Of journal between checkpoints. It bounds the time of a recovery. */
    uint64_t checkpoint_bytes;
    /* Produce stops when only this much is free. The ballast file is as large again, and is given
     * up when another program takes the rest. */
    uint64_t reserve_bytes;
    size_t metadata_spare_bytes;
};

/* The usual sizes, scaled down for a disk under 2 GiB. */
struct store_limits store_limits_for(uint64_t disk_bytes);
#endif
