#include "broker/offer.h"

#include "broker/broker.h"
#include "broker/lead.h"
#include "broker/share.h"

bool offer_is_full(const struct offer *offer)
{
    return offer->count == offer->max || offer->bytes >= CONSUME_FILL_BYTES;
}

static void add_message(struct offer *offer, const struct share *share, uint64_t offset,
                        const struct found *found)
{
    uint32_t earlier = leases_deliveries(&share->leases, offset);
    offer->messages[offer->count++] = (struct message){
        .handle = {share->partition->log.id.index, offset, 0},
        .time_ms = found->time_ms,
        .deliveries = earlier + (earlier < UINT32_MAX),
        .record = found->record,
    };
    offer->bytes +=
        found->record.payload.size + found->record.key.size + found->record.headers.size;
}

/* False if it had to skip offsets: then it added nothing, and is worth calling again. */
static bool gather_from(struct offer *offer, struct share *share)
{
    struct partition *partition = share->partition;
    if (partition->tenure != TENURE_OWNED || !lead_may_lease(partition))
        return true;
    struct cold *cold = &partition->topic->broker->cold;
    const uint64_t *settings = partition->topic->config->settings;
    struct lease_caps caps = {settings[TOPIC_MAX_IN_FLIGHT], settings[TOPIC_MAX_ACKED_AHEAD]};
    size_t count_before = offer->count;
    size_t bytes_before = offer->bytes;
    size_t offered = leases_offer(&share->leases, partition->log.high_watermark, caps,
                                  offer->offsets, offer->max - offer->count);

    for (size_t i = 0; i < offered && !offer_is_full(offer); i++) {
        uint64_t offset = offer->offsets[i];
        struct found found;
        switch (cold_look_up(cold, partition, offset, &found)) {
        case LOOKUP_FOUND:
            add_message(offer, share, offset, &found);
            break;
        case LOOKUP_ON_DISK:
            if (offer->count + offer->on_disk < offer->max)
                cold_request(cold, partition, offset);
            offer->on_disk += offered - i;
            return true;
        case LOOKUP_UNREADABLE:
            offer->unreadable = true;
            return true;
        case LOOKUP_LOST:
            share_skip_damaged(share, offset, MIN(found.lost_end, partition->log.high_watermark));
            offer->count = count_before;
            offer->bytes = bytes_before;
            return false;
        }
    }
    return true;
}

void offer_gather(struct offer *offer, struct group *group, uint32_t partition, size_t max)
{
    offer->max = max;
    offer->count = offer->bytes = offer->on_disk = 0;
    offer->unreadable = false;

    size_t first = partition == ANY_PARTITION ? group->turn : partition;
    size_t count = partition == ANY_PARTITION ? group->shares.count : 1;
    for (size_t i = 0; i < count && !offer_is_full(offer);) {
        if (gather_from(offer, group->shares.items[(first + i) % group->shares.count]))
            i++;
    }
}
