/* sim_disk.c: the simulated disk's life, its crashes, and when its faults strike. */
#include "support/sim_disk_state.h"

#include <errno.h>

#include "base/memory.h"

#define CAPACITY_BYTES_DEFAULT ((uint64_t)1 << 40)
#define FIRST_HANDLE 3

static int report_space(struct fs *fs, struct fs_space *space)
{
    const struct sim_disk *disk = sim_disk_of(fs);
    if (disk->is_stopped)
        return EIO;
    *space = (struct fs_space){disk->capacity_bytes, sim_disk_free_blocks(disk) * FS_BLOCK_SIZE};
    return 0;
}

struct sim_disk *sim_disk_new(uint64_t seed)
{
    struct sim_disk *disk = NEW(struct sim_disk);
    /* Mixed, so that a test's own generator with the same seed does not run in step. */
    disk->prng.state = prng_next(&(struct prng){seed});
    disk->capacity_bytes = CAPACITY_BYTES_DEFAULT;
    disk->first_handle = FIRST_HANDLE;
    sim_tree_init(&disk->tree);
    sim_disk_set_file_calls(&disk->fs);
    sim_disk_set_path_calls(&disk->fs);
    disk->fs.space = report_space;
    return disk;
}

void sim_disk_free(struct sim_disk *disk)
{
    sim_tree_free(&disk->tree);
    ARRAY_FREE(&disk->handles);
    free(disk);
}

struct fs *sim_disk_fs(struct sim_disk *disk)
{
    return &disk->fs;
}

struct sim_disk_counts sim_disk_counts(const struct sim_disk *disk)
{
    struct sim_disk_counts counts = {
        .mutations = disk->mutations,
        .failed_syncs = disk->failed_syncs,
        .used_bytes = sim_tree_taken_blocks(&disk->tree) * FS_BLOCK_SIZE,
    };
    ARRAY_EACH (node, &disk->tree.nodes)
        counts.open_files += (*node)->open_count;
    return counts;
}

void sim_disk_set_interlude(struct sim_disk *disk, void (*interlude)(void *context), void *context)
{
    disk->interlude = interlude;
    disk->interlude_context = context;
}

void sim_disk_yield(struct fs *fs)
{
    struct sim_disk *disk = sim_disk_of(fs);
    if (disk->interlude)
        disk->interlude(disk->interlude_context);
}

void sim_disk_release(struct sim_handle *handle)
{
    if (handle->holds_lock)
        handle->node->is_locked = false;
    handle->node->open_count--;
    handle->node = NULL;
}

void sim_disk_kill(struct sim_disk *disk)
{
    ARRAY_EACH (handle, &disk->handles) {
        if (handle->node)
            sim_disk_release(handle);
    }
    disk->first_handle += (int)disk->handles.count;
    disk->handles.count = 0;
    disk->is_stopped = false;
    disk->mutations_until_stop = disk->syncs_until_failure = disk->failing_opens = 0;
}

void sim_disk_power_cut(struct sim_disk *disk)
{
    /* Nearly all is the cruel case: one missing sector in a write that looks whole. */
    static const unsigned keep_percents[] = {0, 10, 50, 50, 75, 90, 98, 100};
    sim_disk_kill(disk);
    unsigned keep_percent = keep_percents[prng_below(&disk->prng, COUNT_OF(keep_percents))];
    sim_tree_power_cut(&disk->tree, (struct sim_luck){&disk->prng, keep_percent});
}

void sim_disk_stop_after(struct sim_disk *disk, uint64_t n)
{
    disk->mutations_until_stop = n;
}

bool sim_disk_is_stopped(const struct sim_disk *disk)
{
    return disk->is_stopped;
}

void sim_disk_fail_sync_after(struct sim_disk *disk, uint64_t n)
{
    disk->syncs_until_failure = n;
}

void sim_disk_fail_opens(struct sim_disk *disk, uint64_t count)
{
    disk->failing_opens = count;
}

static bool runs_out(uint64_t *countdown)
{
    return *countdown && --*countdown == 0;
}

int sim_disk_begin_mutation(struct sim_disk *disk)
{
    disk->mutations++;
    disk->is_stopped |= runs_out(&disk->mutations_until_stop);
    return disk->is_stopped ? EIO : 0;
}

int sim_disk_begin_sync(struct sim_disk *disk)
{
    if (!runs_out(&disk->syncs_until_failure))
        return 0;
    disk->failed_syncs++;
    return EIO;
}

int sim_disk_begin_open(struct sim_disk *disk)
{
    if (disk->is_stopped)
        return EIO;
    if (disk->failing_opens == 0)
        return 0;
    disk->failing_opens--;
    return EMFILE;
}

void sim_disk_set_capacity(struct sim_disk *disk, uint64_t bytes)
{
    disk->capacity_bytes = bytes;
}

void sim_disk_set_foreign_bytes(struct sim_disk *disk, uint64_t bytes)
{
    disk->foreign_bytes = bytes;
}

size_t sim_disk_free_blocks(const struct sim_disk *disk)
{
    uint64_t our_bytes = disk->capacity_bytes - MIN(disk->foreign_bytes, disk->capacity_bytes);
    size_t blocks = our_bytes / FS_BLOCK_SIZE;
    size_t taken = sim_tree_taken_blocks(&disk->tree);
    return blocks > taken ? blocks - taken : 0;
}
