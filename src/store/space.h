/* space.h: watches the disk's free space, tells the broker how much it may accept, and holds the
 * ballast: space of our own, to finish accepted work with when someone else fills the disk. */
#ifndef LEAT_STORE_SPACE_H
#define LEAT_STORE_SPACE_H
#include "store/lane.h"
#include "store/set_aside.h"

struct space_probe {
    bool drop_ballast;
    bool may_make_ballast;
    bool tally_set_aside;
    bool has_ballast;
    uint64_t available_bytes;
    struct set_aside_tally set_aside;
};

struct space {
    struct lane lane;
    struct space_probe probe; /* The job's. */
    struct space_probe known; /* Its last result. */
    uint64_t probed_ms;
    uint64_t tally_due_ms;
    uint64_t flushed_bytes_at_probe;
    uint64_t reserved_bytes_at_probe;
    bool ran_out;
    bool full;
};

void space_init(struct space *space, struct store *store);
void space_poll(struct space *space);
/* Probes on this thread, for recovery. */
bool space_run_now(struct space *space);
/* A write found no space: stops produce, and gives up the ballast. */
void space_ran_out(struct space *space);
/* Whether produce is refused, or soon will be. */
bool space_is_full(const struct space *space);
#endif
