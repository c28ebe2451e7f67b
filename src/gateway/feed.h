/* feed.h: all that this node has for one partition, in the order in which it was accepted.
 *
 * A feed has one parcel under way, and what arrives meanwhile becomes the next. While the owner
 * answers, a produce ends with its parcel. Otherwise it ends in the ingress log, which the feed
 * then empties first, or hands to the feed of another partition. Produces that
 * must be replicated, ordered or deduplicated insist on the owner instead. */
#ifndef LEAT_GATEWAY_FEED_H
#define LEAT_GATEWAY_FEED_H
#include "gateway/load.h"
#include "gateway/parcel.h"

#define NO_GUEST UINT32_MAX

struct feed {
    struct partition_id id;
    struct gateway *gateway;
    struct load waiting;
    struct load insisting; /* These may not go to the ingress log. */

    /* The parcel is of `direct` if that has parts, and else of the sealed log. */
    struct parcel parcel;
    struct load direct;
    struct numbering numbering;
    uint64_t sealed_end;
    bool insists;     /* `direct` was taken from those. */
    bool is_doubtful; /* An earlier try may have stored `direct`. */
    bool is_out;
    bool is_back;
    enum broker_result result;

    uint64_t failing_since_ms; /* NEVER while it is not. */
    uint64_t retry_ms;
    uint32_t guest; /* A partition whose open log is rerouted here. */
    bool had_guest;

    struct list ready;
    struct timer timer;
    uint64_t used_ms;
};

/* NULL if there is none. */
struct feed *feed_find(const struct gateway *gateway, struct partition_id id);
struct feed *feed_ensure(struct gateway *gateway, struct partition_id id);
void feed_wake(struct feed *feed);

/* Takes up the ingress logs that the last run left. */
void feeds_resume(struct gateway *gateway);
void feeds_poll(struct gateway *gateway);
void feeds_free(struct gateway *gateway);

static inline bool feed_has_waiting(const struct feed *feed)
{
    return feed->waiting.parts.count || feed->insisting.parts.count;
}

/* In dispatch.c. Does what can be done now, and returns when to call again. */
uint64_t feed_step(struct feed *feed, uint64_t now_ms);
struct numbering feed_number(struct gateway *gateway, uint64_t records);

/* In insist.c. */

/* What the catalogue alone can tell against a produce for a partition that exists. */
enum broker_result insist_check(const struct gateway *gateway, const struct packed_batch *packed,
                                enum acks level);
bool insist_is_needed(const struct topic_config *topic, const char *batch);
void insist_take_refusal(struct feed *feed, uint64_t now_ms);
/* Ends the produces whose time is up, and returns when the next one's is. */
uint64_t insist_expire(struct feed *feed, uint64_t now_ms);

#endif
