/* leadership.h: who leads a replicated partition, and which of its copies are in sync. */
#ifndef LEAT_META_LEADERSHIP_H
#define LEAT_META_LEADERSHIP_H
#include "meta/catalogue.h"

/* For the catalogue's own files. */

/* Applies those of a list of copy changes that still hold. */
void leadership_apply(struct catalogue *catalogue, struct slice changes);
bool leadership_check_promotion(const struct placement *placement, uint32_t member,
                                struct meta_refusal *refusal);
void leadership_promote(struct placement *placement, uint32_t member);
/* As placement_note_start. False if the member has no copy. */
bool leadership_note_start(struct placement *placement, uint32_t member, uint32_t replaced);
/* Call it after any change to the copies or to the topic's floor. It may end a move. */
void leadership_settle(struct catalogue *catalogue, const struct topic_entry *entry,
                       struct placement *placement);

#endif
