#include "model/namespace_config.h"

struct slice namespace_of_topic(struct slice topic)
{
    struct slice rest = topic;
    struct slice first = slice_cut(&rest, '.');
    return first.size && first.size < topic.size ? first : SLICE(NAMESPACE_DEFAULT);
}

bool namespace_name_check(struct slice name, struct error *error)
{
    return name_check(name, "a namespace's name", TOPIC_NAME_MAX - 1, error) &&
           (!memchr(name.data, '.', name.size) ||
            error_set(error, "a namespace's name has no dot: it is what precedes a topic's first"));
}

void namespace_lend_defaults(const struct namespace_config *space, uint32_t mask,
                             struct topic_config *topic)
{
    mask &= space->default_mask & ~topic->own_mask;
    topic->lent_mask |= mask;
    for (unsigned setting = 0; setting < TOPIC_SETTING_COUNT; setting++) {
        if (mask & 1U << setting)
            topic->settings[setting] = space->defaults[setting];
    }
}
