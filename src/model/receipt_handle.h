/* receipt_handle.h: the name of one delivery, "partition:offset:nonce". */
#ifndef LEAT_MODEL_RECEIPT_HANDLE_H
#define LEAT_MODEL_RECEIPT_HANDLE_H
#include "base/buffer.h"

/* Each part is at most INT64_MAX. */
struct receipt_handle {
    uint64_t partition;
    uint64_t offset;
    uint64_t nonce; /* Above 0. */
};

bool receipt_handle_parse(struct slice text, struct receipt_handle *handle);
void receipt_handle_put(struct buffer *out, struct receipt_handle handle);
#endif
