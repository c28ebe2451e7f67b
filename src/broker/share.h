/* share.h: changes to a group's leases in one partition, with their timers and journal entries. */
#ifndef LEAT_BROKER_SHARE_H
#define LEAT_BROKER_SHARE_H
#include "broker/commands.h"
#include "broker/topic.h"

struct share *share_new(struct group *group, struct partition *partition);
void share_free(struct share *share);

/* Leases a message that leases_offer listed. */
void share_grant(struct share *share, const struct message *message, uint64_t now_ms);
/* Passes over offsets that cannot be read, until the next start. */
void share_skip_damaged(struct share *share, uint64_t first, uint64_t end);

/* Notes the time of the oldest unacked message, if that is in memory. True if it is known. */
bool share_note_oldest(struct share *share);
/* The age of the oldest unacked message, or 0. While that is only on disk, this starts a read and
 * answers from the last one that it knew, so it errs on the old side. */
uint64_t share_oldest_age_ms(struct share *share);
#endif
