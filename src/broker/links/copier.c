#include "broker/links/copier.h"

#include "base/memory.h"
#include "broker/broker.h"
#include "broker/links/decision.h"
#include "broker/links/shipment.h"
#include "broker/produce/packer.h"
#include "broker/produce/produce.h"
#include "broker/upkeep/retention.h"

/* What a link skips is gone for its destination, so it gives a missing file time to come back. */
#define MISSING_FILE_RETRY_MS 2000
#define INQUIRY_RETRY_MS 100
#define KEPT_BYTES (512 * KIB)
/* What a step costs beside its records. */
#define STEP_WORK 512
/* A step of a schema check takes as long as reading this many bytes. */
#define WORK_PER_CHECK_STEP 2
/* A step to a remote fills about one request, however little of the log its lane takes. */
#define EXPORT_RECORDS 1000
#define EXPORT_BYTES (640 * KIB)
#define EXPORT_WORK (4 * MIB)
#define EXPORT_RETRY_MS 50

struct copier {
    struct window window;
    struct packer packer;
    uint64_t offsets[PACKER_RECORDS_MAX]; /* Of its records, in their source. */
    struct decision_scratch scratch;
    ARRAY(struct slice) made; /* What the packer borrows that is in no record. */
};

struct copy_step;

/* All that differs between copies for this cluster's topics and for a remote child. */
struct sink {
    /* Whether too much is on its way for a step to begin. */
    bool (*is_backed_up)(const struct broker *broker);
    /* For one more, after `count` records that took `work`. */
    bool (*has_room)(const struct copy_step *step, size_t count, size_t work);
    uint32_t (*choose_partition)(const struct copy_step *step, const struct topic *target,
                                 struct slice key);
    /* Leaves the cursor a shipment, or the packer batches for the journal. */
    void (*pack)(struct copy_step *step);
    /* It may refuse copies for long. A loss then gets a step of its own, or it would wait for them,
     * and be counted and logged at each try. */
    bool may_stay_down;
};

struct copy_step {
    const struct sink *sink;
    struct copier *copier;
    struct cursor *cursor;
    struct decider decider;
    struct progress progress;
    size_t bytes; /* Of its copies. */
    bool has_met_void;
    struct slice block_reason; /* Empty unless it has met a block. */
};

struct copier *copier_new(void)
{
    return NEW(struct copier);
}

void copier_free(struct copier *copier)
{
    if (!copier)
        return;
    buffer_free(&copier->window.scratch);
    decision_scratch_free(&copier->scratch);
    ARRAY_FREE(&copier->made);
    packer_free(&copier->packer);
    free(copier);
}

void copier_begin(struct copier *copier)
{
    copier->window.partition = NULL;
    copier->window.work = 0;
    buffer_reset(&copier->window.scratch, KEPT_BYTES);
    buffer_reset(&copier->packer.batches, KEPT_BYTES);
}

size_t copier_work(const struct copier *copier)
{
    return copier->window.work;
}

static uint32_t spread_over(const struct topic *target, const struct partition *source)
{
    return cursor_spread(target->config->settings[TOPIC_PARTITIONS],
                         source->topic->partitions.count);
}

static void renew_spread(struct cursor *cursor, const struct topic *target)
{
    uint32_t spread = spread_over(target, cursor->source);
    if (spread != cursor->spread)
        cursor->spread_from = cursor->written.offset;
    cursor->spread = spread;
}

void copier_foresee_spread(struct cursor *cursor)
{
    ARRAY_EACH (version, &cursor->link->versions) {
        int port = link_port_index(*version, cursor->port_id);
        const struct topic *target = port < 0 ? NULL
                                              : broker_topic(cursor->source->topic->broker,
                                                             (*version)->ports[port].target_id);
        if (target)
            renew_spread(cursor, target);
    }
}

/* It follows from the offset alone, since a step that is made again must choose the same, though an
 * erase or damage has taken other records meanwhile. A route's port may get only every nth offset,
 * which the golden ratio spreads evenly all the same. */
static uint64_t turn_of(const struct copy_step *step, uint32_t count)
{
    uint64_t offset = step->progress.offset;
    return link_is_route(step->cursor->link) ? (offset * GOLDEN_STEP >> 32) * count >> 32 : offset;
}

