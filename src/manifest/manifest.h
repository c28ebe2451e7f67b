/* manifest.h: reads the TOML file that declares a set-up. */
#ifndef LEAT_MANIFEST_MANIFEST_H
#define LEAT_MANIFEST_MANIFEST_H
#include "manifest/diagnostics.h"
#include "manifest/setup.h"

/* Fills the empty `setup` with all that can be read, and reports every fault but those that
 * check_coverage finds. */
void manifest_read(struct setup *setup, struct slice text, struct diagnostics *all);

/* Its parts. Each adds the entry that `table` declares, if its name is valid. */
void manifest_read_topic(struct setup *setup, const struct toml_value *table,
                         struct diagnostics *all);
void manifest_read_step(struct setup *setup, const struct toml_value *table,
                        struct diagnostics *all);
/* Fills in the settings and the encryption of a topic that is being read. */
void manifest_read_settings(struct setup_topic *topic, struct diagnostics *all);
/* Fills in the order, retries, dead letters and groups of a topic that is being read. */
void manifest_read_queue(struct setup *setup, struct setup_topic *topic, struct diagnostics *all);
#endif
