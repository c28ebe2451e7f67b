/* change.h: one change to a partition's durable state. The journal is a list of changes, and a
 * checkpoint is the shortest such list that gives the same state.
 *
 *     | kind | topic id | partition | the kind's fields, as varints | a batch, for CHANGE_APPEND
 */
#ifndef LEAT_FORMAT_CHANGE_H
#define LEAT_FORMAT_CHANGE_H
#include "format/batch.h"
#include "model/copies.h"

/* Stored by number: add new ones at the end. */
enum change_kind {
    CHANGE_APPEND,    /* A batch, and where in which segment it goes. */
    CHANGE_DELIVERED, /* A group leased out these offsets. */
    CHANGE_SETTLED,   /* A group is done with these offsets. */
    CHANGE_TRIM,      /* Offsets below `start_offset` are gone. */
    CHANGE_RESET,     /* Checkpoints only: the partition is empty but for these bounds. */
    CHANGE_SEGMENT,   /* Checkpoints only: it has this segment. */
    CHANGE_DROP,      /* Checkpoints only: the whole topic is gone. */
    CHANGE_COMMITTED, /* An earlier unit held these offsets, and was synced. */
    CHANGE_PLAN,      /* A port reads these offsets under this version of its link. */
    CHANGE_CURSOR,    /* A port has come this far. */
    CHANGE_MARK,      /* It holds a stream's records up to this number. */
    CHANGE_FORGET,    /* It has no leases, cursors or marks. */
    CHANGE_CLEAR,     /* Nor records: this node's copy is gone. The next has this lineage. */
    CHANGE_LINEAGE,   /* This node's copy is of this lineage. */
    CHANGE_EPOCH,     /* A leader began at this offset. */
    CHANGE_AGREED,    /* The log is replicated, and committed up to this offset. */
    CHANGE_TRUNCATE,  /* What lies after this epoch and offset is gone. */
    CHANGE_DAMAGED,   /* Checkpoints only: this copy may have lost anything. */
    CHANGE_HELD,      /* A group's offset has failed, and may wait until some time. */
    CHANGE_LEAVING,   /* It is on its way to another topic. */
    CHANGE_POSITION,  /* The group starts afresh at this offset. */
    CHANGE_STRIPES,   /* A group is done with every other one of these ranges. */
    CHANGE_OFFLOADED, /* The object store has this segment, and no copy needs its offsets. */
    CHANGE_REVISION,  /* Its leases and cursors have come this far. */
    CHANGE_KIND_COUNT,
};

/* The most that change_put writes. */
#define CHANGE_FIELDS_SIZE_MAX ((size_t)96)
/* And this much more for a plan, or their size for a reason or stripes. */
#define PLAN_SCHEMAS_SIZE_MAX ((size_t)128)
#define DELIVERED_COUNT_MAX 4096        /* In one change, since each of them takes memory. */
#define PLAN_OPEN ((uint64_t)INT64_MAX) /* As a plan's end. */

/* What a port did with a message. Stored by number. */
enum fate {
    FATE_SENT,
    FATE_FILTERED,
    FATE_ELSEWHERE, /* The dispatch gave it to other ports. */
    FATE_SKIPPED,   /* It was damaged or erased, or its destination was gone. */
    FATE_EXPIRED,   /* Retention or compaction came first. */
    FATE_COUNT,
};

struct progress {
    uint64_t offset;
    uint64_t fates[FATE_COUNT]; /* Of all messages from the link's start up to there. */
};

struct planned_range {
    uint64_t version_id; /* 0 only ends the open plan at `first`. */
    uint64_t first;
    uint64_t end;
    /* For each port, the version of its destination's schema, as two little-endian bytes. Those
     * left out at the end are 0. */
    struct slice schemas;
};

/* Stored by number. */
enum segment_form {
    SEGMENT_PLAIN,     /* The journal's batches, end to end. */
    SEGMENT_PACKED,    /* See pack.h. */
    SEGMENT_OFFLOADED, /* A pack in the object store. */
    SEGMENT_FORMS,
};

