#include "backup/cut.h"

#include "base/memory.h"
#include "broker/links/shipment.h"
#include "meta/groups.h"

static size_t index_of(const struct catalogue *catalogue, uint64_t id)
{
    return sorted_set_seek(&catalogue->by_id, &id);
}

struct topic_visit {
    const struct topic_entry *entry;
    bool is_expanded;
};

typedef ARRAY(struct topic_visit) visit_stack;

typedef void push_targets(const struct catalogue *catalogue, const struct topic_entry *entry,
                          visit_stack *stack);

static void push(const struct catalogue *catalogue, uint64_t topic_id, visit_stack *stack)
{
    const struct topic_entry *target = catalogue_entry(catalogue, topic_id);
    if (target)
        *ARRAY_PUSH(stack) = (struct topic_visit){target, false};
}

static void push_linked(const struct catalogue *catalogue, const struct topic_entry *entry,
                        visit_stack *stack)
{
    ARRAY_EACH (link, &entry->outgoing) {
        ARRAY_EACH (version, &(*link)->versions) {
            for (size_t i = 0; i < (*version)->port_count; i++)
                push(catalogue, (*version)->ports[i].target_id, stack);
        }
    }
}

static void push_all_fed(const struct catalogue *catalogue, const struct topic_entry *entry,
                         visit_stack *stack)
{
    push_linked(catalogue, entry, stack);
    ARRAY_EACH (group, &entry->groups)
        push(catalogue,
             group_failure_policy(&entry->config, &(*group)->config).dead_letter.topic_id, stack);
}

/* Moves a topic's targets before it. An order that has them there stays as it is. */
static void sort(const struct catalogue *catalogue, push_targets *expand, topic_order *order)
{
    bool *is_seen = memory_zeroed(order->count + 1, sizeof *is_seen);
    visit_stack stack = {0};
    while (order->count)
        *ARRAY_PUSH(&stack) = (struct topic_visit){order->items[--order->count], false};
    while (stack.count) {
        struct topic_visit visit = stack.items[--stack.count];
        bool *seen = &is_seen[index_of(catalogue, visit.entry->config.id)];
        if (visit.is_expanded) {
            *ARRAY_PUSH(order) = visit.entry;
        } else if (!*seen) {
            *seen = true;
            *ARRAY_PUSH(&stack) = (struct topic_visit){visit.entry, true};
            expand(catalogue, visit.entry, &stack);
        }
    }
    ARRAY_FREE(&stack);
    free(is_seen);
}

void cut_order(const struct catalogue *catalogue, topic_order *order)
{
    order->count = 0;
    ARRAY_EACH (entry, &catalogue->by_id.members)
        *ARRAY_PUSH(order) = *entry;
    sort(catalogue, push_all_fed, order);
    /* Dead letters can close a circle, which must not be broken at a link. */
    sort(catalogue, push_linked, order);
}

static uint64_t digest_of_links(const link_list *links)
{
    uint64_t sum = 0;
    ARRAY_EACH (link, links)
        sum += link_current(*link)->id;
    return sum;
}

/* Ids are random, so their sum tells one set from another. */
static uint64_t digest_of_readers(const struct topic_entry *entry)
{
    uint64_t sum = digest_of_links(&entry->outgoing) + digest_of_links(&entry->incoming) +
                   entry->config.failure.dead_letter.topic_id;
    ARRAY_EACH (group, &entry->groups)
        sum += 1 + (*group)->config.id + (*group)->config.failure.dead_letter.topic_id;
    return sum;
}

static bool is_same(const struct topic_entry *before, const struct topic_entry *after)
{
    bool is_linked = before->outgoing.count || before->incoming.count;
    if (digest_of_readers(before) != digest_of_readers(after) ||
        before->placements.count != after->placements.count ||
        (is_linked && before->schemas.versions.count != after->schemas.versions.count))
        return false;
    for (size_t i = 0; i < before->placements.count; i++) {
        const struct placement *old = &before->placements.items[i];
        const struct placement *now = &after->placements.items[i];
        /* Only the node that made a copy without a mark can tell of it. */
        if (old->lineage != now->lineage ||
            (is_linked && (!old->copies.count || !now->copies.count) && old->owner != now->owner))
            return false;
    }
    return true;
}

const char *cut_find_change(const struct catalogue *before, const struct catalogue *after)
{
    ARRAY_EACH (member, &before->by_id.members) {
        const struct topic_entry *old = *member;
        const struct topic_entry *now = catalogue_entry(after, old->config.id);
        if (now && !is_same(old, now))
            return old->config.name;
    }
    return NULL;
}

static struct cut_stream *find(const struct cut *cut, uint64_t stream)
{
    const uint64_t *index = stream ? number_map_find(&cut->indexes, stream) : NULL;
    return index ? &cut->streams.items[*index] : NULL;
}

