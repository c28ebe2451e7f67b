#include "broker/leases.h"

#include "base/host.h"
#include "base/invariant.h"
#include "base/macros.h"

/* Leftovers that are tolerated beyond twice the open count, before a sweep. */
#define SWEEP_SLACK 64

static size_t index_from(const struct leases *leases, uint64_t offset)
{
    size_t index;
    ARRAY_SEARCH(index, &leases->entries, leases->entries.items[index].offset < offset);
    return index;
}

static struct lease *find(const struct leases *leases, uint64_t offset, enum lease_state state)
{
    size_t index = index_from(leases, offset);
    if (index == leases->entries.count)
        return NULL;
    struct lease *lease = &leases->entries.items[index];
    return lease->offset == offset && lease->state == state ? lease : NULL;
}

void leases_reindex(struct leases *leases)
{
    size_t kept = 0;
    leases->ready.count = leases->deadlines.count = leases->first_open = 0;
    ARRAY_EACH (lease, &leases->entries) {
        if (lease->state == LEASE_SETTLED)
            continue;
        if (lease->state == LEASE_READY)
            pair_heap_push(&leases->ready, (struct pair){lease->offset, 0});
        else
            pair_heap_push(&leases->deadlines, (struct pair){lease->deadline_ms, lease->offset});
        leases->entries.items[kept++] = *lease;
    }
    leases->entries.count = kept;
}

/* Only once leftovers outnumber the open entries, so that each change costs constant amortised time
 * and memory. */
static void sweep(struct leases *leases)
{
    size_t bound = 2 * leases->open_count + SWEEP_SLACK;
    if (leases->entries.count > bound || leases->ready.count > bound ||
        leases->deadlines.count > bound)
        leases_reindex(leases);
}

static void raise_mark(struct leases *leases, uint64_t offset)
{
    runs_add(&leases->gaps, (struct run){leases->next, offset, 0});
    leases->next = MAX(leases->next, offset);
}

/* Gives an entry to an offset that was never delivered. NULL if it is not such a one. */
static struct lease *open_entry(struct leases *leases, uint64_t offset)
{
    size_t index = leases->entries.count;
    if (offset >= leases->next) {
        raise_mark(leases, offset);
        leases->next++;
    } else if (runs_remove(&leases->gaps, offset, offset + 1)) {
        index = index_from(leases, offset);
    } else {
        return NULL;
    }
    ARRAY_OPEN(&leases->entries, index);
    leases->entries.items[index] = (struct lease){.offset = offset, .state = LEASE_READY};
    leases->first_open = MIN(leases->first_open, index);
    leases->open_count++;
    return &leases->entries.items[index];
}

static uint64_t undelivered_from(const struct leases *leases, uint64_t offset)
{
    return offset >= leases->next ? offset
                                  : MIN(runs_from(&leases->gaps, offset).first, leases->next);
}

