/* insist.c: produces that the ingress log must not answer. Their parcel goes to one owner after
 * another, until one has committed it or their time is up. */
#include "gateway/feed.h"
#include "meta/members.h"
#include "meta/placement.h"

#define SOON_MS 2
/* After that long, a failover is under way. */
#define EAGER_MS 50

bool insist_is_needed(const struct topic_config *topic, const char *batch)
{
    return topic_replicas(topic) > 1 || topic->is_ordered || batch_has_ids(batch) ||
           topic_is_compacted(topic) || topic_refuses_when_full(topic);
}

enum broker_result insist_check(const struct gateway *gateway, const struct packed_batch *packed,
                                enum acks level)
{
    const struct catalogue *catalogue = gateway->cluster->catalogue;
    const struct topic_config *topic =
        &catalogue_entry(catalogue, packed->partition.topic_id)->config;
    const struct placement *placement = placement_of(catalogue, packed->partition);
    if (!placement || !insist_is_needed(topic, packed->batch))
        return BROKER_OK;
    const struct copies *copies = &placement->copies;
    if (copies->count == 0) {
        const struct member *owner = members_get(catalogue, placement->owner);
        return owner && owner->is_dead && !cluster_can_reach(gateway->cluster, owner->number)
                   ? BROKER_NO_LEADER
                   : BROKER_OK;
    }
    return !copies->is_leaderless && copies_count(copies, STANDING_IN_SYNC) <
                                         copies_floor(copies, topic, topic_acks(topic, level))
               ? BROKER_TOO_FEW
               : BROKER_OK;
}

void insist_take_refusal(struct feed *feed, uint64_t now_ms)
{
    feed->retry_ms =
        now_ms + (now_ms < feed->failing_since_ms + EAGER_MS ? SOON_MS : FAILOVER_RETRY_MS);
    if (feed->is_doubtful)
        return;
    if (feed->result == BROKER_TOO_FEW || feed->result == BROKER_NO_SPACE ||
        feed->result == BROKER_FULL) {
        load_end(feed->gateway, &feed->direct, feed->result, NULL);
    } else if (feed->result == BROKER_IDS_FULL) {
        load_drop_ids(feed->gateway, &feed->direct);
        feed->numbering = feed_number(feed->gateway, load_records(&feed->direct));
    }
}

uint64_t insist_expire(struct feed *feed, uint64_t now_ms)
{
    struct gateway *gateway = feed->gateway;
    load_drop_late(gateway, &feed->insisting, now_ms);
    if (!feed->insists)
        return load_deadline_ms(&feed->insisting);
    if (feed->is_out || feed->is_doubtful) {
        /* The parcel can only be sent again as it is. */
        if (load_abandon_late(gateway, &feed->direct, now_ms) && !feed->is_out)
            load_end(gateway, &feed->direct, BROKER_IN_DOUBT, NULL);
    } else if (load_drop_late(gateway, &feed->direct, now_ms)) {
        feed->numbering = feed_number(gateway, load_records(&feed->direct));
    }
    return MIN(load_deadline_ms(&feed->insisting), load_deadline_ms(&feed->direct));
}
