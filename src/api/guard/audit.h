/* audit.h: the log's record of changes and refusals. A call has at most one line, which is written
 * with its answer. */
#ifndef LEAT_API_GUARD_AUDIT_H
#define LEAT_API_GUARD_AUDIT_H
#include "base/bucket.h"
#include "base/slice.h"

struct call;

enum refusal_kind { REFUSED_LOGIN, REFUSED_ACCESS, REFUSED_QUOTA, REFUSAL_KINDS };

/* Anyone can cause refusals, so their lines are limited. */
struct audit_ration {
    struct bucket lines;
    uint64_t count;
    uint64_t unlogged; /* Since the last line. */
};

/* A zeroed one is ready. */
struct audit {
    struct audit_ration refusals[REFUSAL_KINDS];
    struct audit_ration refused_changes;
};

const char *refusal_kind_event(enum refusal_kind kind);

/* The call asks for the change that its endpoint names. */
void audit_change(struct call *call, struct slice target);
/* In place of any line that it had. */
void audit_refusal(struct call *call, enum refusal_kind kind, struct slice target,
                   const char *reason);
/* These two amend its line, if it has one. */
void audit_set_target(struct call *call, struct slice target);
void audit_set_detail(struct call *call, struct slice detail);
void audit_drop(struct call *call);
void audit_write(struct call *call, unsigned status);
#endif
