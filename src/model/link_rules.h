/* link_rules.h: what a topic may feed. */
#ifndef LEAT_MODEL_LINK_RULES_H
#define LEAT_MODEL_LINK_RULES_H
#include <stdbool.h>
#include <stdint.h>

#define TOPIC_CHILDREN_MAX 108
/* Children and the ports of routes together. */
#define TOPIC_PORTS_MAX 1024
/* How long a delayed message stays in its source after it is due. */
#define DELAY_MARGIN_MS ((uint64_t)3600000)

static inline bool retention_covers_delay(uint64_t retention_ms, uint64_t delay_ms)
{
    return retention_ms == 0 || delay_ms == 0 || retention_ms >= delay_ms + DELAY_MARGIN_MS;
}
#endif
