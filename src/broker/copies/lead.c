#include "broker/copies/lead.h"

#include "base/memory.h"
#include "broker/broker.h"
#include "broker/copies/agreement.h"
#include "broker/copies/follower.h"
#include "broker/copies/repair.h"
#include "broker/copies/tenure.h"
#include "broker/groups/group.h"
#include "broker/links/shipment.h"
#include "broker/produce/produce.h"

/* Parcels that are stored and not committed. */
#define TENTATIVE_MARKS_MAX 4096
/* While a follower that counts has no session, since it will get them all in one chunk. */
#define UNSTREAMED_MARKS_MAX 16

static struct broker *broker_of(const struct lead *lead)
{
    return lead->partition->topic->broker;
}

static bool has_floor(const struct lead *lead, enum acks level)
{
    return copies_count(&lead->copies, STANDING_IN_SYNC) >=
           copies_floor(&lead->copies, lead->partition->topic->config, level);
}

void lead_attend(struct lead *lead)
{
    list_append_once(&broker_of(lead)->unsettled_leads, &lead->unsettled);
    broker_of(lead)->has_lead_news = true;
}

void lead_end_produces(struct lead *lead, enum broker_result result)
{
    LIST_EACH (link, &lead->produces)
        produce_finish(CONTAINER_OF(link, struct produce_command, link), result);
}

static void end(struct lead *lead)
{
    lead->partition->lead = NULL;
    if (lead->yields_to && partition_is_owned(lead->partition))
        tenure_set(lead->partition, TENURE_OWNED);
    lead_end_produces(lead, BROKER_NO_ANSWER);
    shipments_call_off(lead->partition, &lead->shipments);
    repair_cancel(lead->partition);
    ARRAY_EACH (follower, &lead->followers)
        follower_free(*follower);
    ARRAY_FREE(&lead->followers);
    list_remove(&lead->link);
    list_remove(&lead->unsettled);
    free(lead);
}

static void begin_revision(struct lead *lead, uint32_t epoch)
{
    struct partition *partition = lead->partition;
    struct broker *broker = broker_of(lead);
    partition->revision = (struct revision){epoch, partition->revision.number + 1};
    struct change change = {CHANGE_REVISION, partition->log.id, .revision = partition->revision};
    /* Or it would win an election by acks that it has lost. Checkpoints still have both. */
    if (!partition->journal_gaps)
        journal_buffer_add_lingering(&broker->journal, &change, host_steady_ms(broker->host));
    broker_mark_changed(broker, partition);
    ARRAY_EACH (follower, &lead->followers)
        follower_put(*follower, &change);
    lead->has_sent_revision = false;
}

static struct lead *begin(struct partition *partition, uint32_t epoch)
{
    struct lead *lead = partition->lead = NEW(struct lead);
    lead->partition = partition;
    list_init(&lead->produces);
    list_init(&lead->shipments);
    list_append(&broker_of(lead)->leads, &lead->link);
    agreement_begin(partition);
    begin_revision(lead, epoch);
    return lead;
}

static void follow_copies(struct lead *lead)
{
    size_t kept = 0;
    ARRAY_EACH (follower, &lead->followers) {
        if (copies_find(&lead->copies, (*follower)->contact->member))
            lead->followers.items[kept++] = *follower;
        else
            follower_free(*follower);
    }
    lead->followers.count = kept;

    COPIES_EACH (copy, &lead->copies) {
        if (copy->member == broker_of(lead)->self)
            continue;
        struct follower *follower = follower_find(lead, copy->member);
        if (!follower)
            follower = *ARRAY_PUSH(&lead->followers) = follower_new(lead, copy);
        follower_follow(follower, copy);
    }
}

void lead_begin_yield(struct lead *lead, struct follower *successor, uint64_t until_ms)
{
    lead->yields_to = successor->copy.member;
    lead->yield_ms = until_ms;
    tenure_set(lead->partition, TENURE_SEALED);
    follower_bequeath(successor);
}

static void end_yield(struct lead *lead, uint64_t retry_ms)
{
    lead->yields_to = 0;
    lead->yield_ms = retry_ms;
    tenure_set(lead->partition, TENURE_OWNED);
}

void lead_call_off_yield(struct lead *lead, uint64_t retry_ms)
{
    follower_find(lead, lead->yields_to)->leases = LEASES_UNWANTED;
    end_yield(lead, retry_ms);
}

