#include "base/sorted_set.h"

#include <stdbool.h>
#include <string.h>

size_t sorted_set_seek(const struct sorted_set *set, const void *key)
{
    size_t index;
    ARRAY_SEARCH(index, &set->members, set->compare(key, set->members.items[index]) > 0);
    return index;
}

static bool holds_at(const struct sorted_set *set, size_t index, const void *key)
{
    return index < set->members.count && set->compare(key, set->members.items[index]) == 0;
}

void *sorted_set_find(const struct sorted_set *set, const void *key)
{
    size_t index = sorted_set_seek(set, key);
    return holds_at(set, index, key) ? set->members.items[index] : NULL;
}

void sorted_set_put(struct sorted_set *set, const void *key, void *member)
{
    size_t index = sorted_set_seek(set, key);
    if (!holds_at(set, index, key))
        ARRAY_OPEN(&set->members, index);
    set->members.items[index] = member;
}

void sorted_set_remove(struct sorted_set *set, const void *key)
{
    size_t index = sorted_set_seek(set, key);
    if (holds_at(set, index, key))
        ARRAY_REMOVE(&set->members, index, 1);
}

void sorted_set_free(struct sorted_set *set)
{
    ARRAY_FREE(&set->members);
}
