/* sim_disk.h: a disk in memory behind struct fs, which loses all that a real one may lose.
 * It is for one thread. The same seed and the same calls give the same results. */
#ifndef LEAT_TESTS_SIM_DISK_H
#define LEAT_TESTS_SIM_DISK_H
#include "store/fs.h"

struct sim_disk;

struct sim_disk_counts {
    uint64_t mutations;    /* Calls of the kinds that sim_disk_stop_after counts. */
    uint64_t failed_syncs; /* By sim_disk_fail_sync_after. */
    uint64_t open_files;
    uint64_t used_bytes; /* In whole blocks, without the foreign bytes. */
};

/* An empty disk of 1 TiB. */
struct sim_disk *sim_disk_new(uint64_t seed);
void sim_disk_free(struct sim_disk *disk);
/* Valid as long as the disk, across crashes. */
struct fs *sim_disk_fs(struct sim_disk *disk);
struct sim_disk_counts sim_disk_counts(const struct sim_disk *disk);

/* Calls `interlude` before each open, sync, rename and remove. It may use the disk, as another
 * thread would at that moment. */
void sim_disk_set_interlude(struct sim_disk *disk, void (*interlude)(void *context), void *context);

/* Crashes. Both end a stop, and disarm the three faults below. Files that were open give EBADF
 * from then on, and closing them does nothing. Closing a live process's file twice aborts. */

/* The process dies. What it did not sync stays visible, and stays unsynced. */
void sim_disk_kill(struct sim_disk *disk);
/* Keeps what was synced. Of the rest it keeps all, nothing, or any part:
 * - each 512-byte sector in any version since the last sync, or zeros if it had none;
 * - a truncation or not, and any size between the synced and the current one;
 * - each create, remove and rename whole or not at all, in order only among those that share a
 *   name. A rename is sure once both directories were synced.
 * A directory that loses its name takes its content along. */
void sim_disk_power_cut(struct sim_disk *disk);

/* Faults. `n` counts from 1 for the next such call, and 0 disarms. */

/* The nth write, allocate, sync, create, truncate, rename, remove, make_directory or
 * sync_directory has part of its effect or none. It and every later call give EIO. */
void sim_disk_stop_after(struct sim_disk *disk, uint64_t n);
bool sim_disk_is_stopped(const struct sim_disk *disk);
/* The nth sync or sync_directory gives EIO. As on Linux, a file's dirty sectors stay readable but
 * count as clean: no later sync saves them, unless they are written again. */
void sim_disk_fail_sync_after(struct sim_disk *disk, uint64_t n);
/* The next `count` calls that need a descriptor (open, list, sync_directory) give EMFILE. */
void sim_disk_fail_opens(struct sim_disk *disk, uint64_t count);

/* Space, in blocks of FS_BLOCK_SIZE. Holes and names take none. A removed file's blocks are free
 * once it is closed. A write that finds no block writes what fits, and gives ENOSPC. */

void sim_disk_set_capacity(struct sim_disk *disk, uint64_t bytes);
/* What other programs hold. */
void sim_disk_set_foreign_bytes(struct sim_disk *disk, uint64_t bytes);

/* Inspection and damage. These pass by every fault, limit and count, and their changes are
 * durable at once. Unless it says otherwise, the file and the range must exist. */

/* Appends the path of every file, each with a NUL after it. */
void sim_disk_list_files(struct sim_disk *disk, struct buffer *paths);
/* Replaces `content` with the file's. False if there is no such file. */
bool sim_disk_read_file(struct sim_disk *disk, const char *path, struct buffer *content);
/* Replaces the file's content. Makes the file and its directories if they are missing. */
void sim_disk_put_file(struct sim_disk *disk, const char *path, struct slice content);
/* Inverts some of the byte's bits. */
void sim_disk_flip_byte(struct sim_disk *disk, const char *path, uint64_t position);
void sim_disk_overwrite(struct sim_disk *disk, const char *path, uint64_t position,
                        struct slice bytes);
void sim_disk_truncate(struct sim_disk *disk, const char *path, uint64_t size);
void sim_disk_delete(struct sim_disk *disk, const char *path);
#endif
