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

/* Rebuilds everything from the open entries once leftovers outnumber them, so that each change
 * costs constant amortised time and memory. */
static void sweep(struct leases *leases)
{
    size_t bound = 2 * leases->open_count + SWEEP_SLACK;
    if (leases->entries.count <= bound && leases->ready.count <= bound &&
        leases->deadlines.count <= bound)
        return;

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

static struct lease *open_next(struct leases *leases)
{
    struct lease *lease = ARRAY_PUSH(&leases->entries);
    *lease = (struct lease){.offset = leases->next++, .state = LEASE_READY};
    leases->open_count++;
    return lease;
}

static void open_up_to(struct leases *leases, uint64_t end)
{
    while (leases->next < end)
        pair_heap_push(&leases->ready, (struct pair){open_next(leases)->offset, 0});
}

size_t leases_offer(struct leases *leases, uint64_t end, struct lease_caps caps, uint64_t *offsets,
                    size_t max)
{
    if (leases->held_count >= caps.in_flight)
        return 0;
    max = MIN(max, caps.in_flight - leases->held_count);
    if (caps.acked_ahead && leases_acked_ahead(leases) >= caps.acked_ahead)
        end = MIN(end, leases_frontier(leases) + 1);

    size_t count = 0;
    while (count < max && leases->ready.count && leases->ready.items[0].key < end) {
        uint64_t offset = pair_heap_pop(&leases->ready).key;
        if (find(leases, offset, LEASE_READY))
            offsets[count++] = offset;
    }
    for (size_t i = 0; i < count; i++)
        pair_heap_push(&leases->ready, (struct pair){offsets[i], 0});

    for (uint64_t offset = leases->next; count < max && offset < end; offset++)
        offsets[count++] = offset;
    return count;
}

uint32_t leases_deliveries(const struct leases *leases, uint64_t offset)
{
    const struct lease *lease = offset < leases->next ? find(leases, offset, LEASE_READY) : NULL;
    return lease ? lease->deliveries : 0;
}

void leases_grant(struct leases *leases, uint64_t offset, uint64_t nonce, uint64_t deadline_ms)
{
    struct lease *lease =
        offset == leases->next ? open_next(leases) : find(leases, offset, LEASE_READY);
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

uint64_t leases_settle(struct leases *leases, uint64_t first, uint64_t end)
{
    open_up_to(leases, first);
    struct lease *entries = leases->entries.items;
    uint64_t settled = 0;
    for (size_t i = index_from(leases, first); i < leases->entries.count && entries[i].offset < end;
         i++) {
        settled += entries[i].state != LEASE_SETTLED;
        leases->held_count -= entries[i].state == LEASE_HELD;
        entries[i].state = LEASE_SETTLED;
    }
    leases->open_count -= settled;
    while (leases->first_open < leases->entries.count &&
           entries[leases->first_open].state == LEASE_SETTLED)
        leases->first_open++;
    sweep(leases);

    if (end > leases->next) {
        settled += end - leases->next;
        leases->next = end;
    }
    return settled;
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
    open_up_to(leases, offset + 1);
    struct lease *lease = find(leases, offset, LEASE_READY);
    if (lease)
        lease->deliveries = deliveries;
}

uint64_t leases_frontier(const struct leases *leases)
{
    return leases->open_count ? leases->entries.items[leases->first_open].offset : leases->next;
}

uint64_t leases_acked_ahead(const struct leases *leases)
{
    return leases->next - leases_frontier(leases) - leases->open_count;
}

void leases_shrink(struct leases *leases)
{
    if (leases->open_count == 0 && leases->entries.capacity)
        leases_free(leases);
}

void leases_free(struct leases *leases)
{
    ARRAY_FREE(&leases->entries);
    ARRAY_FREE(&leases->ready);
    ARRAY_FREE(&leases->deadlines);
    *leases = (struct leases){.next = leases->next};
}
