/* audit_balance.c: how evenly a cluster at rest has spread its partitions, leaders and copies. */
#include "meta/placement.h"
#include "sim/cluster/audit.h"

static uint64_t count_led_in(const struct topic_entry *entry, uint32_t member)
{
    uint64_t count = 0;
    ARRAY_EACH (placement, &entry->placements)
        count += placement->owner == member;
    return count;
}

static uint64_t count_led(const struct catalogue *catalogue, uint32_t member, bool are_replicated)
{
    uint64_t count = 0;
    ARRAY_EACH (topic, &catalogue->by_id.members) {
        if ((topic_replicas(*topic) > 1) == are_replicated)
            count += count_led_in(*topic, member);
    }
    return count;
}

static size_t count_in_rack(const struct catalogue *catalogue, const struct copies *copies,
                            struct slice rack)
{
    size_t count = 0;
    COPIES_EACH (copy, copies)
        count += slice_equal(members_get(catalogue, copy->member)->rack, rack);
    return count;
}

static const char *copies_imbalance(const struct catalogue *catalogue,
                                    const struct topic_entry *entry,
                                    const struct placement *placement)
{
    const struct copies *copies = &placement->copies;
    if (placement->is_pinned)
        return NULL;
    COPIES_EACH (copy, copies) {
        size_t mates = count_in_rack(catalogue, copies, members_get(catalogue, copy->member)->rack);
        MEMBERS_EACH (other, catalogue) {
            if (!copies_find(copies, other->number) &&
                count_in_rack(catalogue, copies, other->rack) + 1 < mates)
                return "the copies are not spread over the racks";
        }
        /* No topic's own spread is given up for it. */
        if (count_led(catalogue, copy->member, true) + 1 <
                count_led(catalogue, placement->owner, true) &&
            count_led_in(entry, copy->member) < count_led_in(entry, placement->owner))
            return "the leaders are not balanced";
    }
    return NULL;
}

static const char *single_imbalance(const struct catalogue *catalogue,
                                    const struct topic_entry *entry, uint32_t index)
{
    if (entry->placements.items[index].is_pinned)
        return NULL;
    uint64_t owned = count_led(catalogue, entry->placements.items[index].owner, false);
    MEMBERS_EACH (other, catalogue) {
        if (count_led(catalogue, other->number, false) + 1 < owned &&
            !placement_meets_twin(catalogue, entry, index, other->number))
            return "the partitions are not balanced";
    }
    return NULL;
}

const char *audit_imbalance(const struct catalogue *catalogue)
{
    const char *found = NULL;
    ARRAY_EACH (topic, &catalogue->by_id.members) {
        const struct topic_entry *entry = *topic;
        for (uint32_t i = 0; !found && i < entry->placements.count; i++)
            found = topic_replicas(&entry->config) > 1
                        ? copies_imbalance(catalogue, entry, &entry->placements.items[i])
                        : single_imbalance(catalogue, entry, i);
    }
    return found;
}
