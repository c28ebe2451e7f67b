/* toml_json.h: converts values between TOML and JSON. A scalar that TOML lacks, such as null or a
 * number beyond 64 bits, is written as { json = "null" }. */
#ifndef LEAT_MANIFEST_TOML_JSON_H
#define LEAT_MANIFEST_TOML_JSON_H
#include "base/buffer.h"
#include "manifest/diagnostics.h"

/* What JSON lacks is a fault, and comes out as "". */
void toml_to_json(struct buffer *out, const struct toml_value *value, struct diagnostics *all);
/* Whether this very value is such a fault. */
bool toml_lacks_json(const struct toml_value *value);
/* Appends it on one line. `json` must be valid, and nest less than TOML_DEPTH_MAX deep. */
void toml_from_json(struct buffer *out, struct slice json);
/* Follows a JSON Pointer, and stops at the last value that exists. */
const struct toml_value *toml_follow(const struct toml_value *value, struct slice pointer);
#endif
