#include "broker/copies/follower.h"

#include "base/memory.h"
#include "broker/broker.h"
#include "broker/copies/epochs.h"
#include "broker/copies/repair.h"
#include "broker/copies/succession.h"
#include "broker/groups/group.h"

/* Changes that nobody waits for ride along with the next chunk, or go after this long. */
#define LINGER_MS 20
#define RETRY_MS 20
/* For one that no commit waits for, and for a segment that is missing here. */
#define SLOW_RETRY_MS 250
#define MISSING_FILE_RETRY_MS 5000
#define OUTBOX_BLOCKS 4
#define KEPT_BYTES (64 * KIB)

static const struct oldest none = {NEVER, NEVER};

static struct broker *broker_of(const struct follower *follower)
{
    return follower->lead->partition->topic->broker;
}

static uint64_t now_ms(const struct follower *follower)
{
    return host_steady_ms(broker_of(follower)->host);
}

struct follower *follower_new(struct lead *lead, const struct copy *copy)
{
    struct follower *follower = NEW(struct follower);
    *follower = (struct follower){lead, .copy = *copy, .unsent = none, .unanswered = none};
    follower->contact = contact_ensure(broker_of(follower), copy->member);
    follower->stalled_ms = now_ms(follower);
    /* It may lack the last leader's leases. A new window would add to that one at each yield. */
    follower->unsent.lease_ms = now_ms(follower) - MIN(now_ms(follower), LEASE_WINDOW_MS + 1);
    return follower;
}

void follower_free(struct follower *follower)
{
    list_remove(&follower->queued);
    buffer_free(&follower->outbox);
    free(follower);
}

struct follower *follower_find(const struct lead *lead, uint32_t member)
{
    ARRAY_EACH (follower, &lead->followers) {
        if ((*follower)->contact->member == member)
            return *follower;
    }
    return NULL;
}

void follower_follow(struct follower *follower, const struct copy *copy)
{
    if (copy->starts != follower->copy.starts) {
        follower_end_session(follower);
        follower->rest_ms = 0;
    }
    follower->copy = *copy;
    follower->is_lacking &= copy->standing >= STANDING_ELIGIBLE;
    follower->is_joining &= copy->standing != STANDING_IN_SYNC;
    follower->leases = LEASES_UNWANTED;
}

static void queue(struct follower *follower, bool is_urgent)
{
    bool is_known = follower->has_news && (follower->is_urgent || !is_urgent);
    follower->has_news = true;
    follower->is_urgent |= is_urgent;
    if (follower->is_out || (is_known && list_is_linked(&follower->queued)))
        return;
    bool is_bulk = follower->phase == SESSION_COPYING && !follower_counts(follower);
    struct lane_queue *lane = &follower->contact->lanes[is_bulk ? LANE_BULK : LANE_LIVE];
    list_append_once(&lane->followers, &follower->queued);
    lane->due_ms = follower->is_urgent ? 0 : MIN(lane->due_ms, now_ms(follower) + LINGER_MS);
}

void follower_begin_session(struct follower *follower)
{
    follower->phase = SESSION_PROBING;
    queue(follower, true);
}

void follower_end_session(struct follower *follower)
{
    list_remove(&follower->queued);
    buffer_free(&follower->outbox);
    follower->unsent = follower_oldest(follower);
    follower->unanswered = none;
    follower->stalled_ms =
        MIN(follower->stalled_ms, follower->is_out ? follower->sent_ms : now_ms(follower));
    follower->phase = SESSION_NONE;
    follower->chunk_id = follower->sent_watermark = 0;
    follower->is_out = follower->has_news = follower->has_state = false;
    follower->leases = LEASES_UNWANTED;
    follower->rest_ms = now_ms(follower) + (follower_counts(follower) ? RETRY_MS : SLOW_RETRY_MS);
    lead_attend(follower->lead);
}

bool follower_is_full(const struct follower *follower)
{
    return follower->outbox.size >= OUTBOX_BLOCKS * broker_of(follower)->limits.block_bytes;
}

void follower_put(struct follower *follower, const struct change *change)
{
    if (follower->phase != SESSION_STREAMING)
        return;
    /* Producers wait for one that counts. Any other goes back to reading the log. */
    if (!follower_counts(follower) && follower_is_full(follower))
        follower_end_session(follower);
    else
        relay_put_change(&follower->outbox, change);
}

static void note_sequence(struct follower *follower)
{
    follower->unsent.sequence =
        MIN(follower->unsent.sequence, broker_of(follower)->journal.last_sequence);
}

void follower_note(struct follower *follower, const struct change *change)
{
    if (change_is_about_leases(change->kind) && follower->unsent.lease_ms == NEVER)
        follower->unsent.lease_ms = now_ms(follower);
    bool is_awaited = change->kind == CHANGE_PLAN || change->kind == CHANGE_LEAVING ||
                      (change->kind == CHANGE_CURSOR && change->cursor.reach);
    if (is_awaited || change->kind == CHANGE_CURSOR)
        note_sequence(follower);
    if (follower->phase == SESSION_STREAMING)
        queue(follower, is_awaited || change->kind == CHANGE_APPEND);
}

