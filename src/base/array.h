/* array.h: a typed, growing array. A zeroed one is empty. Growth moves the items. */
#ifndef LEAT_BASE_ARRAY_H
#define LEAT_BASE_ARRAY_H
#include <stdlib.h>

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Adds one uninitialised item at the end, and gives its address. */
#define ARRAY_PUSH(array)                                                                          \
    ((array)->items = array_make_room((array)->items, (array)->count, &(array)->capacity,          \
                                      sizeof(__typeof__(*(array)->items))),                        \
     &(array)->items[(array)->count++])

#define ARRAY_LAST(array) (&(array)->items[(array)->count - 1])

/* Removes `removed` items from `index` on, and keeps the order of the rest. */
#define ARRAY_REMOVE(array, index, removed)                                                        \
    array_close_gap((array)->items, &(array)->count, index, removed,                               \
                    sizeof(__typeof__(*(array)->items)))

/* Makes room for one uninitialised item at `index`. */
#define ARRAY_OPEN(array, index)                                                                   \
    ((void)ARRAY_PUSH(array),                                                                      \
     array_open_gap((array)->items, (array)->count, index, sizeof(__typeof__(*(array)->items))))

/* A binary search. Sets `index` to the first item for which `is_before` is false, or to the count.
 * `is_before` is an expression that looks at the item at `index`. */
#define ARRAY_SEARCH(index, array, is_before)                                                      \
    do {                                                                                           \
        size_t low_ = 0;                                                                           \
        for (size_t high_ = (array)->count; low_ < high_;) {                                       \
            (index) = low_ + (high_ - low_) / 2;                                                   \
            if (is_before)                                                                         \
                low_ = (index) + 1;                                                                \
            else                                                                                   \
                high_ = (index);                                                                   \
        }                                                                                          \
        (index) = low_;                                                                            \
    } while (0)

#define ARRAY_FREE(array)                                                                          \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* Declares `item` as a pointer to each item in turn. The array must not grow meanwhile. */
#define ARRAY_EACH(item, array)                                                                    \
    for (__typeof__(*(array)->items) *(item) = (array)->items;                                     \
         (item) && (item) < (array)->items + (array)->count; (item)++)

__attribute__((returns_nonnull)) void *array_grow(void *items, size_t *capacity, size_t item_size);
void array_open_gap(void *items, size_t count, size_t index, size_t item_size);
void array_close_gap(void *items, size_t *count, size_t index, size_t removed, size_t item_size);

static inline void *array_make_room(void *items, size_t count, size_t *capacity, size_t item_size)
{
    return items && count < *capacity ? items : array_grow(items, capacity, item_size);
}
#endif
