/* schemas.h: gives topics their schemas. A child always has the history of its parent. */
#ifndef LEAT_META_SCHEMAS_H
#define LEAT_META_SCHEMAS_H
#include "meta/catalogue.h"

/* Each child's copy counts. */
#define CATALOGUE_SCHEMA_BYTES_MAX (256 * MIB)

/* Whether the topic may have a new version at all. */
bool schemas_check_own(const struct topic_entry *entry, struct meta_refusal *refusal);
bool schemas_check_base(const struct topic_entry *entry, uint64_t base_version,
                        struct meta_refusal *refusal);
/* For a create, an update or an attach. `entry` is NULL for a create. */
bool schemas_check(const struct catalogue *catalogue, const struct meta_command *command,
                   const struct topic_entry *entry, struct meta_refusal *refusal);
/* For the same three, once the topic exists and before it is attached. */
void schemas_apply(struct catalogue *catalogue, const struct meta_command *command,
                   struct topic_entry *entry);
#endif
