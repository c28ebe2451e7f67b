/* inquest.h: a call's survey of the nodes that own its topics' partitions. It has at most one. */
#ifndef LEAT_API_CALL_INQUEST_H
#define LEAT_API_CALL_INQUEST_H
#include "api/call/call.h"
#include "gateway/survey.h"

/* The call's survey, if it covers `wanted` or can at once. Otherwise NULL, and `then` is called
 * when it does, if the caller is still logged in. It takes over `wanted`, which has not started. */
const struct survey *inquest_of(struct call *call, struct survey *wanted,
                                void (*then)(struct call *call));
/* The same for one topic, where the request is then served anew. */
const struct census *inquest_census(struct call *call, const struct topic *topic, bool with_ports);
/* The next one asks afresh. */
void inquest_drop(struct call *call);
/* Answers 503 unless every partition of the topic has reported, and is sure of its end. */
bool inquest_require_all(struct call *call, const struct census *census, const struct topic *topic);
#endif