void lead_follow(struct partition *partition, const struct copies *copies)
{
    struct lead *lead = partition->lead;
    if (lead && (!copies || copies->epoch != lead->copies.epoch)) {
        end(lead);
        lead = NULL;
    }
    if (!copies || (lead && copies->version == lead->copies.version))
        return;

    lead = lead ? lead : begin(partition, copies->epoch);
    lead->copies = *copies;
    lead->has_proposed = false;
    if (lead->yields_to)
        end_yield(lead, 0);
    follow_copies(lead);
    lead_attend(lead);
    lead_advance(lead);
}

void lead_end_run(struct lead *lead)
{
    if (lead->run.range.count == 0)
        return;
    ARRAY_EACH (follower, &lead->followers)
        follower_put(*follower, &lead->run);
    lead->run.range.count = 0;
}

void lead_tell(struct partition *partition, const struct change *change)
{
    struct lead *lead = partition->lead;
    if (!lead)
        return;
    if (lead->has_sent_revision &&
        (change_is_about_readers(change->kind) || change->kind == CHANGE_FORGET))
        begin_revision(lead, lead->copies.epoch);
    bool is_range = change->kind == CHANGE_DELIVERED || change->kind == CHANGE_SETTLED;
    if (is_range && change_extends(&lead->run, change)) {
        lead->run.range.count += change->range.count;
        return;
    }
    lead_end_run(lead);
    if (is_range)
        lead->run = *change;
    ARRAY_EACH (follower, &lead->followers) {
        if (!is_range)
            follower_put(*follower, change);
        follower_note(*follower, change);
    }
}

static bool is_trusted(const struct lead *lead, uint64_t now_ms)
{
    ARRAY_EACH (member, &lead->followers) {
        const struct follower *follower = *member;
        if (now_ms < follower->contact->trusted_until_ms)
            continue;
        /* One that is only eligible waits from its election, which the catalogue would show. */
        if (follower_counts(follower) || (follower->copy.standing == STANDING_ELIGIBLE &&
                                          now_ms >= broker_of(lead)->current_until_ms))
            return false;
    }
    return true;
}

enum broker_result lead_admit(const struct lead *lead, enum acks level)
{
    const struct broker *broker = broker_of(lead);
    uint32_t usable = 1;
    size_t marks = lead->partition->tentative_marks.count;
    bool is_busy = marks >= TENTATIVE_MARKS_MAX;
    if (!has_floor(lead, level))
        return BROKER_TOO_FEW;
    ARRAY_EACH (member, &lead->followers) {
        const struct follower *follower = *member;
        usable += follower->copy.standing == STANDING_IN_SYNC && !follower->contact->is_down;
        is_busy |= follower_counts(follower) &&
                   (follower->phase == SESSION_STREAMING ? follower_is_full(follower)
                                                         : marks >= UNSTREAMED_MARKS_MAX);
    }
    /* The catalogue is about to tell more, and until then nothing is left in doubt. */
    if (usable < copies_floor(&lead->copies, lead->partition->topic->config, level) ||
        !is_trusted(lead, host_steady_ms(broker->host)))
        return BROKER_MOVED;
    return is_busy ? BROKER_BUSY : BROKER_OK;
}

void lead_await(struct lead *lead, struct produce_command *command)
{
    command->end_offset = lead->partition->log.next_offset;
    list_append(&lead->produces, &command->link);
    if (command->end_offset <= log_synced_end(&lead->partition->log)) /* It was a repeat. */
        lead_advance(lead);
}

bool lead_is_below_floor(const struct partition *partition)
{
    const struct lead *lead = partition->lead;
    return lead && copies_count(&lead->copies, STANDING_IN_SYNC) <
                       copies_commit_floor(&lead->copies, partition->topic->config);
}

static bool can_commit(const struct lead *lead)
{
    ARRAY_EACH (follower, &lead->followers) {
        if (follower_counts(*follower) && !(*follower)->has_state)
            return false;
    }
    return !lead_is_below_floor(lead->partition);
}

uint64_t lead_durable_sequence(const struct partition *partition)
{
    struct lead *lead = partition->lead;
    uint64_t sequence = partition->topic->broker->journal.durable_sequence;
    if (!lead)
        return sequence;
    if (!can_commit(lead))
        return lead->agreed_sequence;
    ARRAY_EACH (follower, &lead->followers) {
        if (follower_counts(*follower))
            sequence = MIN(sequence, follower_oldest(*follower).sequence - 1);
    }
    return lead->agreed_sequence = MAX(lead->agreed_sequence, sequence);
}

