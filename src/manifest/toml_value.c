#include "manifest/toml_value.h"

#include "base/array.h"
#include "base/macros.h"

const struct toml_value *toml_find(const struct toml_value *table, struct slice key)
{
    if (!table || table->kind != TOML_KIND_TABLE)
        return NULL;
    size_t i;
    ARRAY_SEARCH(i, table, slice_compare(toml_slice(table->items[i].key), key) < 0);
    bool found = i < table->count && slice_equal(toml_slice(table->items[i].key), key);
    return found ? &table->items[i] : NULL;
}

const struct toml_value *toml_get(const struct toml_value *table, const char *key)
{
    return toml_find(table, slice_of(key));
}

struct slice toml_string(const struct toml_value *value)
{
    return value && value->kind == TOML_KIND_STRING ? toml_slice(value->string) : SLICE("");
}

/* NOLINTNEXTLINE(misc-no-recursion): at most TOML_DEPTH_MAX deep. */
bool toml_is_whole(const struct toml_value *value)
{
    for (size_t i = 0; i < value->count; i++)
        if (!toml_is_whole(&value->items[i]))
            return false;
    return !value->may_lack_keys;
}

int toml_place_compare(struct toml_place a, struct toml_place b)
{
    return a.line == b.line ? COMPARE(a.column, b.column) : COMPARE(a.line, b.line);
}
