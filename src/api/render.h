/* render.h: topics and messages as JSON. */
#ifndef LEAT_API_RENDER_H
#define LEAT_API_RENDER_H
#include "broker/commands.h"
#include "model/topic_config.h"

/* Appends `prefix`, which is JSON up to and with a colon, and then the number. */
static inline void render_number(struct buffer *out, const char *prefix, uint64_t value)
{
    buffer_put_text(out, prefix);
    buffer_put_decimal(out, value);
}

/* Leaves the object open, for more fields. */
void render_topic_fields(struct buffer *out, const struct topic_config *topic, bool with_role);
void render_message(struct buffer *out, const char *topic_name, const struct message *message);
#endif
