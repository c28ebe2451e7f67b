/* render.h: messages as JSON. */
#ifndef LEAT_API_RENDER_H
#define LEAT_API_RENDER_H
#include "broker/commands.h"

/* Appends `prefix`, which is JSON up to and with a colon, and then the number. */
static inline void render_number(struct buffer *out, const char *prefix, uint64_t value)
{
    buffer_put_text(out, prefix);
    buffer_put_decimal(out, value);
}

void render_message(struct buffer *out, const char *topic_name, const struct message *message);
#endif