static uint32_t topic_choose_partition(const struct copy_step *step, const struct topic *target,
                                       struct slice key)
{
    const struct partition *source = step->cursor->source;
    uint32_t spread =
        target == step->decider.target ? step->cursor->spread : spread_over(target, source);
    uint32_t count = spread / 2;
    bool keeps_index = spread % 2;
    uint32_t index = source->log.id.index;
    if (key.size)
        return topic_partition_of_key(key, count);
    return keeps_index ? index : (uint32_t)((index + turn_of(step, count)) % count);
}

/* No round begins then: see links.c. */
static bool topic_is_backed_up(UNUSED const struct broker *broker)
{
    return false;
}

static bool topic_has_room(const struct copy_step *step, size_t count, size_t work)
{
    const struct broker_limits *limits = &step->cursor->source->topic->broker->limits;
    return count < limits->copy_records && work < limits->copy_bytes;
}

/* After a shipment that may have arrived in part, only the marks can tell what is still owed. And
 * one journal unit does not bind a copy to its cursor where either can fail over. */
static bool must_ship(const struct cursor *cursor, const struct packer *packer)
{
    for (size_t i = 0; i < packer->chain_count; i++) {
        const struct partition *target =
            broker_partition(cursor->source->topic->broker, packer->chains[i].partition);
        if (cursor->reach > cursor->written.offset || !partition_takes_writes(target) ||
            target->lead || cursor->source->lead || partition_is_at_ceiling(target))
            return true;
    }
    return false;
}

static void topic_pack(struct copy_step *step)
{
    struct cursor *cursor = step->cursor;
    struct packer *packer = &step->copier->packer;
    struct batch_origin origin = {cursor->port_id + cursor_origin_salt(cursor->source),
                                  cursor->source->log.id, step->progress.offset};
    if (must_ship(cursor, packer))
        shipment_begin(cursor, &step->progress, packer, step->copier->offsets);
    else
        packer_pack(packer, &origin, NULL);
}

static const struct sink topic_sink = {topic_is_backed_up, topic_has_room, topic_choose_partition,
                                       topic_pack, .may_stay_down = false};

static bool remote_is_backed_up(const struct broker *broker)
{
    return broker->links.exported_bytes > broker->limits.export_bytes;
}

static bool remote_has_room(const struct copy_step *step, UNUSED size_t count, size_t work)
{
    return step->copier->packer.record_count < EXPORT_RECORDS && step->bytes < EXPORT_BYTES &&
           work < EXPORT_WORK;
}

/* The target places them, so they make one consignment. */
static uint32_t remote_choose_partition(UNUSED const struct copy_step *step,
                                        UNUSED const struct topic *target, UNUSED struct slice key)
{
    return 0;
}

static void remote_pack(struct copy_step *step)
{
    struct packer *packer = &step->copier->packer;
    if (packer->record_count)
        shipment_begin_export(step->cursor, &step->progress, packer, step->copier->offsets);
    else
        packer_pack(packer, NULL, NULL);
}

static const struct sink remote_sink = {remote_is_backed_up, remote_has_room,
                                        remote_choose_partition, remote_pack,
                                        .may_stay_down = true};

static void pass_to(struct progress *progress, uint64_t offset, enum fate fate)
{
    if (offset <= progress->offset)
        return;
    progress->fates[fate] += offset - progress->offset;
    progress->offset = offset;
}

static void keep_if_made(struct copier *copier, struct slice *bytes, struct slice original)
{
    if (bytes->data != original.data)
        *bytes = *ARRAY_PUSH(&copier->made) = slice_copy(*bytes);
}

static void carry_out(struct copy_step *step, struct decision *decision,
                      const struct record *original, uint64_t seal)
{
    const struct topic *target = decision->target;
    if (target) {
        keep_if_made(step->copier, &decision->copy.payload, original->payload);
        keep_if_made(step->copier, &decision->copy.headers, original->headers);
        step->copier->offsets[step->copier->packer.record_count] = step->progress.offset;
        step->bytes += record_content_size(&decision->copy);
        sealing_close(step->cursor->source->topic->broker, seal, &decision->copy);
        uint32_t index = step->sink->choose_partition(step, target, decision->copy.key);
        packer_add(&step->copier->packer, (struct partition_id){target->id, index},
                   &decision->copy);
    }
    pass_to(&step->progress, step->progress.offset + 1, decision->fate);
}

