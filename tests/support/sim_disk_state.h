/* sim_disk_state.h: what the parts of the simulated disk share. Tests use sim_disk.h. */
#ifndef LEAT_TESTS_SIM_DISK_STATE_H
#define LEAT_TESTS_SIM_DISK_STATE_H
#include "support/sim_disk.h"
#include "support/sim_disk_tree.h"

struct sim_handle {
    struct sim_node *node; /* NULL once it is closed. */
    unsigned flags;
    bool holds_lock;
};

struct sim_disk {
    struct fs fs;
    struct prng prng;
    struct sim_tree tree;

    /* A number is never used twice, so that a stale one cannot reach another file. */
    ARRAY(struct sim_handle) handles;
    int first_handle; /* The number of handles[0]. Lower ones died with their process. */

    uint64_t capacity_bytes;
    uint64_t foreign_bytes;

    void (*interlude)(void *context);
    void *interlude_context;

    bool is_stopped;
    uint64_t mutations_until_stop;
    uint64_t syncs_until_failure;
    uint64_t failing_opens;

    uint64_t mutations;
    uint64_t failed_syncs;
};

static inline struct sim_disk *sim_disk_of(struct fs *fs)
{
    return CONTAINER_OF(fs, struct sim_disk, fs);
}

/* Comes first in a call: the interlude may change anything. */
void sim_disk_yield(struct fs *fs);
/* Each counts one call, and returns 0 or the errno value that a fault gives it. */
int sim_disk_begin_mutation(struct sim_disk *disk);
int sim_disk_begin_open(struct sim_disk *disk);
/* Comes after sim_disk_begin_mutation. */
int sim_disk_begin_sync(struct sim_disk *disk);

size_t sim_disk_free_blocks(const struct sim_disk *disk);
void sim_disk_release(struct sim_handle *handle);

/* Fill in the calls that take an open file, and those that take a path. */
void sim_disk_set_file_calls(struct fs *fs);
void sim_disk_set_path_calls(struct fs *fs);
#endif
