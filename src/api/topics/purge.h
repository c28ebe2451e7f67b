/* purge.h: waits until erased data keys are on no node's disk, and answers for the erase. */
#ifndef LEAT_API_TOPICS_PURGE_H
#define LEAT_API_TOPICS_PURGE_H
#include "api/call/call.h"

/* Right after the command was applied. */
void purge_await(struct call *call);

#endif
