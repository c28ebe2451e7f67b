/* sim_disk_file.h: one simulated file's bytes, in the page cache and on the medium. */
#ifndef LEAT_TESTS_SIM_DISK_FILE_H
#define LEAT_TESTS_SIM_DISK_FILE_H
#include "base/array.h"
#include "base/buffer.h"
#include "support/prng.h"

#define SIM_SECTOR_SIZE ((size_t)512)

/* Decides what one power cut spares. */
struct sim_luck {
    struct prng *prng;
    unsigned keep_percent;
};

static inline bool sim_luck_keeps(struct sim_luck luck)
{
    return prng_below(luck.prng, 100) < luck.keep_percent;
}

/* One version of one sector, or a truncation to nothing. */
struct sim_change {
    bool truncates;
    size_t position;
    char bytes[SIM_SECTOR_SIZE];
};

/* A zeroed one is empty. */
struct sim_file {
    struct buffer cached;
    struct buffer durable;
    ARRAY(struct sim_change) unsynced; /* Oldest first. */
    struct buffer block_is_taken;      /* One byte for each block. */
    size_t taken_blocks;
};

void sim_file_free(struct sim_file *file);

/* Both take at most `free_blocks`, and return how many of the bytes they found room for. */
size_t sim_file_write(struct sim_file *file, size_t position, struct slice bytes,
                      size_t free_blocks);
size_t sim_file_allocate(struct sim_file *file, size_t size, size_t free_blocks);
void sim_file_truncate(struct sim_file *file);

void sim_file_sync(struct sim_file *file);
void sim_file_fail_sync(struct sim_file *file);
void sim_file_power_cut(struct sim_file *file, struct sim_luck luck);

/* Both change every version of the bytes, so that no sync or crash undoes the damage. */
void sim_file_damage(struct sim_file *file, size_t position, struct slice bytes);
void sim_file_cut_short(struct sim_file *file, size_t size);
#endif
