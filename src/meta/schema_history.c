#include "meta/schema_history.h"

void schema_history_add(struct schema_history *history, const struct schema_version *version)
{
    *ARRAY_PUSH(&history->versions) = *version;
    history->bytes += schema_text(schema_retain(version->schema)).size;
}

bool schema_history_equal(const struct schema_history *a, const struct schema_history *b)
{
    if (a->versions.count != b->versions.count)
        return false;
    for (size_t i = 0; i < a->versions.count; i++) {
        if (memcmp(&a->versions.items[i].fingerprint, &b->versions.items[i].fingerprint,
                   sizeof(struct schema_fingerprint)) != 0)
            return false;
    }
    return true;
}

void schema_history_free(struct schema_history *history)
{
    ARRAY_EACH (version, &history->versions)
        schema_release(version->schema);
    ARRAY_FREE(&history->versions);
    history->bytes = 0;
}
