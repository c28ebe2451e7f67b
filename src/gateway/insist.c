/* insist.c: a feed for a replicated partition. It has no ingress log to fall back on, so it sends a
 * parcel to one leader after another, until one commits it or its produces' time is up. */
#include "gateway/feed.h"
#include "meta/placement.h"

#define SOON_MS 2
/* After that long, a failover is under way. */
#define EAGER_MS 50

enum broker_result insist_check(const struct gateway *gateway, struct partition_id id,
                                enum acks level)
{
    const struct placement *placement = placement_of(gateway->cluster->catalogue, id);
    const struct topic_config *topic = broker_topic(gateway->broker, id.topic_id)->config;
    const struct copies *copies = placement ? &placement->copies : NULL;
    return copies && copies->count && !copies->is_leaderless &&
                   copies_count(copies, STANDING_IN_SYNC) <
                       copies_floor(copies, topic, topic_acks(topic, level))
               ? BROKER_TOO_FEW
               : BROKER_OK;
}

void insist_take_refusal(struct feed *feed, uint64_t now_ms)
{
    feed->retry_ms =
        now_ms + (now_ms < feed->failing_since_ms + EAGER_MS ? SOON_MS : FAILOVER_RETRY_MS);
    if (!feed->is_doubtful && (feed->result == BROKER_TOO_FEW || feed->result == BROKER_NO_SPACE))
        load_end(feed->gateway, &feed->direct, feed->result, NEVER);
}

uint64_t insist_expire(struct feed *feed, uint64_t now_ms)
{
    struct gateway *gateway = feed->gateway;
    load_drop_late(gateway, &feed->waiting, now_ms);
    if (feed->is_out || feed->is_doubtful) {
        /* The parcel can only be sent again as it is. */
        if (load_abandon_late(gateway, &feed->direct, now_ms) && !feed->is_out)
            load_end(gateway, &feed->direct, BROKER_IN_DOUBT, NEVER);
    } else if (load_drop_late(gateway, &feed->direct, now_ms)) {
        feed->numbering = feed_number(gateway, load_records(&feed->direct));
    }
    return MIN(load_deadline_ms(&feed->waiting), load_deadline_ms(&feed->direct));
}