void follower_hurry(struct follower *follower)
{
    note_sequence(follower);
    if (follower->phase == SESSION_STREAMING)
        queue(follower, true);
}

void follower_bequeath(struct follower *follower)
{
    follower->leases = LEASES_WANTED;
    queue(follower, true);
}

static void seal_outbox(struct follower *follower)
{
    const struct log *log = &follower->lead->partition->log;
    follower->sent_offset = NEVER;
    if (follower->phase == SESSION_PROBING) {
        epochs_put(&follower->outbox, log);
        return;
    }
    if (follower->phase == SESSION_STREAMING) {
        follower->sent_offset = log->next_offset;
        follower->lead->has_sent_revision = true;
        follower->unanswered = follower->unsent;
        follower->unsent = none;
    }
    if (follower->sent_watermark < log->high_watermark)
        relay_put_change(&follower->outbox, &(struct change){CHANGE_AGREED, log->id,
                                                             .tip.offset = log->high_watermark});
    if (follower->phase == SESSION_STREAMING)
        follower->sent_watermark = log->high_watermark;
}

bool follower_take_chunk(struct follower *follower, struct buffer *frame, size_t bytes_wanted)
{
    struct partition *partition = follower->lead->partition;
    lead_end_run(follower->lead);
    enum staging staging =
        follower->phase == SESSION_COPYING ? catch_up(follower, bytes_wanted) : STAGING_READY;
    if (staging == STAGING_UNREADABLE) {
        follower_end_session(follower);
        follower->rest_ms += MISSING_FILE_RETRY_MS;
    }
    if (staging != STAGING_READY || follower->phase == SESSION_NONE)
        return false;

    struct buffer leases = {0};
    seal_outbox(follower);
    if (follower->leases == LEASES_WANTED) {
        follower->leases = LEASES_SENT;
        succession_describe_leases(partition, &leases);
    }
    struct relay_chunk chunk = {
        .partition = partition->log.id,
        .epoch = follower->lead->copies.epoch,
        .id = ++broker_of(follower)->last_chunk_id,
        .previous_id = follower->chunk_id,
        .starts = follower->copy.starts,
        .has_leases = follower->leases == LEASES_SENT,
        .leases = buffer_slice(&leases),
        .body = buffer_slice(&follower->outbox),
    };
    relay_code_chunk(&(struct codec){.out = frame}, &chunk);
    buffer_free(&leases);
    buffer_reset(&follower->outbox, KEPT_BYTES);
    list_remove(&follower->queued);
    follower->chunk_id = chunk.id;
    follower->is_out = true;
    follower->sent_ms = now_ms(follower);
    follower->has_news = follower->is_urgent = false;
    return true;
}

static void begin_copying(struct follower *follower, struct tip tip)
{
    const struct log *log = &follower->lead->partition->log;
    follower->phase = SESSION_COPYING;
    follower->staged = tip;
    follower->staged_end = tip.offset;
    follower->staged_objects_end = 0;
    repair_try_again(follower->lead->partition);
    if (follower->copy.standing >= STANDING_ELIGIBLE && tip.offset < log->high_watermark) {
        follower->is_lacking = true;
        lead_attend(follower->lead);
    }
}

void follower_take_receipt(struct follower *follower, const struct relay_receipt *receipt)
{
    struct lead *lead = follower->lead;
    /* Its catalogue may be older. Then no change is coming that would clear this again. */
    follower->is_lacking |=
        receipt->verdict == RELAY_LACKING && follower->copy.standing >= STANDING_ELIGIBLE;
    if (receipt->verdict != RELAY_SYNCED ||
        receipt->tip.offset > lead->partition->log.next_offset) {
        follower_end_session(follower);
        return;
    }
    follower->is_out = false;
    if (follower->phase == SESSION_PROBING)
        begin_copying(follower, receipt->tip);
    else
        follower->stalled_ms = follower->sent_offset == NEVER ? now_ms(follower) : NEVER;
    if (follower->phase == SESSION_COPYING || follower->has_news)
        queue(follower, follower->phase == SESSION_COPYING);
    if (follower->sent_offset == NEVER)
        return;

    follower->has_state = true;
    follower->held_offset = follower->sent_offset;
    uint64_t lease_ms = follower->unanswered.lease_ms;
    if (lease_ms != NEVER && now_ms(follower) > lease_ms + LEASE_WINDOW_MS)
        groups_wake(lead->partition->topic);
    follower->unanswered = none;
    if (follower->leases == LEASES_SENT)
        follower->leases = LEASES_HELD;
    if (!copy_is_caught_up(&follower->copy) || list_is_linked(&lead->unsettled))
        lead_attend(lead);
    lead_advance(lead);
}

bool follower_is_level(const struct follower *follower)
{
    const struct lead *lead = follower->lead;
    return follower_counts(follower) && follower->has_state && !follower->is_lacking &&
           follower->held_offset >= lead->partition->log.high_watermark &&
           follower_oldest(follower).sequence > lead->agreed_sequence;
}
