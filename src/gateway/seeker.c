/* seeker.c: one consume's way round the owners, and into the line. */
#include "base/memory.h"
#include "broker/groups/consume.h"
#include "broker/groups/group.h"
#include "gateway/claim.h"

/* One that waits this long can count on the tokens that are out. */
#define TRUSTS_TOKENS_MS 250
/* So that a backlog on this node does not starve the others. */
#define OTHERS_FIRST_EVERY 8

static void leave_line(struct seeker *seeker)
{
    bool was_in_line = seeker->is_in_line;
    seeker->is_in_line = seeker->is_waiting = false;
    list_remove(&seeker->link);
    if (was_in_line)
        broker_cancel_consume(&seeker->own);
}

/* NULL once it, or its topic, is gone. */
static struct group *group_of(const struct seeker *seeker)
{
    const struct topic *topic = broker_topic(seeker->gateway->broker, seeker->command->topic_id);
    return topic ? group_find(topic, seeker->command->group_id) : NULL;
}

static enum broker_result absence_of(const struct seeker *seeker)
{
    return broker_topic(seeker->gateway->broker, seeker->command->topic_id) ? BROKER_NO_GROUP
                                                                            : BROKER_NO_TOPIC;
}

static void finish(struct seeker *seeker, enum broker_result result, enum wait_outcome outcome)
{
    struct consume_command *command = seeker->command;
    struct group *group = group_of(seeker);
    claim_drop(seeker);
    timers_cancel(&seeker->gateway->timers, &seeker->retry);
    leave_line(seeker);
    if (group)
        consume_count(group, outcome, seeker->started_us);
    free(seeker);
    command->seeker = NULL;
    command->done(command, result);
}

static void end_with(struct seeker *seeker, enum broker_result result)
{
    enum wait_outcome empty = seeker->command->wait_ms ? WAIT_TIMEOUT : WAIT_NONE;
    finish(seeker, result,
           result == BROKER_OK      ? WAIT_HIT
           : result == BROKER_EMPTY ? empty
                                    : WAIT_CANCELLED);
}

static void go_on_soon(struct seeker *seeker)
{
    list_append(&seeker->gateway->ready_seekers, &seeker->link);
}

static size_t take_own(struct consume_command *own, const struct message *messages, size_t count)
{
    struct consume_command *command = CONTAINER_OF(own, struct seeker, own)->command;
    return command->take(command, messages, count);
}

static void on_own_done(struct consume_command *own, enum broker_result result)
{
    struct seeker *seeker = CONTAINER_OF(own, struct seeker, own);
    if (!seeker->is_in_line)
        return;
    seeker->is_in_line = false;
    if (result == BROKER_EMPTY && !seeker->is_waiting)
        go_on_soon(seeker);
    else
        end_with(seeker, result);
}

static void join_line(struct seeker *seeker, uint64_t wait_ms)
{
    const struct consume_command *command = seeker->command;
    seeker->own = (struct consume_command){
        command->topic_id, command->partition, command->max,           wait_ms,          take_own,
        on_own_done,       command->group_id,  command->visibility_ms, .is_errand = true};
    seeker->is_in_line = true;
    broker_consume(seeker->gateway->broker, &seeker->own);
}

static bool is_pinned(const struct seeker *seeker)
{
    return seeker->command->partition != ANY_PARTITION;
}

static void go_on(struct seeker *seeker);

static void on_retry(struct timer *timer)
{
    struct seeker *seeker = CONTAINER_OF(timer, struct seeker, retry);
    seeker->asked_count = 0;
    go_on(seeker);
}

/* For one that is pinned, and whose owner has not served it. */
static void fail(struct seeker *seeker, enum broker_result result)
{
    struct gateway *gateway = seeker->gateway;
    seeker->retry.fire = on_retry;
    if (gateway_awaits_failover(gateway, seeker->command->topic_id, result,
                                seeker->started_us / 1000))
        timers_set(&gateway->timers, &seeker->retry,
                   host_steady_ms(gateway->host) + FAILOVER_RETRY_MS);
    else
        end_with(seeker, result);
}

