/* checks.h: has the members check a topic at a remote, and sums up what they found. */
#ifndef LEAT_API_REMOTES_CHECKS_H
#define LEAT_API_REMOTES_CHECKS_H
#include "api/remotes/common.h"

/* What it points to lasts until the call ends. */
struct checked {
    enum condition result;
    const json_t *answers;
    struct slice target_id;
    bool takes_zstd;
};

/* False after a reply, or if the call is served anew once they have answered. `parent` may be NULL.
 */
bool checks_run(struct call *call, const struct remote_config *remote, struct slice topic,
                const struct topic_config *parent, bool asks_all, struct checked *checked);
/* Answers for a result that is no pass. */
bool checks_require(struct call *call, const struct checked *checked);
json_t *checks_reports(const struct checked *checked);
/* Those of all members, each once. */
json_t *checks_warnings(const struct checked *checked);

#endif
