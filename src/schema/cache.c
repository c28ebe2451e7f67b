#include "schema/cache.h"

#include "base/memory.h"

struct cached_schema {
    struct schema_cache *cache; /* NULL once it is evicted. */
    struct list link;
    struct schema *original; /* Retained, so that no other can have its address. */
    struct schema *copy;
    size_t bytes;
    size_t borrowers;
};

static int compare_original(const void *original, const void *cached)
{
    return COMPARE((uintptr_t)original,
                   (uintptr_t)((const struct cached_schema *)cached)->original);
}

void schema_cache_init(struct schema_cache *cache, size_t bytes_max)
{
    *cache = (struct schema_cache){.bytes_max = bytes_max,
                                   .by_original.compare = compare_original,
                                   .checker = schema_checker_new()};
    list_init(&cache->by_use);
}

static void free_if_unused(struct cached_schema *cached)
{
    if (cached->cache || cached->borrowers)
        return;
    schema_release(cached->original);
    schema_release(cached->copy);
    free(cached);
}

static void evict_down_to(struct schema_cache *cache, size_t bytes)
{
    LIST_EACH (link, &cache->by_use) {
        if (cache->bytes <= bytes)
            return;
        struct cached_schema *cached = CONTAINER_OF(link, struct cached_schema, link);
        list_remove(link);
        sorted_set_remove(&cache->by_original, cached->original);
        cache->bytes -= cached->bytes;
        cached->cache = NULL;
        free_if_unused(cached);
    }
}

void schema_cache_free(struct schema_cache *cache)
{
    evict_down_to(cache, 0);
    sorted_set_free(&cache->by_original);
    schema_checker_free(cache->checker);
}

static void note_use(struct cached_schema *cached)
{
    list_remove(&cached->link);
    list_append(&cached->cache->by_use, &cached->link);
}

static void weigh(struct cached_schema *cached)
{
    size_t bytes = schema_memory_bytes(cached->original) + schema_memory_bytes(cached->copy);
    cached->cache->bytes += bytes - cached->bytes;
    cached->bytes = bytes;
}

enum schema_verdict schema_cache_check_quickly(struct schema_cache *cache,
                                               const struct schema *schema, struct slice payload,
                                               uint64_t *steps, struct buffer *reason)
{
    struct cached_schema *cached = sorted_set_find(&cache->by_original, schema);
    if (!cached)
        return SCHEMA_UNDECIDED;
    note_use(cached);
    return schema_check_quickly(cached->copy, cache->checker, payload, steps, reason);
}

struct cached_schema *schema_cache_borrow(struct schema_cache *cache, struct schema *schema)
{
    struct cached_schema *cached = sorted_set_find(&cache->by_original, schema);
    if (!cached) {
        cached = NEW(struct cached_schema);
        *cached = (struct cached_schema){.cache = cache,
                                         .original = schema_retain(schema),
                                         .copy = schema_new(schema_text(schema))};
        sorted_set_put(&cache->by_original, schema, cached);
        weigh(cached);
    }
    note_use(cached);
    cached->borrowers++;
    return cached;
}

struct schema *cached_schema_copy(const struct cached_schema *cached)
{
    return cached->copy;
}

void cached_schema_return(struct cached_schema *cached)
{
    if (!cached)
        return;
    if (cached->cache) {
        note_use(cached);
        weigh(cached);
        evict_down_to(cached->cache, cached->cache->bytes_max);
    }
    cached->borrowers--;
    free_if_unused(cached);
}
