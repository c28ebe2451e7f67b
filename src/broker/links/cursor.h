/* cursor.h: one port's place in one partition of its source, and the plans that lie ahead of it.
 *
 * A plan says which version of the link applies to a range of offsets. All ports of a route change
 * plans at the same offset, so each message meets one version, however far apart the ports are.
 * Where one port takes what the others' destinations refuse, a plan fixes their schemas too. */
#ifndef LEAT_BROKER_LINKS_CURSOR_H
#define LEAT_BROKER_LINKS_CURSOR_H
#include "broker/topic.h"
#include "meta/link.h"

struct cursor_plan {
    uint64_t version_id;
    uint64_t first;
    uint64_t end;
    struct slice schemas;  /* Its own copy of a planned_range's. */
    uint64_t end_sequence; /* Until that unit is durable, a crash would open it again. */
};

/* The message at a cursor is one that its destination's schema refuses. */
struct block {
    bool is_doubtful; /* The route or a schema has changed since. */
    char reason[];
};

struct cursor {
    struct partition *source;
    uint64_t port_id;
    const struct link *link; /* NULL while the catalogue does not know the port. */
    uint64_t ended_at;       /* Orders those that have no link. */
    /* By offset. What lies between them is other ports' business. */
    ARRAY(struct cursor_plan) plans;
    uint64_t copied_end;
    uint64_t reach;            /* See shipment.h. */
    uint32_t spread;           /* Below that, as cursor_spread gives it. */
    uint64_t spread_from;      /* Earlier copies may have had another. */
    struct shipment *shipment; /* Or NULL. */

    /* Progress moves from `written`, which is in the journal buffer, to `durable`. */
    struct progress written;
    uint64_t written_sequence;
    struct progress syncing;
    uint64_t syncing_sequence;
    struct progress durable;

    struct list ready; /* Links in the broker's lists. */
    struct list unsynced;
    struct timer gate; /* It sleeps on one of these while it lingers, or nothing is due. */
    struct timer wall_gate;
    uint64_t patient_until_ms; /* With a missing file; 0 while none is. */
    struct block *block;       /* Or NULL. It is found anew after a start. */
    struct inquiry *inquiry;   /* Or NULL. */

    uint64_t known_time_ms; /* Of a record at or before the oldest that it has to send. */
    bool wants_time;        /* A read that is under way may tell a better one. */
};

void cursors_init(struct partition *partition);
void cursors_free(struct partition *partition);
/* NULL if there is none. */
struct cursor *cursor_find(const struct partition *partition, uint64_t port_id);
struct cursor *cursor_ensure(struct partition *partition, uint64_t port_id);
void cursor_remove(struct cursor *cursor);
/* Takes it out of the queue, and off its timers. */
void cursor_halt(struct cursor *cursor);
void cursor_block(struct cursor *cursor, struct slice reason);

/* Ends the open plan where this one starts. `sequence` is the unit that says so. */
void cursor_add_plan(struct cursor *cursor, struct planned_range range, uint64_t sequence);
/* Whether nothing will be read under it any more, even after a crash. */
bool cursor_has_finished(const struct cursor *cursor, const struct cursor_plan *plan);
/* The plan that has no end yet, or NULL. */
const struct cursor_plan *cursor_open_plan(const struct cursor *cursor);
/* The first that it has not finished writing, or NULL. */
const struct cursor_plan *cursor_next_plan(const struct cursor *cursor);
/* No offset from here on has been decided on. */
uint64_t cursor_furthest_offset(const struct cursor *cursor);

/* Added to a port's id in the origin of its copies, which prove nothing about another lineage. */
static inline uint64_t cursor_origin_salt(const struct partition *source)
{
    return source->lineage * GOLDEN_STEP;
}

/* Its written progress, as a CHANGE_CURSOR. */
struct change cursor_change(const struct cursor *cursor);
void cursor_apply(struct cursor *cursor, const struct change *change);
/* Moves it on, and tells the journal. */
void cursor_write(struct cursor *cursor, const struct progress *progress, uint64_t now_ms);
/* Takes in what has become durable, here and on the followers. */
void cursor_commit(struct cursor *cursor);

/* All that decides where a copy goes, besides its record. */
static inline uint32_t cursor_spread(size_t target_partitions, size_t source_partitions)
{
    return (uint32_t)(2 * target_partitions + (target_partitions == source_partitions));
}
#endif
