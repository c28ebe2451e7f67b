/* common.h: what all requests about remotes share: who may ask, how often, and the answer's form.
 */
#ifndef LEAT_API_REMOTES_COMMON_H
#define LEAT_API_REMOTES_COMMON_H
#include "api/endpoints.h"
#include "remotes/reports.h"

enum remote_ration { RATION_NONE, RATION_REMOTE_WRITE, RATION_CHILD_WRITE };

/* Marks the call as one about remotes. It needs security, and with `needs_admin` an admin. */
bool remote_admit(struct call *call, bool needs_admin, enum remote_ration ration);
/* One of `what` for that id within the period. A call is counted once. */
bool remote_pace(struct call *call, uint64_t id, uint64_t period_ms, const char *what);
/* Takes over the body. Returns false. */
bool remote_reply(struct call *call, unsigned status, json_t *body);
/* Appends its members, each after a comma, and takes it over. */
void remote_put_members(struct buffer *out, json_t *object);
bool remote_check_name(struct call *call, struct slice name);
/* NULL after a reply. */
const struct remote_config *remote_in_path(struct call *call);
struct slice remote_caller_name(const struct call *call);

#endif
