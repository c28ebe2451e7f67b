/* cache.h: keeps the schemas that were used last in compiled form, up to a size. That form can be
 * thousands of times as large as the text, so a stored schema is never compiled itself: the cache
 * has a copy of it, which a job compiles. It is for the core thread, except where it says. */
#ifndef LEAT_SCHEMA_CACHE_H
#define LEAT_SCHEMA_CACHE_H
#include "base/list.h"
#include "base/sorted_set.h"
#include "schema/schema.h"

struct schema_cache {
    size_t bytes_max;
    size_t bytes;
    struct sorted_set by_original;
    struct list by_use; /* The least recent first. */
    struct schema_checker *checker;
};

/* A job may borrow it, and it then outlasts its place in the cache. */
struct cached_schema;

void schema_cache_init(struct schema_cache *cache, size_t bytes_max);
void schema_cache_free(struct schema_cache *cache);

/* As schema_check_quickly. A schema that is not in the cache decides nothing. */
enum schema_verdict schema_cache_check_quickly(struct schema_cache *cache,
                                               const struct schema *schema, struct slice payload,
                                               uint64_t *steps, struct buffer *reason);

struct cached_schema *schema_cache_borrow(struct schema_cache *cache, struct schema *schema);
/* What the borrower passes to schema_check, on any thread. */
struct schema *cached_schema_copy(const struct cached_schema *cached);
/* It may have been compiled meanwhile, and then takes the room of others. Takes NULL too. */
void cached_schema_return(struct cached_schema *cached);
#endif
