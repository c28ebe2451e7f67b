/* member_config.h: what the cluster knows of a node, and of where a partition is. */
#ifndef LEAT_MODEL_MEMBER_CONFIG_H
#define LEAT_MODEL_MEMBER_CONFIG_H
#include "model/copies.h"

#define MEMBERS_MAX 128
#define MEMBER_NAME_MAX 64
#define MEMBER_ADDRESS_MAX 300
#define MEMBER_RACK_MAX 64
/* The number of a node that began alone. */
#define FOUNDER 1
#define VOTERS_MIN 3
#define MOVES_MAX 8

/* Why a node cannot leave. Stored as bits: add new ones at the end. */
enum hindrance {
    HINDRANCE_BELOW_MIN_VOTERS,
    HINDRANCE_NO_HEALTHY_MAJORITY,
    HINDRANCE_NO_RECEIVERS,
    HINDRANCE_OWNER_DEAD,
    HINDRANCE_BELOW_REPLICAS,
    HINDRANCE_MOVE_TARGET, /* From here on, they only delay it. */
    HINDRANCE_DISPATCH_BACKLOG,
    HINDRANCE_STATUS_UNAVAILABLE,
    HINDRANCE_MOVE_BUDGET_FULL,
    HINDRANCE_LEADER_TRANSFER,
    HINDRANCE_COUNT,
};

struct member {
    uint32_t number; /* Its id in Raft, and in placements. Never 0, and new with each disk. */
    uint64_t log_id; /* One life of its metadata: a wiped disk has another. */
    struct slice name;
    struct slice address; /* For other nodes. */
    struct slice url;     /* For clients. */
    struct slice rack;    /* Empty if it has none. */
    uint32_t version_max; /* The newest that it speaks; 0 until it has said. */
    bool is_dead;
    bool is_draining;
    bool is_removed; /* It is remembered only to keep that disk out. */
    uint32_t hindrances;
    /* Rises with each drain. It may have accepted messages since an earlier one found it empty. */
    uint32_t drain_number;
};

struct placement {
    uint32_t owner;  /* Of copies, the leader; or the last one, while there is none. */
    uint32_t target; /* 0 unless it is moving. */
    uint64_t move_id;
    uint64_t move_started_ms;
    /* Rises when either end of the move starts anew, which voids what they had agreed on. */
    uint32_t attempt;
    /* Rises with each accepted loss. Offsets from `lineage_start` on may have named other messages
     * in the one before. */
    uint32_t lineage;
    uint64_t lineage_start;
    bool is_pinned; /* It was moved by hand, so balance is found with others. */
    struct copies copies;
};

/* Such a name is safe as it stands in a path, a JSON string and a metric's label. */
bool member_name_is_valid(struct slice name);

static inline bool member_can_receive(const struct member *member)
{
    return member && !member->is_dead && !member->is_draining;
}

static inline bool placement_is_led_by(const struct placement *placement, uint32_t member)
{
    return placement->owner == member && !placement->copies.is_leaderless;
}

/* Whether the member has a copy, or is getting one. */
static inline bool placement_has(const struct placement *placement, uint32_t member)
{
    return placement->owner == member || placement->target == member ||
           copies_find(&placement->copies, member);
}

/* The member that a move takes it from. */
static inline uint32_t placement_source(const struct placement *placement)
{
    return placement->copies.leaver ? placement->copies.leaver : placement->owner;
}

/* Where it is, or will be. */
static inline uint32_t placement_home(const struct placement *placement)
{
    return placement->target ? placement->target : placement->owner;
}
#endif
