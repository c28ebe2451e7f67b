/* plans.h: keeps a topic's cursors in step with the links that the catalogue gives it. */
#ifndef LEAT_BROKER_PLANS_H
#define LEAT_BROKER_PLANS_H
#include "broker/cursor.h"

/* Call it after any change to the topic or its links. It is the same at a start. */
void plans_follow(struct topic *topic);
/* The version of the schema that the plan fixes for that port's destination, or 0 for none. */
size_t plans_schema_version(const struct plan *plan, int port);
/* Whether a message may still be sent under that version, also after a crash. */
bool plans_need_version(const struct topic *topic, const struct link_version *version);
/* Among the ports that have messages to read, or will have; those of replaced routes too. */
uint64_t plans_longest_delay_ms(const struct topic *topic);
/* Whether such a port of the link leads to that topic. */
bool plans_lead_to(const struct broker *broker, const struct link *link, uint64_t topic_id);
#endif
