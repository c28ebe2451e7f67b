/* check.h: whether the catalogue takes a command, and if not, why. */
#ifndef LEAT_META_CHECK_H
#define LEAT_META_CHECK_H
#include "meta/catalogue.h"

enum meta_result check_command(const struct catalogue *catalogue,
                               const struct meta_command *command, struct meta_refusal *refusal);

/* For the checks' own files. Each returns false with a refusal. */
bool check_no_topic(struct meta_refusal *refusal);
bool check_delay(const struct topic_config *source, uint64_t retention_ms, uint64_t delay_ms,
                 struct meta_refusal *refusal);
bool check_retention(const struct topic_entry *entry, uint64_t retention_ms,
                     struct meta_refusal *refusal);
bool check_cursor_count(uint64_t count, struct meta_refusal *refusal);
/* `child` is NULL for one that the command creates. */
bool check_attach(const struct catalogue *catalogue, const struct meta_command *command,
                  const struct topic_entry *child, struct meta_refusal *refusal);
bool check_route(const struct catalogue *catalogue, const struct meta_command *command,
                 struct meta_refusal *refusal);
bool check_namespace(const struct catalogue *catalogue, const struct meta_command *command,
                     struct meta_refusal *refusal);
/* `space` may be NULL, and `entry` is for a create. */
bool check_topic_in_namespace(const struct namespace_entry *space,
                              const struct meta_command *command, const struct topic_entry *entry,
                              struct meta_refusal *refusal);
#endif
