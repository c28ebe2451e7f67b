/* produce.h: from a produce command to the journal, and from the journal's sync to the answer. */
#ifndef LEAT_BROKER_PRODUCE_H
#define LEAT_BROKER_PRODUCE_H
#include "broker/commands.h"
#include "broker/topic.h"

/* Puts a batch that is in the journal buffer at the end of its partition. */
void produce_append(struct partition *partition, const struct change *change, const char *bytes);
/* The oldest unit is synced: shows its records to consumers. */
void produce_commit(struct broker *broker, uint64_t sync_us);
void produce_answer_synced(struct broker *broker);
/* Lets in the commands that were held back, as far as the journal buffer has room. */
void produce_admit_held(struct broker *broker);
void produce_end_all(struct broker *broker, enum broker_result result);
#endif
