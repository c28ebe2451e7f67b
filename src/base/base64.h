/* base64.h: the standard alphabet, padded (RFC 4648). */
#ifndef LEAT_BASE_BASE64_H
#define LEAT_BASE_BASE64_H
#include "base/buffer.h"

void base64_encode(struct buffer *out, struct slice bytes);
/* Appends the decoded bytes; skips CR and LF. On false, `out` keeps its old size. */
bool base64_decode(struct buffer *out, struct slice text);
#endif
