/* export.h: writes a set-up as a manifest. */
#ifndef LEAT_MANIFEST_EXPORT_H
#define LEAT_MANIFEST_EXPORT_H
#include "manifest/setup.h"

/* Appends lines that manifest_read turns into the same set-up. */
void export_setup(struct buffer *out, const struct setup *setup);

/* Its parts, for plans. None ends its line. */
void export_setting(struct buffer *out, enum topic_setting setting, uint64_t value);
void export_subjects(struct buffer *out, const struct setup_topic *topic);
void export_mapping(struct buffer *out, const struct setup_mapping *mapping);
/* Starts a table's header, and leaves it open: [section.name */
void export_start_header(struct buffer *out, const char *section, const char *name);
/* Its tables, with their headers. */
void export_step(struct buffer *out, const struct setup_step *step);
/* A whole line for each key, with all the keys that lead to it: ports.all.to = "archive". */
void export_step_keys(struct buffer *out, const struct setup_step *step);
/* These write whole lines, and nothing for what is not set. */
void export_retry(struct buffer *out, const struct setup_policy *policy);
void export_dead_letter(struct buffer *out, const struct setup_policy *policy);
void export_group_keys(struct buffer *out, const struct setup_group *group);
/* A topic's last keys, and then its groups' tables. */
void export_queue(struct buffer *out, const struct setup_topic *topic);
#endif
