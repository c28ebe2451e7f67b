#include "sim/queues/model.h"

#include "sim/seeds.h"

static void free_share(struct queue_share *share)
{
    ARRAY_EACH (item, &share->items)
        ARRAY_FREE(&item->past);
    ARRAY_FREE(&share->items);
}

void model_free(struct model *model)
{
    for (struct queue_topic *topic = model->topics; topic < model->topics + TOPICS; topic++) {
        for (size_t partition = 0; partition < PARTITIONS; partition++) {
            ARRAY_FREE(&topic->logs[partition].letters);
            for (size_t i = 0; i < GROUPS; i++)
                free_share(&topic->groups[i].shares[partition]);
        }
    }
}

bool model_next_spot(struct model *model, struct spot *spot)
{
    if (spot->group)
        spot->offset++;
    else
        spot->group = model->topics[0].groups;
    while (!spot->group->exists ||
           spot->offset >= spot->group->shares[spot->partition].items.count) {
        struct queue_topic *topic = spot->group->topic;
        spot->offset = 0;
        spot->partition = (spot->partition + 1) % PARTITIONS;
        if (spot->partition || ++spot->group < topic->groups + GROUPS)
            continue;
        if (++topic == model->topics + TOPICS)
            return false;
        spot->group = topic->groups;
    }
    return true;
}

struct item *model_item(struct spot spot)
{
    return &spot.group->shares[spot.partition].items.items[spot.offset];
}

const struct letter *model_letter(struct spot spot)
{
    return &spot.group->topic->logs[spot.partition].letters.items[spot.offset];
}

bool model_wants(struct spot spot)
{
    const struct letter *letter = model_letter(spot);
    if (letter->only_group)
        return letter->only_group - 1 == spot.group->config.id;
    return model_item(spot)->lot.stage != STAGE_FRESH || !spot.group->has_filter ||
           letter->serial % COLOURS != 0;
}

struct failure_policy model_policy(const struct queue_group *group)
{
    struct failure_policy policy = group->topic->config.failure;
    if (group->config.failure.retry.initial_ms)
        policy.retry = group->config.failure.retry;
    if (group->config.failure.dead_letter.topic_id)
        policy.dead_letter = group->config.failure.dead_letter;
    return policy;
}

bool model_is_spent(const struct queue_group *group, const struct lot *lot)
{
    struct dead_letter_policy policy = model_policy(group).dead_letter;
    return policy.topic_id && lot->deliveries >= policy.max_deliveries;
}

static enum message_state state_of(const struct model *model, struct spot spot, bool is_behind)
{
    enum stage stage = model_item(spot)->lot.stage;
    if (stage == STAGE_GONE || !model_wants(spot))
        return MESSAGE_GONE;
    EXPECT(!is_behind || stage == STAGE_FRESH || stage == STAGE_LEAVING,
           SPOT_FORMAT " has passed an earlier message of its key", SPOT_PRINT(spot));
    if (stage == STAGE_LEASED || stage == STAGE_LEAVING)
        return MESSAGE_IN_FLIGHT;
    if (is_behind)
        return MESSAGE_BLOCKED;
    bool is_early = stage == STAGE_FRESH && model_letter(spot)->due_ms > model->wall_ms;
    return is_early || stage == STAGE_HELD_BACK ? MESSAGE_SCHEDULED : MESSAGE_READY;
}

void model_classify(const struct model *model, struct queue_group *group, uint32_t partition,
                    uint64_t counts[static MESSAGE_GONE + 1])
{
    bool is_taken[KEYS] = {0};
    memset(counts, 0, (MESSAGE_GONE + 1) * sizeof *counts);
    for (struct spot spot = {group, partition, 0};
         spot.offset < group->shares[partition].items.count; spot.offset++) {
        unsigned key = group->topic->config.is_ordered ? model_letter(spot)->key : 0;
        enum message_state state = state_of(model, spot, key && is_taken[key]);
        is_taken[key] |= state != MESSAGE_GONE;
        counts[model_item(spot)->state = state]++;
    }
}

uint64_t model_original(const struct queue_log *log, const struct letter *letter)
{
    for (size_t i = log->letters.count; letter->id && i-- > 0;) {
        if (log->letters.items[i].id == letter->id && log->letters.items[i].key == letter->key)
            return i;
    }
    return NEVER;
}

void model_append(struct model *model, struct queue_topic *topic, uint32_t partition,
                  struct letter letter)
{
    struct queue_log *log = &topic->logs[partition];
    letter.time_ms = model->wall_ms;
    if (log->letters.count)
        letter.time_ms = MAX(letter.time_ms, ARRAY_LAST(&log->letters)->time_ms);
    *ARRAY_PUSH(&log->letters) = letter;
    for (size_t i = 0; i < GROUPS; i++)
        *ARRAY_PUSH(&topic->groups[i].shares[partition].items) = (struct item){0};
}

void model_seek(struct queue_group *group, uint32_t partition, uint64_t offset)
{
    struct queue_share *share = &group->shares[partition];
    offset = MAX(offset, group->topic->logs[partition].start);
    for (size_t i = 0; i < share->items.count; i++) {
        ARRAY_FREE(&share->items.items[i].past);
        share->items.items[i] = (struct item){.lot.stage = i < offset ? STAGE_GONE : STAGE_FRESH};
    }
}

void model_trim(struct queue_topic *topic, uint32_t partition, uint64_t start)
{
    for (struct queue_group *group = topic->groups; group < topic->groups + GROUPS; group++) {
        struct queue_share *share = &group->shares[partition];
        for (struct spot spot = {group, partition, 0}; spot.offset < start; spot.offset++) {
            struct item *item = model_item(spot);
            if (item->lot.stage != STAGE_GONE)
                ++*(model_wants(spot) ? &share->expired : &share->expired_unwanted);
            item->lot = (struct lot){.stage = STAGE_GONE};
            item->past.count = 0;
        }
    }
    topic->logs[partition].start = start;
}

struct lot *model_change(const struct model *model, struct spot spot)
{
    struct item *item = model_item(spot);
    item->lot.ended_ms = model->now_ms;
    *ARRAY_PUSH(&item->past) = item->lot;
    return &item->lot;
}

void model_bury(const struct queue_group *group, struct lot *lot, const char *reason)
{
    lot->stage = STAGE_LEAVING;
    lot->reason = reason;
    lot->parting = (struct parting){.topic_id = model_policy(group).dead_letter.topic_id,
                                    .kind = PARTING_DEAD};
}

const char *model_reason(const struct lot *lot, const char *fallback)
{
    return lot->reason ? lot->reason : fallback;
}
