/* copies.h: where a replicated partition's copies are, and how far each can be trusted. */
#ifndef LEAT_MODEL_COPIES_H
#define LEAT_MODEL_COPIES_H
#include "model/topic_config.h"

#define COPIES_MAX (TOPIC_REPLICAS_MAX + 1) /* While one moves. */

/* Stored by number, and compared. */
enum standing {
    STANDING_NEW,      /* It has never caught up, so no floor counts on it. */
    STANDING_BEHIND,   /* It may lack what was committed. */
    STANDING_ELIGIBLE, /* Nothing was committed since it left the in-sync set. */
    STANDING_IN_SYNC,
    STANDING_COUNT,
};

struct copy {
    uint32_t member;
    /* Rises when its node starts, and when it is made anew. Either ends its session with the
     * leader. */
    uint16_t starts;
    uint8_t standing;
    bool is_suspect;   /* Its node has started since it last proved what it holds. */
    bool is_outdated;  /* Consumers are served without it, so it may lack acks. */
    bool has_reported; /* Its tip, in this search for a leader. */
};

/* The end of a copy's log. */
struct tip {
    uint32_t epoch;
    uint64_t offset;
};

/* How far a copy's leases and cursors have come. Only leaders count it up. */
struct revision {
    uint32_t epoch;
    uint64_t number;
};

struct copies {
    uint32_t count;   /* 0 for a partition that is not replicated. */
    uint32_t epoch;   /* Each has one leader, in one life of its process. */
    uint32_t version; /* Rises with every change, which voids those made for the one before. */
    bool is_leaderless;
    bool is_stranded;    /* The leader reaches too few to commit, so another copy may bid. */
    bool may_have_rival; /* It has become a single copy, and an old leader may still be leasing. */
    bool was_yielded; /* The last leader gave this epoch away, and had stopped leasing by then. */
    uint32_t heir;    /* The member that the leader should yield to, or 0. */
    uint32_t leaver;  /* The member whose copy a move replaces, or 0. */
    uint32_t fullest; /* Of those that have reported, or 0. */
    struct tip fullest_tip;
    struct revision fullest_revision;
    struct copy items[COPIES_MAX];
};

/* Declares `copy` as each in turn. */
#define COPIES_EACH(copy, copies)                                                                  \
    for (__typeof__(*(copies)->items) *(copy) = (copies)->items;                                   \
         (copy) < (copies)->items + (copies)->count; (copy)++)

/* NULL if that member has none. */
const struct copy *copies_find(const struct copies *copies, uint32_t member);
/* Those of that standing or a better one. */
uint32_t copies_count(const struct copies *copies, enum standing standing);
/* How many must be in sync for a produce at that level. */
uint32_t copies_floor(const struct copies *copies, const struct topic_config *topic,
                      enum acks level);
/* The least of those: with fewer, nothing is committed. */
uint32_t copies_commit_floor(const struct copies *copies, const struct topic_config *topic);
/* Whether it may lead without comparing tips. One that is outdated may only if all others are. */
bool copies_trust(const struct copies *copies, const struct copy *copy);
/* Whether that member's copy is known to hold all that was committed, and the acks that are left.
 */
bool copies_may_lead(const struct copies *copies, uint32_t member);

/* As far as the catalogue knows, it has all that was committed, and the acks too. */
static inline bool copy_is_current(const struct copy *copy)
{
    return copy && copy->standing >= STANDING_ELIGIBLE && !copy->is_outdated;
}

static inline bool copy_is_caught_up(const struct copy *copy)
{
    return copy && copy->standing == STANDING_IN_SYNC && !copy->is_suspect;
}

#endif