size_t leases_offer(struct leases *leases, uint64_t end, struct lease_caps caps, uint64_t *offsets,
                    size_t max)
{
    if (leases->held_count >= caps.in_flight)
        return 0;
    max = MIN(max, caps.in_flight - leases->held_count);
    /* Else all that was acked after a gap would let it through only one message at a time. */
    bool has_gap = leases->gaps.offset_count > 0;
    if (caps.acked_ahead && !has_gap && leases_acked_ahead(leases) >= caps.acked_ahead)
        end = MIN(end, leases_frontier(leases) + 1);

    size_t count = 0;
    for (uint64_t undelivered = undelivered_from(leases, 0); count < max;) {
        if (leases->ready.count && leases->ready.items[0].key < MIN(undelivered, end)) {
            uint64_t offset = pair_heap_pop(&leases->ready).key;
            if (find(leases, offset, LEASE_READY))
                offsets[count++] = offset;
        } else if (undelivered < end) {
            offsets[count++] = undelivered;
            undelivered = undelivered_from(leases, undelivered + 1);
        } else {
            break;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (undelivered_from(leases, offsets[i]) != offsets[i])
            pair_heap_push(&leases->ready, (struct pair){offsets[i], 0});
    }
    return count;
}

uint32_t leases_deliveries(const struct leases *leases, uint64_t offset)
{
    const struct lease *lease = offset < leases->next ? find(leases, offset, LEASE_READY) : NULL;
    return lease ? lease->deliveries : 0;
}

void leases_grant(struct leases *leases, uint64_t offset, uint64_t nonce, uint64_t deadline_ms)
{
    struct lease *lease = open_entry(leases, offset);
    if (!lease)
        lease = find(leases, offset, LEASE_READY);
    INVARIANT(lease);
    while (leases->ready.count && leases->ready.items[0].key <= offset)
        pair_heap_pop(&leases->ready);

    lease->state = LEASE_HELD;
    lease->nonce = nonce;
    lease->deliveries += lease->deliveries < UINT32_MAX;
    leases->held_count++;
    leases_extend(leases, lease, deadline_ms);
}

struct lease *leases_find_held(struct leases *leases, uint64_t offset, uint64_t nonce,
                               uint64_t now_ms)
{
    struct lease *lease = find(leases, offset, LEASE_HELD);
    /* Judging by the deadline gives the same answer whether or not the timer has run yet. */
    return lease && lease->nonce == nonce && now_ms < lease->deadline_ms ? lease : NULL;
}

void leases_extend(struct leases *leases, struct lease *lease, uint64_t deadline_ms)
{
    lease->deadline_ms = deadline_ms;
    pair_heap_push(&leases->deadlines, (struct pair){deadline_ms, lease->offset});
    sweep(leases);
}

void leases_release(struct leases *leases, struct lease *lease)
{
    INVARIANT(lease->state == LEASE_HELD);
    lease->state = LEASE_READY;
    leases->held_count--;
    pair_heap_push(&leases->ready, (struct pair){lease->offset, 0});
}

static void close_entry(struct leases *leases, struct lease *lease)
{
    leases->open_count -= lease->state != LEASE_SETTLED;
    leases->held_count -= lease->state == LEASE_HELD;
    lease->state = LEASE_SETTLED;
    while (leases->first_open < leases->entries.count &&
           leases->entries.items[leases->first_open].state == LEASE_SETTLED)
        leases->first_open++;
}

uint64_t leases_settle(struct leases *leases, uint64_t first, uint64_t end)
{
    struct lease *entries = leases->entries.items;
    size_t open_before = leases->open_count;
    for (size_t i = index_from(leases, first); i < leases->entries.count && entries[i].offset < end;
         i++)
        close_entry(leases, &entries[i]);
    sweep(leases);

    raise_mark(leases, first);
    uint64_t beyond_mark = end - MIN(end, leases->next);
    leases->next += beyond_mark;
    runs_remove(&leases->skipped, first, end);
    return open_before - leases->open_count + runs_remove(&leases->gaps, first, end) + beyond_mark;
}

uint64_t leases_skip(struct leases *leases, uint64_t first, uint64_t end)
{
    struct lease *entries = leases->entries.items;
    uint64_t skipped_before = leases->skipped.offset_count;
    for (size_t i = index_from(leases, first); i < leases->entries.count && entries[i].offset < end;
         i++) {
        if (entries[i].state != LEASE_READY)
            continue;
        runs_add(&leases->skipped,
                 (struct run){entries[i].offset, entries[i].offset + 1, entries[i].deliveries});
        close_entry(leases, &entries[i]);
    }
    sweep(leases);

    raise_mark(leases, end);
    for (struct run gap = runs_from(&leases->gaps, first); gap.first < end;
         gap = runs_from(&leases->gaps, gap.end))
        runs_add(&leases->skipped, (struct run){gap.first, MIN(gap.end, end), 0});
    runs_remove(&leases->gaps, first, end);
    return leases->skipped.offset_count - skipped_before;
}

uint64_t leases_expire(struct leases *leases, uint64_t now_ms)
{
    while (leases->deadlines.count) {
        struct pair first = leases->deadlines.items[0];
        struct lease *lease = find(leases, first.value, LEASE_HELD);
        if (lease && lease->deadline_ms == first.key) {
            if (first.key > now_ms)
                return first.key;
            leases_release(leases, lease);
        }
        pair_heap_pop(&leases->deadlines);
    }
    return NEVER;
}

void leases_restore(struct leases *leases, uint64_t offset, uint32_t deliveries)
{
    if (open_entry(leases, offset))
        pair_heap_push(&leases->ready, (struct pair){offset, 0});
    struct lease *lease = find(leases, offset, LEASE_READY);
    if (lease)
        lease->deliveries = deliveries;
}

void leases_adopt(struct leases *leases, uint64_t offset, uint64_t nonce, uint64_t deadline_ms)
{
    struct lease *lease = find(leases, offset, LEASE_READY);
    if (!lease)
        return;
    *lease = (struct lease){offset, nonce, deadline_ms, lease->deliveries, LEASE_HELD};
    leases->held_count++;
}

bool leases_owed_from(const struct leases *leases, uint64_t offset, struct run *owed)
{
    struct run gap = runs_from(&leases->gaps, offset);
    struct run skipped = runs_from(&leases->skipped, offset);
    *owed = gap.first < skipped.first ? gap : skipped;
    const struct lease *entries = leases->entries.items;
    for (size_t i = index_from(leases, offset);
         i < leases->entries.count && entries[i].offset < owed->first; i++) {
        if (entries[i].state != LEASE_SETTLED)
            *owed = (struct run){entries[i].offset, entries[i].offset + 1, entries[i].deliveries};
    }
    return owed->first < leases->next;
}

uint64_t leases_frontier(const struct leases *leases)
{
    uint64_t first_entry =
        leases->open_count ? leases->entries.items[leases->first_open].offset : leases->next;
    return MIN(first_entry, undelivered_from(leases, 0));
}

uint64_t leases_acked_ahead(const struct leases *leases)
{
    return leases->next - leases_frontier(leases) - leases->open_count - leases->gaps.offset_count;
}

static void free_entries(struct leases *leases)
{
    ARRAY_FREE(&leases->entries);
    ARRAY_FREE(&leases->ready);
    ARRAY_FREE(&leases->deadlines);
    leases->first_open = leases->open_count = leases->held_count = 0;
}

void leases_shrink(struct leases *leases)
{
    if (leases->open_count == 0)
        free_entries(leases);
}

void leases_free(struct leases *leases)
{
    free_entries(leases);
    runs_free(&leases->gaps);
    runs_free(&leases->skipped);
}
