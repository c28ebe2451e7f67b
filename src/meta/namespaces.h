/* namespaces.h: the namespaces that have rules, and the topics in each. */
#ifndef LEAT_META_NAMESPACES_H
#define LEAT_META_NAMESPACES_H
#include "meta/catalogue.h"

#define NAMESPACES_MAX ((size_t)10000)

struct namespace_entry {
    struct namespace_config config; /* It owns the slices. */
    struct pattern *expression;     /* Its name pattern, if that is not one as grants have. */
    struct list topics;             /* Of struct topic_entry. */
    uint64_t topic_count;
    uint64_t partition_count;
};

/* NULL if it has no rules. */
struct namespace_entry *namespaces_find(const struct catalogue *catalogue, struct slice name);
bool namespace_pattern_check(struct slice name_pattern, struct error *error);
bool namespace_admits_name(const struct namespace_entry *space, struct slice topic);

/* Visits the topics of a namespace, with rules or without, until `visit` returns false. */
bool namespaces_each_topic(const struct catalogue *catalogue, struct slice name,
                           bool (*visit)(void *context, struct topic_entry *entry), void *context);
/* The topic as it would be after the command, which puts or deletes its namespace. */
struct topic_config namespace_command_effect(const struct meta_command *command,
                                             const struct topic_config *topic);

/* For the catalogue's own files. */
void namespaces_init(struct catalogue *catalogue);
void namespaces_free(struct catalogue *catalogue);
void namespaces_apply(struct catalogue *catalogue, const struct meta_command *command);
/* `space` may be NULL. */
void namespace_add_topic(struct namespace_entry *space, struct topic_entry *entry);
void namespace_remove_topic(struct topic_entry *entry);
#endif
