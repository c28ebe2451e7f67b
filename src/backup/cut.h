/* cut.h: makes one state of partitions that were read at different times.
 *
 * Positions are read first, then each topic after all that it feeds. So a cursor is behind its
 * copies, and those are behind their source. After a restore it sends again what lies between, and
 * the destinations' marks drop that, as they do after a crash. */
#ifndef LEAT_BACKUP_CUT_H
#define LEAT_BACKUP_CUT_H
#include "backup/folder.h"
#include "base/number_map.h"

typedef ARRAY(const struct topic_entry *) topic_order;

/* One reader of one partition. */
struct cut_stream {
    uint64_t renamed; /* In a restored cluster, whose lineages begin anew. */
    uint64_t position;
    uint64_t reach;
};

/* A zeroed one is empty. */
struct cut {
    struct number_map indexes; /* By stream. */
    ARRAY(struct cut_stream) streams;
    struct number_map outdated; /* Streams of a first lineage that has ended. */
};

/* Overwrites `order` with all topics, destinations before their sources. */
void cut_order(const struct catalogue *catalogue, topic_order *order);
/* NULL if what was read under the first catalogue holds for the second. Else a topic that changed.
 */
const char *cut_find_change(const struct catalogue *before, const struct catalogue *after);

/* These three are called for all partitions, one after the other. This replaces its state. */
void cut_take_positions(struct cut *cut, struct saved_partition *saved, struct slice positions);
void cut_take_marks(struct cut *cut, struct saved_partition *saved, struct slice marks);
void cut_finish(const struct cut *cut, struct saved_partition *saved);
/* Before cut_finish. Whether a cursor had a spread from before a topic grew, and copies have
 * followed. A restore could not send both kinds where they went, so the cut is spoilt. */
bool cut_spans_growth(const struct cut *cut, const struct catalogue *catalogue,
                      const struct saved_partition *saved);
void cut_free(struct cut *cut);

#endif
