#include "broker/upkeep/offload.h"

#include "base/duration.h"
#include "broker/broker.h"
#include "broker/copies/follower.h"
#include "broker/copies/lead.h"
#include "broker/produce/dedup.h"

/* An object outlives its trim by this long, in which reads that are under way end. */
#define SWEEP_DELAY_MS 2000
/* A deposed owner's upload can land after the sweep that should have taken it. */
#define SWEEP_AGAIN_MS (24 * MS_PER_HOUR)

static const struct segment *first_beyond_allowance(const struct partition *partition)
{
    const struct topic_config *config = partition->topic->config;
    const struct log *log = &partition->log;
    size_t first = log_first_local(log);
    if (!topic_is_offloaded(config) || first == log->segments.count)
        return NULL;
    uint64_t allowance =
        (config->settings[TOPIC_OFFLOAD] - OFFLOAD_ON) / config->settings[TOPIC_PARTITIONS];
    const struct segment *segment = &log->segments.items[first];
    return upkeep_can_rewrite(partition, segment) && log_size_bytes(log) > allowance ? segment
                                                                                     : NULL;
}

/* Ids are recalled from segments: a produce must not wait for the store, and a new copy gets no
 * object's records. */
static uint64_t upload_due_ms(const struct partition *partition)
{
    const struct segment *segment = first_beyond_allowance(partition);
    return segment ? dedup_needs_until_ms(partition, &segment->summary) : NEVER;
}

/* A copy that has not heard of the trim would need the objects, if it came to lead. */
static bool all_know_of_trim(const struct partition *partition)
{
    uint64_t sequence = partition->chores.sweep.sequence;
    if (sequence > partition->topic->broker->journal.durable_sequence ||
        lead_is_below_floor(partition) || lead_service(partition) == SERVICE_OFF)
        return false;
    for (size_t i = 0; partition->lead && i < partition->lead->followers.count; i++) {
        const struct follower *follower = partition->lead->followers.items[i];
        if ((follower_counts(follower) || follower->copy.standing >= STANDING_ELIGIBLE) &&
            (!follower->has_state || follower_oldest(follower).sequence <= sequence))
            return false;
    }
    return true;
}

static bool sweep_is_due(const struct partition *partition)
{
    const struct chores *chores = &partition->chores;
    return chores->sweep.offset &&
           host_steady_ms(partition->topic->broker->host) >= chores->sweep.due_ms &&
           all_know_of_trim(partition);
}

static void plan_sweep(struct partition *partition)
{
    struct broker *broker = partition->topic->broker;
    struct chores *chores = &partition->chores;
    chores->sweep.offset = partition->log.start_offset;
    chores->sweep.sequence = broker->journal.last_sequence;
    chores->sweep.due_ms = host_steady_ms(broker->host) + SWEEP_DELAY_MS;
    for (size_t i = 0; partition->lead && i < partition->lead->followers.count; i++)
        follower_hurry(partition->lead->followers.items[i]);
}

uint64_t offload_review(struct partition *partition, uint64_t wall_ms)
{
    struct chores *chores = &partition->chores;
    if (!partition_is_owned(partition))
        return NEVER;
    chores->has_offloaded |= topic_is_offloaded(partition->topic->config);
    uint64_t now_ms = host_steady_ms(partition->topic->broker->host);
    if (now_ms >= chores->swept_until_ms)
        chores->swept_offset = 0;
    if (chores->has_offloaded && !chores->sweep.offset &&
        partition->log.start_offset > chores->swept_offset)
        plan_sweep(partition);
    uint64_t upload_ms = upload_due_ms(partition);
    if (sweep_is_due(partition) || upload_ms <= wall_ms)
        list_append_once(&partition->topic->broker->upkeep.outgrown, &chores->outgrown);
    else if (!chores->rewrite)
        slice_replace(&chores->offload_fault, SLICE(""));
    if (chores->sweep.offset)
        return wall_ms;
    return MIN(upload_ms, chores->swept_offset ? wall_ms + chores->swept_until_ms - now_ms : NEVER);
}

