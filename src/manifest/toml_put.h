/* toml_put.h: writes the small parts of TOML. */
#ifndef LEAT_MANIFEST_TOML_PUT_H
#define LEAT_MANIFEST_TOML_PUT_H
#include "base/buffer.h"
#include "manifest/toml_value.h"

void toml_put_string(struct buffer *out, struct slice text);
/* In quotes, unless it can do without. */
void toml_put_key(struct buffer *out, struct slice key);
/* The keys that lead to it, for a person: steps.a.dispatch.ports[1]. Long ones are cut. */
void toml_put_path(struct buffer *out, const struct toml_value *value);
/* `name = "7d"` for the field `name_ms`; `name_ms = 1` if it is too long for a duration. */
void toml_put_time_field(struct buffer *out, const char *field, uint64_t ms);
#endif
