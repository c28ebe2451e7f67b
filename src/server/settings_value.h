/* settings_value.h: turns text into one setting's typed field. Private to the settings files. */
#ifndef LEAT_SERVER_SETTINGS_VALUE_H
#define LEAT_SERVER_SETTINGS_VALUE_H
#include "base/buffer.h"
#include "server/settings_table.h"

/* Replaces the value; a list is separated by commas. An error names the key, but not the layer. */
bool settings_value_parse(struct settings *settings, const struct setting *setting,
                          struct slice text, struct error *error);
/* Adds one item to a list. */
bool settings_value_append(struct settings *settings, const struct setting *setting,
                           struct slice item, struct error *error);
/* Frees what the field owns, which leaves a list empty. */
void settings_value_release(struct settings *settings, const struct setting *setting);
/* Of one that is live. */
void settings_value_copy(struct settings *to, const struct settings *from,
                         const struct setting *setting);
/* As JSON. A secret shows only whether it is set. */
void settings_value_put(struct buffer *out, const struct settings *settings,
                        const struct setting *setting);
bool settings_value_equal(const struct settings *a, const struct settings *b,
                          const struct setting *setting);
#endif
