/* stubs.h: remote children, where the routes for ordinary ones meet them. */
#ifndef LEAT_API_REMOTES_STUBS_H
#define LEAT_API_REMOTES_STUBS_H
#include "api/remotes/common.h"

/* The fields of an attach that only a remote child has. Texts are source, and empty if left out. */
struct remote_attach {
    struct slice remote;
    struct slice topic;
    enum stub_start from;
    uint64_t lanes;
    bool is_dry_run;
    bool has_any; /* But for `remote`. */
};

void stubs_attach(struct call *call, const struct topic *parent, const char *child,
                  uint64_t delay_ms, const struct remote_attach *fields);

/* The rest is in progress.c. Every member's report on the parent's remote children; as round_of. */
const json_t *stubs_survey(struct call *call, const struct topic_config *parent);
/* The report on one partition of a stub's parent, or NULL. `owner` may be NULL. */
const json_t *stubs_report(const json_t *answers, const struct topic_entry *stub,
                           uint64_t partition, const char **owner);
/* Appends the members that a listing of children has for it, from its lag on. */
void stubs_render(struct call *call, const json_t *answers, const struct topic_entry *stub,
                  bool with_partitions);
/* Whether the topic may be deleted: nothing is unsent of it, or of its remote children. */
bool stubs_allow_deletion(struct call *call, const struct topic_entry *entry, bool force);

#endif