static void add(struct cut *cut, const struct saved_partition *saved, uint64_t reader_id,
                uint64_t position)
{
    uint64_t stream = shipment_stream(reader_id, saved->lineage, saved->id.index);
    uint64_t renamed = shipment_stream(reader_id, 0, saved->id.index);
    if (!stream)
        return;
    number_map_ensure(&cut->indexes, stream, cut->streams.count);
    *ARRAY_PUSH(&cut->streams) = (struct cut_stream){renamed, position, 0};
    if (saved->lineage && renamed)
        number_map_ensure(&cut->outdated, renamed, 0);
}

void cut_take_positions(struct cut *cut, struct saved_partition *saved, struct slice positions)
{
    saved->state.size = 0;
    for (struct change change; change_take(&positions, &change);) {
        if (change.kind == CHANGE_CURSOR) {
            add(cut, saved, change.cursor.port_id, change.cursor.progress.offset);
        } else if (change.kind == CHANGE_POSITION) {
            add(cut, saved, shipment_group_reader(saved->id.topic_id, change.lease.group), 0);
            change.lease.seek_id = 0; /* A restored catalogue knows of no seek. */
        }
        if (change.kind != CHANGE_MARK)
            change_put(&saved->state, &change);
    }
}

/* Its mark would pass for that of the renamed stream, and drop copies that are owed. */
static bool is_outdated(const struct cut *cut, uint64_t stream)
{
    return stream && number_map_find(&cut->outdated, stream);
}

static int compare_marks(const void *a, const void *b)
{
    const struct mark *one = a;
    const struct mark *other = b;
    return one->stream != other->stream ? COMPARE(one->stream, other->stream)
                                        : COMPARE(other->end, one->end);
}

void cut_take_marks(struct cut *cut, struct saved_partition *saved, struct slice marks)
{
    ARRAY(struct mark) kept = {0};
    for (struct change change; change_take(&marks, &change) && change.kind == CHANGE_MARK;) {
        struct cut_stream *stream = find(cut, change.mark.stream);
        if (stream ? change.mark.end <= stream->position : is_outdated(cut, change.mark.stream))
            continue;
        if (stream) {
            stream->reach = MAX(stream->reach, change.mark.end);
            change.mark.stream = stream->renamed;
        }
        *ARRAY_PUSH(&kept) = change.mark;
    }
    if (kept.count)
        qsort(kept.items, kept.count, sizeof *kept.items, compare_marks);
    ARRAY_EACH (mark, &kept) {
        if (mark == kept.items || mark[-1].stream != mark->stream)
            change_put(&saved->state, &(struct change){CHANGE_MARK, saved->id, .mark = *mark});
    }
    ARRAY_FREE(&kept);
}

static uint64_t reach_of(const struct cut *cut, const struct saved_partition *saved,
                         uint64_t reader_id)
{
    const struct cut_stream *stream =
        find(cut, shipment_stream(reader_id, saved->lineage, saved->id.index));
    return stream ? stream->reach : 0;
}

static uint32_t present_spread(const struct catalogue *catalogue, uint64_t source_id,
                               uint64_t port_id)
{
    const struct topic_entry *source = catalogue_entry(catalogue, source_id);
    ARRAY_EACH (link, &source->outgoing) {
        ARRAY_EACH (version, &(*link)->versions) {
            int index = link_port_index(*version, port_id);
            const struct topic_entry *target =
                index < 0 ? NULL : catalogue_entry(catalogue, (*version)->ports[index].target_id);
            if (target)
                return cursor_spread(target->placements.count, source->placements.count);
        }
    }
    return 0;
}

bool cut_spans_growth(const struct cut *cut, const struct catalogue *catalogue,
                      const struct saved_partition *saved)
{
    struct change change;
    for (struct slice rest = buffer_slice(&saved->state); change_take(&rest, &change);) {
        if (change.kind == CHANGE_CURSOR && change.cursor.spread &&
            reach_of(cut, saved, change.cursor.port_id) > change.cursor.reach &&
            change.cursor.spread !=
                present_spread(catalogue, saved->id.topic_id, change.cursor.port_id))
            return true;
    }
    return false;
}

void cut_finish(const struct cut *cut, struct saved_partition *saved)
{
    struct buffer state = {0};
    struct change change;
    for (struct slice rest = buffer_slice(&saved->state); change_take(&rest, &change);) {
        if (change.kind == CHANGE_CURSOR)
            change.cursor.reach =
                MAX(change.cursor.reach, reach_of(cut, saved, change.cursor.port_id));
        /* In a circle, a dead letter can be newer than all that was read of its source. */
        if (change.kind != CHANGE_SETTLED || change.range.first < saved_end_offset(saved))
            change_put(&state, &change);
    }
    buffer_free(&saved->state);
    saved->state = state;
}

void cut_free(struct cut *cut)
{
    number_map_free(&cut->indexes);
    number_map_free(&cut->outdated);
    ARRAY_FREE(&cut->streams);
}
