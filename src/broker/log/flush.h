/* flush.h: what the segment files need to catch up with the journal: writes, and removals. */
#ifndef LEAT_BROKER_LOG_FLUSH_H
#define LEAT_BROKER_LOG_FLUSH_H
#include "broker/topic.h"

enum disposal_kind {
    DISPOSE_SEGMENT,
    DISPOSE_PACK,
    DISPOSE_TOPIC,
    SET_TOPIC_ASIDE,
    SET_PARTITION_ASIDE
};

struct disposal {
    enum disposal_kind kind;
    struct segment_id segment; /* As much of it as the kind names. */
    uint64_t sequence;         /* The journal unit that must be durable first. */
    uint64_t serial;           /* Of a pack. */
};

/* Batches that lie end to end in one segment. */
struct flush_run {
    struct batch_place place;
    size_t first_batch;
    size_t batch_count;
    bool is_patch; /* It may make the file anew, wherever it starts. */
};

/* Doing one twice, or in part, does no harm. Its batches are valid until flush_done. */
struct flush_plan {
    uint64_t sequence; /* It covers the journal up to this unit. */
    ARRAY(struct disposal) disposals;
    ARRAY(struct flush_run) runs;
    ARRAY(struct slice) batches;
    struct buffer patch; /* Holds those of a repair. */
};

/* The partition's tail has grown by a batch: reserves the disk space that it will take. */
void flush_note_append(struct partition *partition);
/* Drops the first `count` batches of the tail, and returns their reserve. */
void flush_drop_tail(struct partition *partition, size_t count);
/* Drops those that end above `offset`. No flush or checkpoint may be counting on them. */
void flush_cut_tail(struct partition *partition, uint64_t offset);
/* Queues files for removal, once all that is in the journal buffer now is durable. */
void flush_dispose(struct broker *broker, enum disposal_kind kind, struct segment_id segment);
/* The same for a segment's own, in whichever form it has any. */
void flush_dispose_files(struct broker *broker, struct partition_id id,
                         const struct segment_summary *segment);
/* Takes segments out of the log, with their files and with what the tail has for them. */
void flush_drop_segments(struct partition *partition, size_t index, size_t count);
bool flush_is_setting_aside(const struct broker *broker, struct partition_id id);

/* Whether there is so much to write, or anything to remove, that a flush should not wait. */
bool flush_is_pressing(const struct broker *broker);
/* Overwrites `plan`. One flush at a time; a failed one is simply planned again. */
void flush_prepare(struct broker *broker, struct flush_plan *plan);
void flush_done(struct broker *broker, const struct flush_plan *plan);
void flush_plan_free(struct flush_plan *plan);
#endif
