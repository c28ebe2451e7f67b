/* produce.h: what a single produce and a batch have in common. */
#ifndef LEAT_API_PRODUCE_PRODUCE_H
#define LEAT_API_PRODUCE_PRODUCE_H
#include "api/endpoints.h"
#include "model/api_terms.h"

#define DRAINING_WORDS WORDS_DRAINING "; use another node"
#define ID_HEADER SLICE("idempotency-key")

/* Sets the call up from its query. */
bool produce_begin(struct call *call, const struct request *request, bool is_batch);
/* Holds the api's drafts to quotas and schemas, stores them, and replies as their level asks. */
void produce_submit(struct call *call);
/* Whether it takes messages from this caller. */
bool produce_check_topic(struct call *call, struct topic *topic, struct refusal *refusal);
#endif