static void commit(struct lead *lead)
{
    struct partition *partition = lead->partition;
    uint64_t end = log_synced_end(&partition->log);
    ARRAY_EACH (follower, &lead->followers) {
        if (follower_counts(*follower))
            end = MIN(end, (*follower)->held_offset);
    }
    if (end <= partition->log.high_watermark)
        return;
    produce_count(partition, end - partition->log.high_watermark);
    struct change change = agreement_reach(partition, end);
    ARRAY_EACH (follower, &lead->followers)
        follower_note(*follower, &change);
    groups_wake(partition->topic);
    links_wake(partition);
}

static void answer(struct lead *lead, struct produce_command *command)
{
    const struct log *log = &lead->partition->log;
    if (command->level > ACKS_LEADER) {
        if (!has_floor(lead, command->level))
            produce_finish(command, BROKER_NO_ANSWER);
        else if (log->high_watermark >= command->end_offset)
            produce_finish(command, BROKER_OK);
    } else if (log_synced_end(log) >= command->end_offset) {
        bool is_leader = is_trusted(lead, host_steady_ms(broker_of(lead)->host));
        produce_finish(command, is_leader ? BROKER_OK : BROKER_NO_ANSWER);
    }
}

void lead_advance(struct lead *lead)
{
    if (can_commit(lead))
        commit(lead);
    LIST_EACH (link, &lead->produces)
        answer(lead, CONTAINER_OF(link, struct produce_command, link));
    shipments_release(lead->partition, &lead->shipments);
}

bool lead_doubts_end(const struct partition *partition)
{
    const struct log *log = &partition->log;
    return partition->lead && log->high_watermark < ARRAY_LAST(&log->epochs)->offset;
}

bool lead_knows_uncommitted(const struct partition *partition, uint64_t offset)
{
    return !partition->lead ||
           (offset >= ARRAY_LAST(&partition->log.epochs)->offset &&
            is_trusted(partition->lead, host_steady_ms(partition->topic->broker->host)));
}

/* With no follower in sync, a crash takes back whatever its own disk lacks. One that is full must
 * not stop the consumers who would free it. */
static bool awaits_own_disk(const struct lead *lead)
{
    return copies_count(&lead->copies, STANDING_IN_SYNC) == 1 &&
           produce_has_disk_room(broker_of(lead), 1);
}

void leads_watch_disk(struct broker *broker)
{
    uint64_t oldest_ms =
        list_is_empty(&broker->leads) ? NEVER : journal_buffer_lingering_ms(&broker->journal);
    if (oldest_ms == NEVER || host_steady_ms(broker->host) <= oldest_ms + LEASE_WINDOW_MS)
        return;
    LIST_EACH (link, &broker->leads) {
        const struct lead *lead = CONTAINER_OF(link, struct lead, link);
        if (copies_count(&lead->copies, STANDING_IN_SYNC) == 1)
            groups_wake(lead->partition->topic);
    }
}

enum service lead_service(const struct partition *partition)
{
    if (!partition->lead && !partition->succession.quiet_until_ms)
        return SERVICE_ON;
    uint64_t now_ms = host_steady_ms(partition->topic->broker->host);
    if (now_ms < partition->succession.quiet_until_ms)
        return SERVICE_OFF;
    if (!partition->lead)
        return SERVICE_ON;
    if (!is_trusted(partition->lead, now_ms))
        return SERVICE_OFF;
    uint64_t oldest_ms = now_ms;
    ARRAY_EACH (follower, &partition->lead->followers) {
        if (follower_counts(*follower) || copy_is_current(&(*follower)->copy))
            oldest_ms = MIN(oldest_ms, follower_oldest(*follower).lease_ms);
    }
    if (awaits_own_disk(partition->lead))
        oldest_ms =
            MIN(oldest_ms, journal_buffer_lingering_ms(&broker_of(partition->lead)->journal));
    return now_ms <= oldest_ms + LEASE_WINDOW_MS ? SERVICE_ON
           : now_ms <= oldest_ms + TRUST_MS      ? SERVICE_SOON
                                                 : SERVICE_OFF;
}
