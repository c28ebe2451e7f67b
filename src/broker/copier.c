#include "broker/copier.h"

#include <inttypes.h>

#include "base/invariant.h"
#include "base/memory.h"
#include "broker/broker.h"
#include "broker/packer.h"
#include "broker/produce.h"
#include "broker/window.h"

#define SIGNAL_BYTES_MAX ((size_t)2 * TOPIC_NAME_MAX + 128)
/* What a link skips is gone for its destination, so it gives a missing file time to come back. */
#define MISSING_FILE_PATIENCE_MS 600000
#define MISSING_FILE_RETRY_MS 2000
#define KEPT_BYTES (512 * KIB)
/* What a step costs beside its records. */
#define STEP_WORK 512

struct copier {
    struct window window;
    struct packer packer;
    struct buffer signals;
};

struct step {
    struct copier *copier;
    struct cursor *cursor;
    const struct link_version *version;
    int port;
    const struct topic *target; /* NULL if it was deleted, which only an old version allows. */
    struct progress progress;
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
    buffer_free(&copier->signals);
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

/* Damaged metadata may lack the plan's version. The newest that has the port then stands in. */
static void choose_version(struct step *step, const struct plan *plan)
{
    ARRAY_EACH (version, &step->cursor->link->versions) {
        int port = link_port_index(*version, step->cursor->port_id);
        if (port < 0)
            continue;
        step->version = *version;
        step->port = port;
        if ((*version)->id == plan->version_id)
            return;
    }
}

static void pass_to(struct progress *progress, uint64_t offset, enum fate fate)
{
    if (offset <= progress->offset)
        return;
    progress->fates[fate] += offset - progress->offset;
    progress->offset = offset;
}

static struct partition_id destination(const struct step *step, const struct record *record)
{
    const struct partition *source = step->cursor->source;
    uint32_t count = (uint32_t)step->target->config->settings[TOPIC_PARTITIONS];
    uint32_t index = source->log.id.index;
    if (record->key.size)
        index = topic_partition_of_key(record->key, count);
    else if (count != source->topic->partitions.count)
        index = (uint32_t)((index + step->progress.fates[FATE_SENT]) % count);
    return (struct partition_id){step->target->id, index};
}

static struct slice make_signal(const struct step *step)
{
    const struct partition *source = step->cursor->source;
    struct buffer *signals = &step->copier->signals;
    /* With room for all of a step's, they do not move. */
    if (signals->size == 0)
        buffer_reserve(signals, WINDOW_RECORDS_MAX * SIGNAL_BYTES_MAX);
    size_t start = signals->size;
    buffer_printf(signals,
                  "{\"route\":\"%s\",\"topic\":\"%s\",\"partition\":%" PRIu32 ",\"offset\":%" PRIu64
                  "}",
                  step->cursor->link->name, source->topic->config->name, source->log.id.index,
                  step->progress.offset);
    return slice_after(buffer_slice(signals), start);
}

static enum fate decide(struct step *step, size_t index)
{
    struct window *window = &step->copier->window;
    const struct record *record = &window->items[index].found.record;
    struct route_verdict verdict = window_verdict(window, index, step->version);
    if (!(verdict.chosen >> step->port & 1))
        return FATE_ELSEWHERE;
    if (!(verdict.passed >> step->port & 1) || record->no_copy)
        return FATE_FILTERED;
    if (step->progress.offset < step->cursor->copied_end)
        return FATE_SENT;
    if (!step->target)
        return FATE_SKIPPED;

