/* catalogue.h: which topics exist. A deterministic state machine: only commands change it. */
#ifndef LEAT_META_CATALOGUE_H
#define LEAT_META_CATALOGUE_H
#include "base/sorted_set.h"
#include "meta/command.h"

#define CATALOGUE_TOPICS_MAX ((size_t)100000)
#define CATALOGUE_PARTITIONS_MAX ((uint64_t)500000)
/* At least this many deletions are remembered. */
#define CATALOGUE_TOMBSTONES_KEPT ((size_t)16384)

enum meta_result {
    META_OK,
    META_NOT_FOUND,
    META_EXISTS,
    META_CASE_CLASH,
    META_NOT_MORE_PARTITIONS,
    META_LIMIT,
    /* The rest come from consensus. */
    META_NO_LEADER, /* The command may still be applied. */
    META_NO_SPACE,  /* It never will be. */
};

struct catalogue_observer {
    /* `topic` is NULL for a deletion. The old config is freed after the call. */
    void (*on_change)(void *context, uint64_t id, const struct topic_config *topic);
    void *context;
};

/* A config never changes: an update replaces it. It is valid until the next command. */
struct catalogue {
    struct sorted_set by_name; /* Of struct topic_config, in byte order. The key is a slice. */
    struct sorted_set by_folded_name;
    struct sorted_set by_id;
    uint64_t partition_count;
    ARRAY(uint64_t) tombstones; /* Deleted ids, oldest first. */
    struct catalogue_observer observer;
};

void catalogue_init(struct catalogue *catalogue);
void catalogue_free(struct catalogue *catalogue);

/* `*topic` is the topic that was made or changed, or that was in the way; else NULL. */
enum meta_result catalogue_apply(struct catalogue *catalogue, const struct meta_command *command,
                                 const struct topic_config **topic);
/* Calls `emit` with commands that rebuild this state in an empty catalogue. */
void catalogue_snapshot(const struct catalogue *catalogue,
                        void (*emit)(void *context, const struct meta_command *command),
                        void *context);

const struct topic_config *catalogue_find(const struct catalogue *catalogue, struct slice name);
/* True only with proof: an id that is merely unknown may be missing from stale metadata. */
bool catalogue_was_deleted(const struct catalogue *catalogue, uint64_t id);
#endif
