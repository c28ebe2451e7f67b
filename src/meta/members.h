/* members.h: the nodes of the cluster. */
#ifndef LEAT_META_MEMBERS_H
#define LEAT_META_MEMBERS_H
#include "meta/catalogue.h"

/* Declares `member` as each one that was not removed, by name. */
#define MEMBERS_EACH(member, catalogue)                                                            \
    ARRAY_EACH (member, &(catalogue)->members)                                                     \
        if (!(member)->is_removed)

/* NULL if there is none, or it was removed. */
const struct member *members_get(const struct catalogue *catalogue, uint32_t number);
const struct member *members_find(const struct catalogue *catalogue, struct slice name);
/* Also one that was removed. */
const struct member *members_recall(const struct catalogue *catalogue, struct slice name);
size_t members_count(const struct catalogue *catalogue);
/* Whether a cluster that has enough members to vote would lack them after that one's drain. */
bool members_would_be_too_few(const struct catalogue *catalogue, const struct member *leaver);

/* For the catalogue's own files. */
bool members_check(const struct catalogue *catalogue, const struct meta_command *command,
                   struct meta_refusal *refusal);
bool members_check_version(const struct catalogue *catalogue, uint32_t version,
                           struct meta_refusal *refusal);
void members_apply(struct catalogue *catalogue, const struct meta_command *command);
void members_free(struct catalogue *catalogue);
#endif
