/* reports.h: what one node tells of its remotes, when any node asks. Questions and answers are
 * JSON, since the API passes most of an answer on as it is.
 *
 *     {}                                  posture, remotes
 *     {"parent"}                          those, and dispatch_backlog and partitions
 *     {"check": remote, "revision", "topic", "parent"}     posture, and the check's report */
#ifndef LEAT_REMOTES_REPORTS_H
#define LEAT_REMOTES_REPORTS_H
#include <jansson.h>

#include "remotes/remotes.h"

#define REPORT_KEY "%s/%u" /* In `partitions`: the child, and the partition. */

/* Gets the answer, and owns it. It may be called inside reports_ask. */
typedef void report_done(void *context, json_t *answer);

void reports_ask(struct remotes *remotes, const json_t *question, report_done *done, void *context);
/* The handler of WIRE_REMOTES. */
bool reports_serve(void *remotes, const struct rpc_request *request);

/* An RFC 3339 string, or null for 0. */
json_t *report_time(uint64_t time_ms);
json_t *report_key_version(uint64_t version);
json_t *report_text(struct slice text);
static inline json_t *report_number(uint64_t number)
{
    return json_integer((json_int_t)number);
}
static inline uint64_t report_count(const json_t *object, const char *name)
{
    return (uint64_t)json_integer_value(json_object_get(object, name));
}
static inline enum condition report_condition(const json_t *object, const char *name)
{
    return condition_named(json_string_value(json_object_get(object, name)));
}

#endif
