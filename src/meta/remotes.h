/* remotes.h: the catalogue's remotes, and the stubs of remote children. */
#ifndef LEAT_META_REMOTES_H
#define LEAT_META_REMOTES_H
#include "meta/catalogue.h"

/* NULL if there is none. */
const struct remote_config *remotes_find(const struct catalogue *catalogue, struct slice name);
/* The stub that a link leads to, or NULL for any other link. */
const struct topic_entry *remotes_stub_of(const struct catalogue *catalogue,
                                          const struct link *link);

bool stub_skips(const struct stub_config *stub, uint32_t partition, uint64_t offset);

/* For the catalogue's own files. */
bool remotes_check(const struct catalogue *catalogue, const struct meta_command *command,
                   struct meta_refusal *refusal);
/* For a create that has a stub. */
bool remotes_check_stub(const struct catalogue *catalogue, const struct meta_command *command,
                        struct meta_refusal *refusal);
/* Refuses a stub, where a topic that holds messages is needed. */
bool remotes_check_local(const struct topic_entry *entry, struct meta_refusal *refusal);
bool remotes_check_retention(const struct topic_entry *parent, uint64_t retention_ms,
                             struct meta_refusal *refusal);
void remotes_apply(struct catalogue *catalogue, const struct meta_command *command);
/* NULL takes it away. */
void remotes_set_stub(struct catalogue *catalogue, struct topic_entry *entry,
                      const struct stub_config *stub);
void remotes_free(struct catalogue *catalogue);

#endif
