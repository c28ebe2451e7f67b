/* remote_json.h: a remote as the API shows it, and the names of its limits. */
#ifndef LEAT_API_REMOTES_REMOTE_JSON_H
#define LEAT_API_REMOTES_REMOTE_JSON_H
#include "api/remotes/common.h"

struct remote_limit_rule {
    const char *name;
    uint64_t initial;
    uint64_t least;
    uint64_t most;
};

extern const struct remote_limit_rule remote_limit_rules[REMOTE_LIMIT_COUNT];
extern const char *const remote_compressions[]; /* These two end with NULL. */
extern const char *const stub_starts[];

json_t *remote_json(const struct remote_config *remote);
/* Each is "parent/child". */
json_t *remote_links(const struct catalogue *catalogue, struct slice name);
/* The `remote` object of a stub. */
json_t *stub_json(const struct topic_entry *entry, bool for_admin);

#endif
