/* keys.h: reads the keys of a manifest's tables, and reports those that are wrong. */
#ifndef LEAT_MANIFEST_KEYS_H
#define LEAT_MANIFEST_KEYS_H
#include "manifest/diagnostics.h"
#include "manifest/toml_value.h"
#include "routing/fault.h"

/* Reports each key of `table` that is not in `known`, which ends with NULL. `table` may be NULL. */
void keys_check(const struct toml_value *table, const char *const *known, struct diagnostics *all);
/* `value` if it is of that kind. Else NULL, with a fault unless it was NULL already. */
const struct toml_value *keys_expect(const struct toml_value *value, enum toml_kind kind,
                                     struct diagnostics *all);
/* Whether `name`, which `value` holds or has as its key, is valid for a topic or a step. */
bool keys_check_name(const struct toml_value *value, struct slice name, struct diagnostics *all);
/* Reports at `value`, in the words of TOML, what a reader of JSON rules found. */
void keys_report(const struct toml_value *value, const struct fault *fault,
                 struct diagnostics *all);

/* For a field "x_ms", the key x_ms or else x. For any other, that key. NULL if it is absent. */
const struct toml_value *keys_find(const struct toml_value *table, const char *field);
/* Reads that key: an integer, under x a duration, or for "x_bytes" a size. False if it is absent or
 * at fault. */
bool keys_read_number(const struct toml_value *table, const char *field, int64_t *number,
                      struct diagnostics *all);
/* The same for a child's or a port's delay. 0 if it is absent or at fault. */
uint64_t keys_read_delay(const struct toml_value *table, const char *field,
                         struct diagnostics *all);
#endif
