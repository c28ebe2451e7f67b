/* journal_writer.h: puts the broker's units on disk, one write and one sync at a time, and keeps
 * files ready for them. */
#ifndef LEAT_STORE_JOURNAL_WRITER_H
#define LEAT_STORE_JOURNAL_WRITER_H
#include "store/journal_scan.h"
#include "store/lane.h"

struct journal_writer {
    struct lane writing;
    struct journal_file current;
    uint64_t position;
    struct slice unit;
    uint64_t started_us;
    bool blocked; /* A unit waits for a file. */

    struct lane preparing;
    ARRAY(uint64_t) filled; /* The numbers of the files before `current`, rising. */
    ARRAY(struct journal_file) spares;
    uint64_t next_number;
    uint64_t recycled_number; /* What `prepared` is made from, or 0. */
    struct journal_file prepared;

    uint32_t salt;
    uint64_t written_bytes;
};

void journal_writer_init(struct journal_writer *writer, struct store *store);
/* Opens the files from where recovery ended, or makes the first. `first_number` is the least that a
 * new file may have. */
bool journal_writer_open(struct journal_writer *writer, const struct journal_listing *listing,
                         const struct journal_end *end, uint64_t first_number);
void journal_writer_poll(struct journal_writer *writer);
/* Writes what is due on this thread, for recovery. */
bool journal_writer_run_now(struct journal_writer *writer);
/* Whether only a checkpoint can give it another file. */
bool journal_writer_is_starved(const struct journal_writer *writer);
/* Whether a write has been under way for so long that others should not wait for this node. */
bool journal_writer_hangs(const struct journal_writer *writer);
/* Whether every change so far is on disk. */
bool journal_writer_is_idle(const struct journal_writer *writer);
uint64_t journal_writer_disk_bytes(const struct journal_writer *writer);
void journal_writer_close(struct journal_writer *writer);
#endif