static struct rewrite *plan(struct partition *partition)
{
    if (!partition_takes_writes(partition) || partition->chores.rewrite || partition->repair)
        return NULL;
    if (sweep_is_due(partition)) {
        struct rewrite *rewrite = rewrite_new(partition, REWRITE_SWEEP);
        rewrite->result.end_offset = partition->chores.sweep.offset;
        return rewrite;
    }
    if (upload_due_ms(partition) > partition->topic->broker->housekeeping_wall_ms)
        return NULL;
    const struct segment *segment = first_beyond_allowance(partition);
    struct rewrite *rewrite = rewrite_new(partition, REWRITE_UPLOAD);
    rewrite_add_source(rewrite, segment);
    rewrite->result =
        (struct segment_summary){MAX(rewrite->first_offset, segment->summary.base_offset),
                                 .form = SEGMENT_OFFLOADED, .lineage = partition->lineage};
    return rewrite;
}

struct rewrite *offload_take(struct broker *broker)
{
    struct rewrite *rewrite = NULL;
    for (struct list *link; !rewrite && (link = list_take_first(&broker->upkeep.outgrown));)
        rewrite = plan(CONTAINER_OF(link, struct partition, chores.outgrown));
    return rewrite;
}

void offload_apply(struct partition *partition, const struct segment_summary *object)
{
    struct log *log = &partition->log;
    partition->chores.has_offloaded = true;
    if (object->end_offset <= log->start_offset || object->form != SEGMENT_OFFLOADED)
        return;
    const struct segment *next = log_segment_from(log, object->end_offset);
    size_t index = next ? (size_t)(next - log->segments.items) : log->segments.count;
    size_t first_local = log_first_local(log);
    if (index > first_local) {
        flush_drop_segments(partition, first_local, index - first_local);
        index = first_local;
    }
    /* An earlier leader may have cut its objects elsewhere. */
    struct segment_summary *last = index ? &log->segments.items[index - 1].summary : NULL;
    if (!last || last->end_offset != object->end_offset) {
        ARRAY_OPEN(&log->segments, index);
        log->segments.items[index] = (struct segment){.summary = *object};
    } else if (object->base_offset <= last->base_offset) {
        *last = *object;
    }
    log->next_offset = MAX(log->next_offset, object->end_offset);
    log->last_time_ms = MAX(log->last_time_ms, object->last_time_ms);
    partition->chores.shed_sequence = partition->topic->broker->journal.last_sequence;
    cold_forget_local_reads(partition);
}

bool offload_next_change(const struct partition *partition, uint64_t *known_end,
                         struct change *change)
{
    const struct segment *segment = log_segment_from(&partition->log, *known_end);
    if (!segment || segment->summary.form != SEGMENT_OFFLOADED)
        return false;
    *change = (struct change){CHANGE_OFFLOADED, partition->log.id, .segment = segment->summary};
    *known_end = segment->summary.end_offset;
    return true;
}

static void take_result(struct partition *partition, const struct rewrite *rewrite)
{
    if (rewrite->kind == REWRITE_SWEEP) {
        /* A sweep that stopped early says so by a lower end. */
        partition->chores.swept_offset = rewrite->result.end_offset;
        partition->chores.swept_until_ms =
            host_steady_ms(partition->topic->broker->host) + SWEEP_AGAIN_MS;
        if (rewrite->result.end_offset == partition->chores.sweep.offset)
            partition->chores.sweep.offset = 0;
    } else if (rewrite->result.end_offset <= partition->log.start_offset) {
        partition->chores.swept_offset = 0;
    } else if (partition_takes_writes(partition) && partition->lineage == rewrite->result.lineage) {
        broker_record(partition,
                      &(struct change){CHANGE_OFFLOADED, rewrite->id, .segment = rewrite->result});
        offload_apply(partition, &rewrite->result);
        broker_wake_readers(partition);
    }
}

void offload_done(struct rewrite *rewrite, const char *fault, bool blames_store)
{
    struct partition *partition = rewrite->partition;
    bool has_failed = rewrite->outcome != REWRITE_DONE;
    if (partition) {
        slice_replace(&partition->chores.offload_fault, slice_of(has_failed ? fault : ""));
        if (!has_failed)
            take_result(partition, rewrite);
    }
    /* The store's lane does the waiting then. */
    if (blames_store)
        rewrite->outcome = REWRITE_DONE;
    rewrite_end(rewrite);
}
