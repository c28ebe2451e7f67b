/* plan.h: the requests that take a server from what it runs to what a manifest declares. */
#ifndef LEAT_MANIFEST_PLAN_H
#define LEAT_MANIFEST_PLAN_H
#include "manifest/change.h"
#include "manifest/diagnostics.h"

/* What the server has, and the manifest leaves out. */
struct leftover {
    const char *kind; /* As in a change, but for "mapping". */
    const char *name;
};

/* Borrows from both set-ups. */
struct plan {
    const struct setup *live;
    bool prunes;
    struct setup goal; /* The manifest, and all that stays besides. */
    ARRAY(struct leftover) kept;
    struct changes changes; /* In an order in which the server can take each. */
};

/* `wanted` has no faults. False, after a fault, if the server could not be brought there. Call
 * plan_free either way. */
bool plan_make(struct plan *plan, const struct setup *wanted, const struct setup *live, bool prune,
               struct diagnostics *all);
void plan_free(struct plan *plan);

/* Its parts. The first fills `goal` and `kept`, and reports what cannot be changed. */
void plan_goal(struct plan *plan, const struct setup *wanted, struct diagnostics *all);
void plan_schemas(struct plan *plan, struct diagnostics *all);
/* Reports each way in which the goal would harm a remote child. */
void plan_check_stubs(const struct plan *plan, struct diagnostics *all);
void plan_links(struct plan *plan, struct diagnostics *all);
/* Gives the declared `topic` what stays of its order, retries, dead letters and groups. */
void plan_join_queue(struct plan *plan, struct setup_topic *topic, const struct setup_topic *old,
                     struct diagnostics *all);
/* Changes those, once all topics exist. */
void plan_queues(struct plan *plan);
void plan_keep(struct plan *plan, const char *kind, const char *name);

/* Whether both are the same parent's child with the same delay, or neither is a child. */
bool plan_keeps_parent(const struct setup_topic *old, const struct setup_topic *next);
#endif
