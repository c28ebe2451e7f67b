/* check.h: the rules that hold between the entries of a set-up. They apply to a manifest alone, and
 * again once it is joined with what a server keeps. */
#ifndef LEAT_MANIFEST_CHECK_H
#define LEAT_MANIFEST_CHECK_H
#include "manifest/diagnostics.h"
#include "manifest/setup.h"
#include "routing/subject_tree.h"

#define CHECK_PRUNE_FIX "declare what the server has and change it, or remove it with --prune"

/* Counts, names that differ only in case, overlapping subjects, groups and dead letters. */
void check_topics(const struct setup *setup, struct diagnostics *all);
/* Holds a declared topic's min_in_sync against its replicas, if it has both. */
void check_floor(const struct setup_topic *topic, struct diagnostics *all);
/* Holds a declared topic's compaction against those of its settings that have a bit in `mask`. */
void check_compaction(const struct setup_topic *topic, uint32_t mask, struct diagnostics *all);
/* Cycles, roles, delays, and how much one topic feeds. */
void check_links(const struct setup *setup, struct diagnostics *all);
/* Warns of each filter upstream of a clone. */
void check_filters(const struct setup *setup, struct diagnostics *all);

/* Fills the empty tree with the topics' subjects, each with its topic's index plus 1. */
void check_gather_claims(struct subject_tree *claims, const struct setup *setup);
/* Reports the mappings with a number that reaches no topic. One that `live`, which may be NULL,
 * already runs that way is only warned of. True if a server would take them without force. */
bool check_coverage(const struct setup *setup, const struct setup *live, struct diagnostics *all);
#endif
