#include "model/copies.h"

const struct copy *copies_find(const struct copies *copies, uint32_t member)
{
    COPIES_EACH (copy, copies) {
        if (copy->member == member)
            return copy;
    }
    return NULL;
}

uint32_t copies_count(const struct copies *copies, enum standing standing)
{
    uint32_t count = 0;
    COPIES_EACH (copy, copies)
        count += copy->standing >= standing;
    return count;
}

uint32_t copies_floor(const struct copies *copies, const struct topic_config *topic,
                      enum acks level)
{
    /* Raising the count must not stop produces while the new copies fill. */
    uint32_t established = MIN(copies_count(copies, STANDING_BEHIND), topic_replicas(topic));
    uint64_t asked = topic->settings[TOPIC_MIN_IN_SYNC];
    return level == ACKS_MAJORITY || asked == 0 ? established / 2 + 1
                                                : (uint32_t)MIN(asked, established);
}

uint32_t copies_commit_floor(const struct copies *copies, const struct topic_config *topic)
{
    return MIN(copies_floor(copies, topic, ACKS_MAJORITY), copies_floor(copies, topic, ACKS_ALL));
}

static bool has_current(const struct copies *copies)
{
    COPIES_EACH (copy, copies) {
        if (copy_is_current(copy))
            return true;
    }
    return false;
}

bool copies_trust(const struct copies *copies, const struct copy *copy)
{
    return copy && copy->standing >= STANDING_ELIGIBLE && !copy->is_suspect &&
           (!copy->is_outdated || !has_current(copies));
}

bool copies_may_lead(const struct copies *copies, uint32_t member)
{
    const struct copy *copy = copies_find(copies, member);
    if (copies_trust(copies, copy))
        return true;
    if (!copy || !copies->is_leaderless || member != copies->fullest)
        return false;

    /* One that has restarted may have lost its tail unnoticed, so a second must bear witness. */
    uint32_t witnesses = 0;
    bool awaits_acks = has_current(copies);
    COPIES_EACH (other, copies) {
        witnesses += other->has_reported && other->standing >= STANDING_ELIGIBLE;
        awaits_acks &= !(other->has_reported && copy_is_current(other));
    }
    return !awaits_acks && witnesses &&
           witnesses >= MIN(2, copies_count(copies, STANDING_ELIGIBLE));
}
