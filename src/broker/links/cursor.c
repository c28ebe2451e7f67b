#include "broker/links/cursor.h"

#include "base/memory.h"
#include "broker/broker.h"
#include "broker/copies/lead.h"
#include "broker/links/shipment.h"

static int compare_port(const void *port_id, const void *cursor)
{
    return COMPARE(*(const uint64_t *)port_id, ((const struct cursor *)cursor)->port_id);
}

void cursors_init(struct partition *partition)
{
    partition->cursors.compare = compare_port;
}

void cursor_halt(struct cursor *cursor)
{
    struct broker *broker = cursor->source->topic->broker;
    list_remove(&cursor->ready);
    timers_cancel(&broker->timers, &cursor->gate);
    timers_cancel(&broker->wall_timers, &cursor->wall_gate);
}

static void unblock(struct cursor *cursor)
{
    free(cursor->block);
    cursor->block = NULL;
}

void cursor_block(struct cursor *cursor, struct slice reason)
{
    unblock(cursor);
    cursor->block = memory_zeroed(1, sizeof *cursor->block + reason.size + 1);
    memcpy(cursor->block->reason, reason.data, reason.size);
}

static void free_cursor(struct cursor *cursor)
{
    cursor_halt(cursor);
    unblock(cursor);
    inquiry_drop(&cursor->inquiry);
    shipment_disown(cursor->shipment);
    list_remove(&cursor->unsynced);
    ARRAY_EACH (plan, &cursor->plans)
        slice_free(plan->schemas);
    ARRAY_FREE(&cursor->plans);
    free(cursor);
}

void cursors_free(struct partition *partition)
{
    ARRAY_EACH (cursor, &partition->cursors.members)
        free_cursor(*cursor);
    sorted_set_free(&partition->cursors);
    ARRAY_FREE(&partition->linked_cursors);
}

struct cursor *cursor_find(const struct partition *partition, uint64_t port_id)
{
    return sorted_set_find(&partition->cursors, &port_id);
}

struct cursor *cursor_ensure(struct partition *partition, uint64_t port_id)
{
    struct cursor *cursor = cursor_find(partition, port_id);
    if (!cursor) {
        cursor = NEW(struct cursor);
        cursor->source = partition;
        cursor->port_id = port_id;
        sorted_set_put(&partition->cursors, &port_id, cursor);
    }
    return cursor;
}

void cursor_remove(struct cursor *cursor)
{
    sorted_set_remove(&cursor->source->cursors, &cursor->port_id);
    free_cursor(cursor);
}

bool cursor_has_finished(const struct cursor *cursor, const struct cursor_plan *plan)
{
    return plan->end <= MAX(plan->first, cursor->durable.offset) &&
           plan->end_sequence <= lead_durable_sequence(cursor->source);
}

static void drop_finished_plans(struct cursor *cursor)
{
    size_t kept = 0;
    ARRAY_EACH (plan, &cursor->plans) {
        if (cursor_has_finished(cursor, plan))
            slice_free(plan->schemas);
        else
            cursor->plans.items[kept++] = *plan;
    }
    cursor->plans.count = kept;
}

void cursor_add_plan(struct cursor *cursor, struct planned_range range, uint64_t sequence)
{
    struct cursor_plan *last = cursor->plans.count ? ARRAY_LAST(&cursor->plans) : NULL;
    if (last && last->end == PLAN_OPEN) {
        last->end = MAX(range.first, last->first);
        last->end_sequence = sequence;
    }
    uint64_t first = last ? MAX(range.first, last->end) : range.first;
    if (range.version_id)
        *ARRAY_PUSH(&cursor->plans) =
            (struct cursor_plan){range.version_id, first, range.end, slice_copy(range.schemas), 0};
    drop_finished_plans(cursor);
}

const struct cursor_plan *cursor_open_plan(const struct cursor *cursor)
{
    const struct cursor_plan *last = cursor->plans.count ? ARRAY_LAST(&cursor->plans) : NULL;
    return last && last->end == PLAN_OPEN ? last : NULL;
}

const struct cursor_plan *cursor_next_plan(const struct cursor *cursor)
{
    ARRAY_EACH (plan, &cursor->plans) {
        if (plan->end > MAX(plan->first, cursor->written.offset))
            return plan;
    }
    return NULL;
}

uint64_t cursor_furthest_offset(const struct cursor *cursor)
{
    const struct cursor_plan *open = cursor_open_plan(cursor);
    uint64_t offset = MAX(cursor->written.offset, MAX(cursor->copied_end, cursor->reach));
    return open ? MAX(offset, open->first) : offset;
}

struct change cursor_change(const struct cursor *cursor)
{
    uint64_t copied_end = cursor->copied_end > cursor->written.offset ? cursor->copied_end : 0;
    bool is_shipping = cursor->reach > cursor->written.offset;
    return (struct change){CHANGE_CURSOR, cursor->source->log.id,
                           .cursor = {cursor->port_id, .progress = cursor->written,
                                      .copied_end = copied_end,
                                      .reach = is_shipping ? cursor->reach : 0,
                                      .spread = is_shipping ? cursor->spread : 0}};
}

void cursor_apply(struct cursor *cursor, const struct change *change)
{
    if (change->kind == CHANGE_PLAN) {
        cursor_add_plan(cursor, change->cursor.plan, 0);
        return;
    }
    cursor->written = cursor->durable = change->cursor.progress;
    cursor->copied_end = change->cursor.copied_end;
    cursor->reach = change->cursor.reach;
    cursor->spread = change->cursor.spread;
    cursor->spread_from = 0;
    drop_finished_plans(cursor);
}

void cursor_write(struct cursor *cursor, const struct progress *progress, uint64_t now_ms)
{
    struct broker *broker = cursor->source->topic->broker;
    cursor->written = *progress;
    unblock(cursor);
    struct change change = cursor_change(cursor);
    journal_buffer_add_lingering(&broker->journal, &change, now_ms);
    broker_mark_changed(broker, cursor->source);
    lead_tell(cursor->source, &change);

    cursor->written_sequence = broker->journal.last_sequence;
    if (!list_is_linked(&cursor->unsynced) ||
        cursor->syncing_sequence == cursor->written_sequence) {
        cursor->syncing = cursor->written;
        cursor->syncing_sequence = cursor->written_sequence;
    }
    list_append_once(&broker->links.unsynced, &cursor->unsynced);
}

void cursor_commit(struct cursor *cursor)
{
    uint64_t sequence = lead_durable_sequence(cursor->source);
    if (cursor->syncing_sequence > sequence)
        return;
    cursor->durable = cursor->written_sequence <= sequence ? cursor->written : cursor->syncing;
    drop_finished_plans(cursor);
    if (cursor->written_sequence <= sequence)
        list_remove(&cursor->unsynced);
    cursor->syncing = cursor->written;
    cursor->syncing_sequence = cursor->written_sequence;
}
