/* round.h: a call's question about remotes, put to every member. It has at most one. */
#ifndef LEAT_API_CALL_ROUND_H
#define LEAT_API_CALL_ROUND_H
#include "api/call/call.h"
#include "remotes/reports.h"

/* The answers by node name, with null for a member that gave none; borrowed until the call ends.
 * Or NULL, and the call is served anew once they are there. It takes over `question`. */
const json_t *round_of(struct call *call, json_t *question, bool asks_all);
/* A count that outlasts the call's being served anew. It must have a round. */
size_t *round_tally(struct call *call);
void round_drop(struct call *call);

#endif