    const struct route *route = step->version->route;
    struct record copy = {
        .payload =
            route && route->ports[step->port].carries_signal ? make_signal(step) : record->payload,
        .key = record->key,
        .headers = record->headers,
        .subject = record->subject,
    };
    packer_add(&step->copier->packer, destination(step, record), &copy);
    return FATE_SENT;
}

static void report(const struct step *step, enum log_level level, const char *message, uint64_t end)
{
    const struct link *link = step->cursor->link;
    const struct partition *source = step->cursor->source;
    struct logger *logger = source->topic->broker->host->logger;
    bool is_child = step->target && !link_is_route(link);
    const struct log_field fields[] = {
        LOG_TEXT("link", is_child ? step->target->config->name : link->name),
        LOG_TEXT("topic", source->topic->config->name),
        LOG_NUMBER("partition", source->log.id.index),
        LOG_NUMBER("offset", step->progress.offset),
        LOG_NUMBER("count", end - step->progress.offset),
        {0},
    };
    logger->emit(logger, level, message, fields);
}

/* Returns as copier_step does. */
static uint64_t meet_loss(struct step *step, const struct found *found, uint64_t end,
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

/* Decides on records below `end`. Returns as copier_step does. */
static uint64_t gather(struct step *step, uint64_t end, const struct moment *now)
{
    struct partition *source = step->cursor->source;
    const struct broker_limits *limits = &source->topic->broker->limits;
    struct window *window = &step->copier->window;
    uint64_t delay_ms = step->target ? step->version->ports[step->port].delay_ms : 0;
    window_move(window, source, step->progress.offset);

    for (size_t index = 0, work = 0;
         step->progress.offset < end && index < limits->copy_records && work < limits->copy_bytes;
         index++) {
        const struct window_item *item = &window->items[index];
        enum lookup lookup = window_load(window, index);
        if (lookup == LOOKUP_ON_DISK) {
            cold_request(&source->topic->broker->cold, source, step->progress.offset);
            return NEVER;
        }
        if (lookup != LOOKUP_FOUND)
            return lookup == LOOKUP_LOST ? meet_loss(step, &item->found, end, now->steady_ms)
                                         : COLD_RETRY_MS;
        step->cursor->patient_until_ms = 0;
        /* Times are cut to whole milliseconds, so one more is needed never to be early. */
        if (delay_ms && now->wall_ms <= item->found.time_ms + delay_ms) {
            step->cursor->known_time_ms = item->found.time_ms;
            return item->found.time_ms + delay_ms + 1 - now->wall_ms;
        }
        pass_to(&step->progress, step->progress.offset + 1, decide(step, index));
        work += MAX(item->size, route_cost(step->version->route, item->size));
    }
    return 0;
}

static void commit(struct step *step, const struct moment *now)
{
    struct cursor *cursor = step->cursor;
    struct broker *broker = cursor->source->topic->broker;
    struct packer *packer = &step->copier->packer;
    packer_pack(
        packer,
        &(struct batch_origin){cursor->port_id, cursor->source->log.id, step->progress.offset},
        NULL);
    step->copier->signals.size = 0;
    step->copier->window.work += packer->batches.size;

    journal_buffer_keep_together(&broker->journal, packer->batch_count + 1, packer->batches.size);
    produce_add_batches(broker, &packer->batches, now->wall_ms, NULL);
    cursor_write(cursor, &step->progress, now->steady_ms);
}

uint64_t copier_step(struct copier *copier, struct cursor *cursor, const struct moment *now)
{
    const struct log *log = &cursor->source->log;
    const struct plan *plan = cursor_next_plan(cursor);
    struct step step = {.copier = copier, .cursor = cursor, .progress = cursor->written};
    choose_version(&step, plan);
    INVARIANT(step.version);
    step.target =
        broker_topic(cursor->source->topic->broker, step.version->ports[step.port].target_id);

    uint64_t end = MIN(plan->end, log->high_watermark);
    pass_to(&step.progress, MIN(plan->first, end), FATE_ELSEWHERE);
    uint64_t expired_end = MIN(log->start_offset, end);
    if (expired_end > step.progress.offset)
        report(&step, LOG_LEVEL_WARN, "retention removed messages before a link had read them",
               expired_end);
    pass_to(&step.progress, expired_end, FATE_EXPIRED);
    uint64_t wait_ms = gather(&step, end, now);
    if (step.progress.offset > cursor->written.offset)
        commit(&step, now);
    copier->window.work += STEP_WORK;
    return wait_ms;
}
