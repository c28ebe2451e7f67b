#include "schema/memo.h"

#include "base/memory.h"

struct memo_slot {
    uint64_t key;
    uint32_t number;
    bool is_taken;
};

static struct memo_slot *slot_of(const struct memo *memo, uint64_t key)
{
    for (size_t i = memo_mix(key);; i++) {
        struct memo_slot *slot = &memo->slots[i & (memo->capacity - 1)];
        if (!slot->is_taken || slot->key == key)
            return slot;
    }
}

static void grow(struct memo *memo)
{
    struct memo old = *memo;
    memo->capacity = old.capacity ? 2 * old.capacity : 16;
    memo->slots = memory_zeroed(memo->capacity, sizeof *memo->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].is_taken)
            *slot_of(memo, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint32_t *memo_at(struct memo *memo, uint64_t key)
{
    if (2 * memo->count >= memo->capacity)
        grow(memo);
    struct memo_slot *slot = slot_of(memo, key);
    memo->count += !slot->is_taken;
    slot->key = key;
    slot->is_taken = true;
    return &slot->number;
}

void memo_free(struct memo *memo)
{
    free(memo->slots);
    *memo = (struct memo){0};
}
