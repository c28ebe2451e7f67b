/* copier.h: one step of a cursor. It reads a few records, decides on each, and puts the copies and
 * its new place into one journal unit. So a crash leaves both or neither. Copies for other nodes
 * become a shipment instead. */
#ifndef LEAT_BROKER_LINKS_COPIER_H
#define LEAT_BROKER_LINKS_COPIER_H
#include "broker/links/cursor.h"

struct moment {
    uint64_t steady_ms;
    uint64_t wall_ms;
};

/* The memory that steps work in. */
struct copier *copier_new(void);
/* Takes NULL too. */
void copier_free(struct copier *copier);

/* Call it before the first step of each poll. */
void copier_begin(struct copier *copier);
/* The bytes that it has handled since. */
size_t copier_work(const struct copier *copier);
/* The cursor has a link, and a plan that it has not finished. Returns how long to wait before the
 * next step: NEVER while a read is under way. */
uint64_t copier_step(struct copier *copier, struct cursor *cursor, const struct moment *now);
/* For a cursor with no step open or unsynced: takes the spread that its next step would have. */
void copier_foresee_spread(struct cursor *cursor);
#endif
