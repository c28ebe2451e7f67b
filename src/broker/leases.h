/* leases.h: one group's progress through one partition.
 *
 * Offsets are handed out in order, so the state is a mark, `next`, and the offsets below it that
 * are still open. All others below it are settled. Memory follows the open ones, never the backlog,
 * and a slow message holds up no other.
 *
 * Offsets that cannot be read are skipped. This process then treats them as settled, but nothing
 * on disk says so: the next one finds a gap below the mark, and offers it again. */
#ifndef LEAT_BROKER_LEASES_H
#define LEAT_BROKER_LEASES_H
#include <stdbool.h>

#include "base/pair_heap.h"
#include "broker/runs.h"

enum lease_state { LEASE_READY, LEASE_HELD, LEASE_SETTLED };

struct lease {
    uint64_t offset;
    uint64_t nonce;       /* New for each delivery. */
    uint64_t deadline_ms; /* On the steady clock. */
    uint32_t deliveries;
    enum lease_state state;
};

/* A zeroed one has delivered nothing. */
struct leases {
    uint64_t next;
    ARRAY(struct lease) entries; /* By offset. Settled ones are swept out in bulk. */
    size_t first_open;           /* No entry before this index is open. */
    size_t open_count;
    size_t held_count;
    /* Both heaps may hold pairs that no longer apply; `entries` decides. */
    pair_heap ready;     /* (offset, 0) */
    pair_heap deadlines; /* (deadline, offset) */

    struct runs gaps; /* Below the mark and open, but never delivered, so without an entry. */
    struct runs skipped;
};

struct lease_caps {
    uint64_t in_flight;
    uint64_t acked_ahead; /* 0 is no cap. */
};

/* Lists up to `max` offsets below `end` that may be leased now, lowest first. Grants nothing. */
size_t leases_offer(struct leases *leases, uint64_t end, struct lease_caps caps, uint64_t *offsets,
                    size_t max);
/* How often an offered offset was delivered so far. */
uint32_t leases_deliveries(const struct leases *leases, uint64_t offset);
/* Leases an offered offset. They must be granted in the order of the offer. */
void leases_grant(struct leases *leases, uint64_t offset, uint64_t nonce, uint64_t deadline_ms);

/* The live lease that this offset and nonce name, or NULL. Valid until the next change. */
struct lease *leases_find_held(struct leases *leases, uint64_t offset, uint64_t nonce,
                               uint64_t now_ms);
void leases_extend(struct leases *leases, struct lease *lease, uint64_t deadline_ms);
void leases_release(struct leases *leases, struct lease *lease);
/* Settles every offset from `first` up to `end`, leased or not. Returns how many were not settled
 * or skipped before. */
uint64_t leases_settle(struct leases *leases, uint64_t first, uint64_t end);
/* Skips those from `first` up to `end` that could be leased. Returns how many. */
uint64_t leases_skip(struct leases *leases, uint64_t first, uint64_t end);

/* Releases the leases that ran out. Returns when to call again, or NEVER. */
uint64_t leases_expire(struct leases *leases, uint64_t now_ms);
/* Recalls a delivery from before a restart: the offset is open and ready, unless it is settled. */
void leases_restore(struct leases *leases, uint64_t offset, uint32_t deliveries);
/* Holds an offset that is ready, under another node's nonce. leases_reindex must follow the last.
 */
void leases_adopt(struct leases *leases, uint64_t offset, uint64_t nonce, uint64_t deadline_ms);
/* Rebuilds everything from the open entries. */
void leases_reindex(struct leases *leases);
/* The first offsets from `offset` up to the mark that a restart must not take for settled. */
bool leases_owed_from(const struct leases *leases, uint64_t offset, struct run *owed);

/* The lowest offset that is not settled. */
uint64_t leases_frontier(const struct leases *leases);
/* How many offsets above the frontier are settled. */
uint64_t leases_acked_ahead(const struct leases *leases);
/* Gives memory back if nothing is open. */
void leases_shrink(struct leases *leases);
void leases_free(struct leases *leases);
#endif