static void report(const struct copy_step *step, enum log_level level, const char *message,
                   uint64_t end)
{
    const struct link *link = step->cursor->link;
    const struct partition *source = step->cursor->source;
    struct logger *logger = source->topic->broker->host->logger;
    const struct topic *child = link_is_route(link) ? NULL : step->decider.target;
    LOG_AT(logger, level, message, LOG_TEXT("link", child ? child->config->name : link->name),
           LOG_TEXT("topic", source->topic->config->name),
           LOG_NUMBER("partition", source->log.id.index),
           LOG_NUMBER("offset", step->progress.offset),
           LOG_NUMBER("count", end - step->progress.offset));
}

/* Returns as copier_step does. */
static uint64_t meet_loss(struct copy_step *step, const struct found *found, uint64_t end,
                          uint64_t now_ms)
{
    struct cursor *cursor = step->cursor;
    uint64_t lost_end = MIN(found->lost_end, end);
    if (found->lacks_file && cursor->patient_until_ms == 0) {
        report(step, LOG_LEVEL_ERROR, "a link waits ten minutes for a missing segment", lost_end);
        cursor->patient_until_ms = now_ms + MISSING_FILE_PATIENCE_MS;
    }
    if (found->lacks_file && now_ms < cursor->patient_until_ms)
        return MISSING_FILE_RETRY_MS;
    report(step, LOG_LEVEL_ERROR, "a link skips messages that cannot be read", lost_end);
    pass_to(&step->progress, lost_end, FATE_SKIPPED);
    return 0;
}

/* Returns what it cost. */
static size_t pass_gone(struct copy_step *step, const struct found *found, uint64_t end)
{
    uint64_t gone_end = MIN(found->lost_end, end);
    bool is_compacted = batch_is_void(found->batch);
    if (is_compacted && !step->has_met_void)
        report(step, LOG_LEVEL_WARN, "compaction removed messages before a link had read them",
               gone_end);
    step->has_met_void |= is_compacted;
    pass_to(&step->progress, gone_end, is_compacted ? FATE_EXPIRED : FATE_SKIPPED);
    return BATCH_HEADER_SIZE;
}

/* One proposal then makes the keys for all that is in the window. */
static uint64_t await_keys(struct copy_step *step, const struct topic *target, size_t index,
                           uint64_t end)
{
    struct window *window = &step->copier->window;
    while (++index < WINDOW_RECORDS_MAX && window->first + index < end &&
           window_load(window, index) == LOOKUP_FOUND)
        (void)sealing_prepare(target->broker, target->config, &window->items[index].found.record,
                              &(uint64_t){0});
    return SEALING_RETRY_MS;
}

static uint64_t await_record(struct copy_step *step, enum lookup lookup, const struct found *found,
                             uint64_t end, uint64_t now_ms)
{
    struct partition *source = step->cursor->source;
    if (lookup != LOOKUP_ON_DISK)
        return lookup == LOOKUP_LOST ? meet_loss(step, found, end, now_ms) : COLD_RETRY_MS;
    cold_request(&source->topic->broker->cold, source, step->progress.offset);
    return NEVER;
}

