/* parcel.h: numbered records on their way to one partition, whoever owns it. Sending one again is
 * always safe. */
#ifndef LEAT_GATEWAY_PARCEL_H
#define LEAT_GATEWAY_PARCEL_H
#include "gateway/gateway.h"

/* Start with `done`. */
struct parcel {
    /* Called once, maybe inside parcel_send; it must not call the broker. After BROKER_NO_ANSWER
     * and BROKER_FAILED the records may be stored, and after any other refusal this try has stored
     * nothing. */
    void (*done)(struct parcel *parcel, enum broker_result result);
    enum acks level; /* For a replicated partition; ACKS_DEFAULT is ACKS_ALL. */

    /* These two come with BROKER_OK, as in a produce command. The list is the caller's to free. */
    uint64_t first_offset;
    duplicate_list duplicates;
    struct rpc rpc;
    struct produce_command own;
};

/* `batches` is borrowed for the call, and the numbering's distances until `done`. */
void parcel_send(struct gateway *gateway, struct parcel *parcel, struct partition_id partition,
                 struct buffer *batches, struct numbering numbering);
#endif
