/* toml_value.h: finds things in a TOML tree. */
#ifndef LEAT_MANIFEST_TOML_VALUE_H
#define LEAT_MANIFEST_TOML_VALUE_H
#include "base/slice.h"
#include "manifest/toml_tree.h"

/* Declares `item` as a pointer to each member or element in turn. `value` may be NULL. */
#define TOML_EACH(item, value)                                                                     \
    for (const struct toml_value *(item) = (value) ? (value)->items : NULL;                        \
         (item) && (item) < (value)->items + (value)->count; (item)++)

static inline struct slice toml_slice(struct toml_text text)
{
    return (struct slice){text.data, text.size};
}

/* NULL if `table` is NULL, is no table, or lacks the key. */
const struct toml_value *toml_find(const struct toml_value *table, struct slice key);
const struct toml_value *toml_get(const struct toml_value *table, const char *key);
/* Empty unless it is a string. `value` may be NULL. */
struct slice toml_string(const struct toml_value *value);
/* Whether every statement that belongs in or below it could be read. */
bool toml_is_whole(const struct toml_value *value);
int toml_place_compare(struct toml_place a, struct toml_place b);
#endif