size_t seeker_take_claimed(struct seeker *seeker, uint32_t owner, enum broker_result result,
                           const struct message *messages, size_t count)
{
    struct consume_command *command = seeker->command;
    size_t taken = 0;
    if (!group_of(seeker)) {
        end_with(seeker, absence_of(seeker));
    } else if (count) {
        taken = command->take(command, messages, MIN(count, command->max));
        end_with(seeker, taken ? BROKER_OK : BROKER_BUSY);
    } else if (is_pinned(seeker) && result != BROKER_EMPTY &&
               (result != BROKER_MOVED || !command->wait_ms)) {
        fail(seeker, result);
    } else {
        if (command->wait_ms)
            demand_leave_token(seeker->gateway, seeker_source(seeker), owner);
        go_on_soon(seeker);
    }
    return taken;
}

void seeker_invite(struct seeker *seeker, uint32_t owner)
{
    leave_line(seeker);
    if (!claim_start(seeker, owner))
        go_on_soon(seeker);
}

/* False if it was noted before. */
static bool note_asked(struct seeker *seeker, uint32_t owner)
{
    for (uint32_t i = 0; i < seeker->asked_count; i++) {
        if (seeker->asked[i] == owner)
            return false;
    }
    if (seeker->asked_count == MEMBERS_MAX)
        return false;
    seeker->asked[seeker->asked_count++] = owner;
    return true;
}

/* This node comes first, and now and then last. */
static size_t order_owners(const struct seeker *seeker, uint32_t owners[static MEMBERS_MAX])
{
    uint32_t self = seeker->gateway->broker->self;
    size_t count = demand_owners(seeker->gateway, seeker_source(seeker).id,
                                 seeker->turn / OTHERS_FIRST_EVERY + seeker->turn, owners);
    size_t at = 0;
    while (at < count && owners[at] != self)
        at++;
    if (at == count)
        return count;
    size_t wanted = seeker->turn % OTHERS_FIRST_EVERY ? 0 : count - 1;
    for (; at > wanted; at--)
        owners[at] = owners[at - 1];
    for (; at < wanted; at++)
        owners[at] = owners[at + 1];
    owners[at] = self;
    return count;
}

static void go_on(struct seeker *seeker)
{
    struct gateway *gateway = seeker->gateway;
    uint64_t wait_ms = seeker->command->wait_ms;
    if (gateway->broker->failed || !group_of(seeker)) {
        end_with(seeker, gateway->broker->failed ? BROKER_FAILED : absence_of(seeker));
        return;
    }
    uint32_t owners[MEMBERS_MAX];
    for (size_t i = 0, count = order_owners(seeker, owners); i < count; i++) {
        uint32_t owner = owners[i];
        if (!owner || !note_asked(seeker, owner))
            continue;
        if (owner == gateway->broker->self) {
            join_line(seeker, 0);
            return;
        }
        if (wait_ms >= TRUSTS_TOKENS_MS && demand_has_token(gateway, seeker_source(seeker), owner))
            continue;
        if (claim_start(seeker, owner))
            return;
        if (is_pinned(seeker)) {
            fail(seeker, BROKER_OWNER_DOWN);
            return;
        }
    }
    uint64_t waited_ms = (host_steady_us(gateway->host) - seeker->started_us) / 1000;
    if (waited_ms >= wait_ms) {
        end_with(seeker, BROKER_EMPTY);
        return;
    }
    seeker->is_waiting = true;
    demand_add_waiter(seeker);
    join_line(seeker, wait_ms - waited_ms);
}

void seekers_poll(struct gateway *gateway)
{
    for (struct list *link; (link = list_take_first(&gateway->ready_seekers));)
        go_on(CONTAINER_OF(link, struct seeker, link));
}

void gateway_consume(struct gateway *gateway, struct consume_command *command)
{
    command->seeker = NULL;
    if (!gateway->has_company) {
        broker_consume(gateway->broker, command);
        return;
    }
    struct seeker *seeker = command->seeker = NEW(struct seeker);
    seeker->gateway = gateway;
    seeker->command = command;
    seeker->started_us = host_steady_us(gateway->host);
    seeker->turn = ++gateway->seeker_turn;
    go_on(seeker);
}

void gateway_cancel_consume(struct consume_command *command)
{
    if (command->seeker)
        finish(command->seeker, BROKER_EMPTY, WAIT_CANCELLED);
    else
        broker_cancel_consume(command);
}
