/* schema_history.h: the versions of a topic's schema. A history only grows, and only widens. */
#ifndef LEAT_META_SCHEMA_HISTORY_H
#define LEAT_META_SCHEMA_HISTORY_H
#include "base/array.h"
#include "schema/compatibility.h"
#include "schema/schema.h"

#define SCHEMA_VERSIONS_MAX ((size_t)1000)
#define SCHEMA_HISTORY_BYTES_MAX (4 * MIB)

struct schema_version {
    struct schema *schema;
    struct schema_fingerprint fingerprint;
};

/* A zeroed one is empty. */
struct schema_history {
    ARRAY(struct schema_version) versions; /* Version n is at n - 1. */
    size_t bytes;
};

/* Retains the schema. */
void schema_history_add(struct schema_history *history, const struct schema_version *version);
/* Version by version, as JSON values. */
bool schema_history_equal(const struct schema_history *a, const struct schema_history *b);
void schema_history_free(struct schema_history *history);

/* NULL for version 0, which takes anything, and for one that the history lacks. */
static inline struct schema *schema_history_at(const struct schema_history *history, size_t version)
{
    return version && version <= history->versions.count
               ? history->versions.items[version - 1].schema
               : NULL;
}

static inline struct schema *schema_history_current(const struct schema_history *history)
{
    return schema_history_at(history, history->versions.count);
}
#endif