/* Decides on records below `end`. Returns as copier_step does. */
static uint64_t gather(struct copy_step *step, uint64_t end, const struct moment *now)
{
    struct partition *source = step->cursor->source;
    struct window *window = &step->copier->window;
    const struct decider *decider = &step->decider;
    const struct inquiries *inquiries = &source->topic->broker->links.inquiries;
    uint64_t steps_end = inquiries->spent_steps + SCHEMA_QUICK_STEPS;
    uint64_t delay_ms = decider->target ? decider->version->ports[decider->port].delay_ms : 0;
    window_move(window, source, step->progress.offset);

    for (size_t count = 0, work = 0;
         step->progress.offset < end && step->sink->has_room(step, count, work) &&
         inquiries->spent_steps < steps_end;
         count++) {
        if (step->progress.offset - window->first == WINDOW_RECORDS_MAX)
            window_move(window, source, step->progress.offset);
        size_t index = step->progress.offset - window->first;
        const struct window_item *item = &window->items[index];
        enum lookup lookup = window_load(window, index);
        if (lookup == LOOKUP_GONE) {
            work += pass_gone(step, &item->found, end);
            window_move(window, source, step->progress.offset);
            continue;
        }
        if (lookup != LOOKUP_FOUND)
            return await_record(step, lookup, &item->found, end, now->steady_ms);
        step->cursor->patient_until_ms = 0;
        /* Times are cut to whole milliseconds, so one more is needed never to be early. */
        if (delay_ms && now->wall_ms <= item->found.time_ms + delay_ms) {
            step->cursor->known_time_ms = item->found.time_ms;
            return item->found.time_ms + delay_ms + 1 - now->wall_ms;
        }
        struct decision decision;
        decide(decider, index, &decision);
        if (decision.kind == DECISION_PENDING)
            return inquiry_is_pending(step->cursor->inquiry) ? NEVER : INQUIRY_RETRY_MS;
        if (decision.kind == DECISION_BLOCKED) {
            step->block_reason = decision.reason;
            return NEVER;
        }
        uint64_t seal = 0;
        if (decision.target &&
            !sealing_prepare(source->topic->broker, decision.target->config, &decision.copy, &seal))
            return await_keys(step, decision.target, index, end);
        carry_out(step, &decision, &item->found.record, seal);
        if (step->sink->may_stay_down && decision.fate == FATE_SKIPPED &&
            !step->copier->packer.record_count)
            return 0;
        work += MAX(item->size, route_cost(decider->version->route, item->size));
    }
    return 0;
}

static void commit(struct copy_step *step, const struct moment *now)
{
    struct cursor *cursor = step->cursor;
    struct broker *broker = cursor->source->topic->broker;
    struct packer *packer = &step->copier->packer;
    step->sink->pack(step);
    ARRAY_EACH (bytes, &step->copier->made)
        slice_free(*bytes);
    step->copier->made.count = 0;
    step->copier->window.work += packer->batches.size;
    if (cursor->shipment)
        return;

    journal_buffer_keep_together(&broker->journal, packer->batch_count + 1, packer->batches.size);
    produce_add_batches(broker, &packer->batches, now->wall_ms, NULL);
    cursor_write(cursor, &step->progress, now->steady_ms);
}

static void block(const struct copy_step *step)
{
    if (!step->cursor->block)
        report(step, LOG_LEVEL_WARN,
               "a port is blocked: its destination's schema refuses a message",
               step->progress.offset + 1);
    cursor_block(step->cursor, step->block_reason);
}

uint64_t copier_step(struct copier *copier, struct cursor *cursor, const struct moment *now)
{
    const struct log *log = &cursor->source->log;
    const struct inquiries *inquiries = &cursor->source->topic->broker->links.inquiries;
    uint64_t steps_before = inquiries->spent_steps;
    struct copy_step step = {.copier = copier, .cursor = cursor, .progress = cursor->written};
    decider_init(&step.decider, cursor, &copier->window, &copier->scratch);
    step.sink = step.decider.stub ? &remote_sink : &topic_sink;
    if (step.sink->is_backed_up(cursor->source->topic->broker))
        return EXPORT_RETRY_MS;
    const struct cursor_plan *plan = step.decider.plan;

    uint64_t end = MIN(plan->end, log->high_watermark);
    bool is_repeat = cursor->reach > cursor->written.offset;
    if (is_repeat)
        end = MIN(end, cursor->reach);
    if (step.decider.target && (!is_repeat || cursor->spread < 2))
        renew_spread(cursor, step.decider.target);
    pass_to(&step.progress, MIN(plan->first, end), FATE_ELSEWHERE);
    uint64_t expired_end = MIN(log->start_offset, end);
    if (expired_end > step.progress.offset)
        report(&step, LOG_LEVEL_WARN, "retention removed messages before a link had read them",
               expired_end);
    pass_to(&step.progress, expired_end, FATE_EXPIRED);
    bool has_lost = step.sink->may_stay_down && step.progress.offset > cursor->written.offset;
    uint64_t wait_ms = has_lost ? 0 : gather(&step, end, now);
    if (step.progress.offset > cursor->written.offset)
        commit(&step, now);
    if (step.block_reason.size && !cursor->shipment)
        block(&step);
    copier->window.work +=
        STEP_WORK + (inquiries->spent_steps - steps_before) * WORK_PER_CHECK_STEP;
    return wait_ms;
}
