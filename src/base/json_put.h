/* json_put.h: writes JSON strings. */
#ifndef LEAT_BASE_JSON_PUT_H
#define LEAT_BASE_JSON_PUT_H
#include "base/buffer.h"

/* Appends `text` quoted and escaped. A byte that is not valid UTF-8 becomes U+FFFD. */
void json_put_string(struct buffer *out, struct slice text);
/* Appends a slash and `key`, escaped as one step of a JSON Pointer. */
void json_put_pointer_step(struct buffer *out, struct slice key);
/* Appends "NAME_encoding":"base64","NAME":"...", as a batch carries bytes that are not text. */
void json_put_base64_field(struct buffer *out, const char *name, struct slice bytes);
#endif
