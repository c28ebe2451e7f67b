/* claim.h: a seeker's request to another node, to lease messages there. */
#ifndef LEAT_GATEWAY_CLAIM_H
#define LEAT_GATEWAY_CLAIM_H
#include "gateway/demand.h"

/* The claims on one owner. Their answers share a channel, so only so many are out at once. */
struct claim_line {
    uint32_t owner;
    size_t expected_bytes;
    uint64_t answered_ms;
    uint64_t slow_answer_ms; /* The longest that messages took lately. */
    uint64_t slow_until_ms;
    struct list queue; /* Of seekers. */
};

/* False if the owner cannot be reached. Else seeker_take_claimed follows, unless it is dropped. */
bool claim_start(struct seeker *seeker, uint32_t owner);
/* What the owner has leased for it is given back. Does nothing if the seeker has no claim. */
void claim_drop(struct seeker *seeker);
void claim_lines_free(struct gateway *gateway);

/* In seeker.c. Returns how many of the messages were taken. */
size_t seeker_take_claimed(struct seeker *seeker, uint32_t owner, enum broker_result result,
                           const struct message *messages, size_t count);
#endif
