#include "base/number_map.h"

#include "base/memory.h"

#define CAPACITY_MIN 16

/* The key's, or the empty one where it would go. */
static struct pair *slot_for(const struct number_map *map, uint64_t key)
{
    size_t index = key & (map->capacity - 1);
    while (map->slots[index].key && map->slots[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->slots[index];
}

static void resize(struct number_map *map, size_t capacity)
{
    struct number_map old = *map;
    *map = (struct number_map){memory_zeroed(capacity, sizeof *map->slots), capacity, old.count};
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].key)
            *slot_for(map, old.slots[i].key) = old.slots[i];
    }
    free(old.slots);
}

uint64_t *number_map_find(const struct number_map *map, uint64_t key)
{
    struct pair *slot = map->count ? slot_for(map, key) : NULL;
    return slot && slot->key ? &slot->value : NULL;
}

uint64_t *number_map_ensure(struct number_map *map, uint64_t key, uint64_t value)
{
    if (map->count >= map->capacity / 3 * 2)
        resize(map, map->capacity ? 2 * map->capacity : CAPACITY_MIN);
    struct pair *slot = slot_for(map, key);
    if (!slot->key) {
        *slot = (struct pair){key, value};
        map->count++;
    }
    return &slot->value;
}

void number_map_remove(struct number_map *map, uint64_t key)
{
    struct pair *slot = map->count ? slot_for(map, key) : NULL;
    if (!slot || !slot->key)
        return;
    /* Those that were pushed past the hole move back, so no search stops short of them. */
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(slot - map->slots);
    for (size_t i = (hole + 1) & mask; map->slots[i].key; i = (i + 1) & mask) {
        if (((i - map->slots[i].key) & mask) >= ((i - hole) & mask)) {
            map->slots[hole] = map->slots[i];
            hole = i;
        }
    }
    map->slots[hole].key = 0;
    if (--map->count < map->capacity / 16 && map->capacity > 256 * CAPACITY_MIN)
        resize(map, map->capacity / 4);
}

void number_map_free(struct number_map *map)
{
    free(map->slots);
    *map = (struct number_map){0};
}
