/* wording.h: how errors show places and values. A user's text is cut short and kept to one line. */
#ifndef LEAT_SCHEMA_WORDING_H
#define LEAT_SCHEMA_WORDING_H
#include "schema/tape.h"

/* Appends a string in single quotes, and anything else as it was written. */
void wording_put_value(struct buffer *out, const struct value *value);
/* Appends "at '/a/0': ". Returns how many values it passed over. */
size_t wording_put_place(struct buffer *out, const struct value *root, const struct value *value);
/* Sets `error` to the place of `value` in a document and `why`, and returns false. */
bool wording_refuse(struct error *error, const struct value *root, const struct value *value,
                    const char *why);
#endif