struct segment_summary {
    uint64_t base_offset;
    uint64_t end_offset; /* Its last offset plus 1. */
    uint64_t size;       /* Of its file. */
    uint64_t first_time_ms;
    uint64_t last_time_ms;
    bool is_cut; /* Its file goes on with batches that were truncated. */
    bool has_ids;
    bool has_parts;
    enum segment_form form;
    /* The rest is for packs. */
    uint32_t lineage;
    uint64_t serial;    /* Above that of any pack which it replaced. */
    uint64_t clean_end; /* It has no message that one below this offset supersedes. */
};

struct mark {
    uint64_t stream;
    uint64_t end;
    uint64_t time_ms;      /* When it last rose. */
    uint64_t first_offset; /* These two are where its last parcel lies. */
    uint64_t end_offset;
    bool is_tentative; /* That may yet be truncated. */
};

/* Stored by number. */
enum parting_kind {
    PARTING_DEAD,
    PARTING_BACK,   /* To the group that it died in. */
    PARTING_ONWARD, /* As a new message. */
    PARTING_KINDS,
};

/* Where a message that leaves its group goes. */
struct parting {
    uint64_t number; /* 0 if it does not. */
    uint64_t topic_id;
    uint64_t group;
    uint32_t spread; /* The partitions that the topic had. */
    enum parting_kind kind;
};

struct change {
    enum change_kind kind;
    struct partition_id partition;
    union {
        struct {
            uint64_t segment_base;
            uint64_t position;
            struct slice batch; /* Runs to the end of the input; change_put leaves it out. */
        } append;
        struct {
            uint64_t group;
            uint64_t first;
            uint64_t count;
            uint64_t deliveries; /* Of each offset so far; only for CHANGE_DELIVERED. */
        } range;
        struct {
            uint64_t start_offset;
            uint64_t next_offset;  /* 0 for CHANGE_TRIM. */
            uint64_t last_time_ms; /* 0 for CHANGE_TRIM. */
        } bounds;
        struct {
            uint64_t group;
            uint64_t first;
            struct slice
                lengths; /* Pairs of varints: how many are passed over, and then settled. */
        } stripes;
        struct segment_summary segment;
        struct mark mark;
        struct {
            uint32_t lineage;
            uint32_t first_lineage; /* In which the copy was last empty. */
        };
        struct tip tip;
        struct revision revision;
        struct {
            uint64_t group;
            uint64_t offset;
            uint64_t until_ms;      /* For CHANGE_HELD; 0 is no delay. */
            uint64_t left_ms;       /* The most that this can be, whatever a clock says. */
            uint64_t seek_id;       /* For CHANGE_POSITION, which also has the last number. */
            struct parting parting; /* For CHANGE_LEAVING. */
            struct slice reason;
        } lease;
        struct {
            uint64_t port_id;
            struct planned_range plan; /* For CHANGE_PLAN. */
            struct progress progress;  /* For CHANGE_CURSOR, as is the next. */
            uint64_t copied_end;       /* Copies below it exist, wherever the cursor stands. */
            uint64_t reach;            /* Copies below it may be on other nodes, */
            uint32_t spread;           /* and were spread over their partitions like this. */
        } cursor;
    };
};

/* Extends it by its next batch, in all but its size. An empty one ends at its base. */
void segment_summary_add(struct segment_summary *summary, const char *batch);

void change_put(struct buffer *out, const struct change *change);
/* Takes one change off the front of `in`. An append whose batch is not the one that was stamped
 * for its place is refused; its records are checked only when they are read. */
bool change_take(struct slice *in, struct change *change);
/* Whether it is about one group's leases. */
bool change_is_about_leases(enum change_kind kind);
/* Those, and a link's plans and cursors. */
bool change_is_about_readers(enum change_kind kind);
/* Whether all of the list can be read, and is about that partition's leases, cursors and marks. */
bool change_list_is_state(struct slice changes, struct partition_id id);
/* Whether a change to a range of offsets carries on where `run`, if that has any, ends. */
bool change_extends(const struct change *run, const struct change *change);
/* Takes the next settled range off a CHANGE_STRIPES. It ends at the new `stripes.first`. */
bool change_take_stripe(struct change *change, uint64_t *first);
/* Where the batch of a CHANGE_APPEND goes. */
struct batch_place change_place(const struct change *change);
#endif
