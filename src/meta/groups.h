/* groups.h: a topic's groups of consumers, and the topics that take their dead letters. */
#ifndef LEAT_META_GROUPS_H
#define LEAT_META_GROUPS_H
#include "meta/catalogue.h"

/* A group has a share in each partition of its topic. */
#define CATALOGUE_SHARES_MAX ((uint64_t)1000000)

struct group_entry {
    struct group_config config;
    struct route *filter;             /* With one port; or NULL. */
    ARRAY(struct position) positions; /* By partition. Those that are missing are zero. */
};

/* NULL if there is none. */
const struct group_entry *groups_find(const struct topic_entry *entry, struct slice name);
const struct group_entry *groups_get(const struct topic_entry *entry, uint64_t id);
/* The group's own, and else its topic's. */
struct failure_policy group_failure_policy(const struct topic_config *topic,
                                           const struct group_config *group);

/* For the catalogue's own files. */
bool groups_check(const struct catalogue *catalogue, const struct topic_entry *entry,
                  const struct meta_command *command, struct meta_refusal *refusal);
bool groups_check_room(uint64_t shares, struct meta_refusal *refusal);
bool groups_check_dead_letter(const struct catalogue *catalogue, uint64_t source_id,
                              struct dead_letter_policy policy, struct meta_refusal *refusal);
/* Refuses if some topic sends its dead letters there. */
bool groups_check_unnamed(const struct catalogue *catalogue, const struct topic_entry *entry,
                          struct meta_refusal *refusal);
void groups_apply(struct catalogue *catalogue, struct topic_entry *entry,
                  const struct meta_command *command);
void groups_set_dead_letter(struct catalogue *catalogue, struct dead_letter_policy *policy,
                            struct dead_letter_policy wanted);
void groups_init(struct catalogue *catalogue, struct topic_entry *entry);
/* Takes a topic that is being deleted out of the counts. */
void groups_forget(struct catalogue *catalogue, struct topic_entry *entry);
void groups_free(struct topic_entry *entry);

#endif
