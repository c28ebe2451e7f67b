/* relay.h: what a partition's leader sends to a follower, and the answer. */
#ifndef LEAT_FORMAT_RELAY_H
#define LEAT_FORMAT_RELAY_H
#include "format/change.h"
#include "format/codec.h"

struct relay_chunk {
    struct partition_id partition;
    uint32_t epoch;
    uint64_t id;
    uint64_t previous_id; /* 0 for a probe, whose body is the leader's epochs. */
    uint16_t starts;      /* In a probe: those of the copy that it is for. */
    bool has_leases;
    struct slice leases;
    struct slice body; /* Changes, each after its size. They apply together or not at all. */
};

/* Sent by number. */
enum relay_verdict {
    RELAY_REFUSED,
    RELAY_LACKING, /* The copy must go, which it will once the catalogue no longer counts on it. */
    RELAY_SYNCED,
    RELAY_VERDICTS,
};

struct relay_receipt {
    enum relay_verdict verdict;
    struct tip tip;
};

void relay_code_chunk(struct codec *codec, struct relay_chunk *chunk);
void relay_code_receipt(struct codec *codec, struct relay_receipt *receipt);

void relay_put_change(struct buffer *body, const struct change *change);
/* As an append, whatever place the batch was stamped for. */
void relay_put_batch(struct buffer *body, struct partition_id partition, struct slice batch);
/* Takes one off the front. False at the end, and for what cannot be read, which it leaves. */
bool relay_take_change(struct slice *body, struct change *change);

#endif
