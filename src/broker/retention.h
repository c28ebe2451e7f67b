/* retention.h: removes messages by age. */
#ifndef LEAT_BROKER_RETENTION_H
#define LEAT_BROKER_RETENTION_H
#include "broker/topic.h"

/* Sets the partition's timer. Call it when it gets its first segment, or a new retention. */
void retention_schedule(struct partition *partition);
/* A search found that all offsets below `offset` are older than `time_ms`. */
void retention_found(struct partition *partition, uint64_t time_ms, uint64_t offset);
/* Drops all below `start_offset`, which is durable. */
void retention_advance(struct partition *partition, uint64_t start_offset);
/* Moves the log's start without telling the journal: for what the journal already says. */
void retention_trim(struct partition *partition, uint64_t start_offset);
#endif
