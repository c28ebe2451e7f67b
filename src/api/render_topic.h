/* render_topic.h: a topic as JSON. */
#ifndef LEAT_API_RENDER_TOPIC_H
#define LEAT_API_RENDER_TOPIC_H
#include "api/call.h"

/* Leaves the object open, for more fields. */
void render_topic_fields(struct buffer *out, const struct catalogue *catalogue,
                         const struct topic_config *topic, bool with_role);
void render_topic_reply(struct call *call, unsigned status, const struct topic_config *topic,
                        bool with_role);
#endif
