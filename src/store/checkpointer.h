/* checkpointer.h: decides when to checkpoint, and sees each checkpoint through: cut the journal,
 * wait until the cut is durable and flushed, sync the segments, write the older file. */
#ifndef LEAT_STORE_CHECKPOINTER_H
#define LEAT_STORE_CHECKPOINTER_H
#include "store/checkpoint_file.h"
#include "store/lane.h"

struct checkpointer {
    struct lane lane;
    struct checkpoint_file files[CHECKPOINT_SLOTS];

    bool under_way;
    struct checkpoint_plan plan;
    struct checkpoint_mark mark;
    struct checkpoint_file target; /* The job's copy of the older file's state. */

    uint64_t journal_bytes_at_cut;
    uint64_t due_ms;
    bool took_last; /* Since the stop began. */
};

void checkpointer_init(struct checkpointer *checkpointer, struct store *store);
void checkpointer_poll(struct checkpointer *checkpointer);
/* Checkpoints on this thread, for recovery. Everything must be flushed. */
bool checkpointer_run_now(struct checkpointer *checkpointer);

const struct checkpoint_file *checkpointer_newer_file(const struct checkpointer *checkpointer);
/* The journal files before this number are needed by neither checkpoint. */
uint64_t checkpointer_first_needed_file(const struct checkpointer *checkpointer);
bool checkpointer_awaits_journal(const struct checkpointer *checkpointer);
bool checkpointer_awaits_flush(const struct checkpointer *checkpointer);
#endif
