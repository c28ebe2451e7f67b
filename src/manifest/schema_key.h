/* schema_key.h: a JSON Schema in a manifest, written as a table or as a string that holds JSON. */
#ifndef LEAT_MANIFEST_SCHEMA_KEY_H
#define LEAT_MANIFEST_SCHEMA_KEY_H
#include "manifest/diagnostics.h"
#include "manifest/setup.h"

/* Its compact JSON, which lasts as long as the set-up. NULL if `value` is NULL or at fault. */
const char *schema_key_read(struct setup *setup, const struct toml_value *value,
                            struct diagnostics *all);
/* Appends `schema = ` and the compact JSON as a string, which keeps its every byte. */
void schema_key_put(struct buffer *out, struct slice json);
#endif
