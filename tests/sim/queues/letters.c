/* letters.c: the bytes of a model's message, and the copies that the node makes of it. */
#include <stdio.h>

#include "sim/queues/trial.h"

static struct slice key_of(const struct letter *letter)
{
    static const char *const keys[KEYS] = {"", "ant", "bee", "cat", "dog", "elk"};
    return slice_of(keys[letter->key]);
}

static void put_number(struct buffer *bytes, const char *name, uint64_t number)
{
    char digits[24];
    (void)snprintf(digits, sizeof digits, "%" PRIu64, number);
    record_put_header(bytes, slice_of(name), slice_of(digits));
}

static void put_death(struct buffer *bytes, const struct death *death)
{
    record_put_header(bytes, SLICE("leat-dead-topic"), slice_of(death->topic->config.name));
    record_put_header(bytes, SLICE("leat-dead-group"),
                      death->topic->groups[death->group].config.name);
    put_number(bytes, "leat-dead-partition", death->partition);
    put_number(bytes, "leat-dead-offset", death->offset);
    put_number(bytes, "leat-dead-deliveries", death->deliveries);
    record_put_header(bytes, SLICE("leat-dead-reason"), slice_of(death->reason));
}

struct record letter_record(const struct letter *letter, struct buffer *bytes)
{
    static const char ids[] = "0123456789abcdefghijklmnopqrstuvwxyz";
    int padding = letter->serial % 16 == 5 ? 3000 : (int)(letter->serial * 37 % 400);
    bytes->size = 0;
    buffer_printf(bytes, "{\"serial\":%" PRIu64 ",\"colour\":%" PRIu64 "%*s}", letter->serial,
                  letter->serial % COLOURS, padding, "");
    size_t payload_size = bytes->size;
    if (letter->serial % 2)
        put_number(bytes, "serial", letter->serial);
    if (letter->death.topic)
        put_death(bytes, &letter->death);
    return (struct record){.payload = {bytes->data, payload_size},
                           .key = key_of(letter),
                           .headers = slice_after(buffer_slice(bytes), payload_size),
                           .id = {ids, letter->id},
                           .due_ms = letter->due_ms,
                           .group = letter->only_group,
                           .no_copy = letter->only_group != 0};
}

uint32_t letter_partition(const struct queue_topic *topic, const struct letter *letter,
                          uint64_t hint)
{
    return letter->key ? topic_partition_of_key(key_of(letter), topic->partition_count)
                       : (uint32_t)((letter->id ? letter->id : hint) % topic->partition_count);
}

bool letter_is(const struct letter *letter, const struct record *record)
{
    struct buffer bytes = {0};
    struct record own = letter_record(letter, &bytes);
    bool is_same = slice_equal(own.payload, record->payload) && slice_equal(own.key, record->key) &&
                   slice_equal(own.headers, record->headers) && slice_equal(own.id, record->id) &&
                   own.due_ms == record->due_ms && own.group == record->group &&
                   own.no_copy == record->no_copy;
    buffer_free(&bytes);
    return is_same;
}

void letter_expect(struct spot spot, const struct message *message)
{
    const struct letter *letter = model_letter(spot);
    EXPECT(letter_is(letter, &message->record), SPOT_FORMAT " has other bytes", SPOT_PRINT(spot));
    EXPECT(message->time_ms == letter->time_ms, SPOT_FORMAT " has another time", SPOT_PRINT(spot));
}

struct reading {
    struct replay_command command;
    bool is_done;
    uint64_t time_ms;
    struct buffer bytes;
};

static void on_read(struct replay_command *command, enum broker_result result,
                    const struct message *message)
{
    struct reading *reading = CONTAINER_OF(command, struct reading, command);
    EXPECT(message, "a replay fails with %d", result);
    reading->is_done = true;
    reading->time_ms = message->time_ms;
    record_put(&reading->bytes, &message->record);
}

static struct letter copy_of(struct spot spot)
{
    const struct lot *lot = &model_item(spot)->lot;
    struct letter copy = {model_letter(spot)->serial, .key = model_letter(spot)->key};
    if (lot->parting.kind == PARTING_BACK)
        copy.only_group = lot->parting.group + 1;
    if (lot->parting.kind == PARTING_DEAD)
        copy.death =
            (struct death){spot.group->topic, (size_t)(spot.group - spot.group->topic->groups),
                           spot.partition,    spot.offset,
                           lot->deliveries,   lot->reason};
    return copy;
}

static bool take_leaver(struct trial *trial, struct queue_topic *topic, uint32_t partition,
                        const struct record *record)
{
    SPOTS_EACH (spot, &trial->model) {
        struct item *item = model_item(spot);
        enum parting_kind kind = item->lot.parting.kind;
        if (item->lot.stage != STAGE_LEAVING || item->lot.parting.topic_id != topic->config.id)
            continue;
        struct letter copy = copy_of(spot);
        uint64_t hint = kind == PARTING_BACK ? model_letter(spot)->death.partition : spot.partition;
        if (letter_partition(topic, &copy, hint) != partition || !letter_is(&copy, record))
            continue;
        trial_trace(trial, SPOT_FORMAT " arrives at %s/%u/%zu", SPOT_PRINT(spot),
                    topic->config.name, partition, topic->logs[partition].letters.count);
        sights_add(kind == PARTING_DEAD   ? SIGHT_DEAD_LETTER
                   : kind == PARTING_BACK ? SIGHT_SENT_BACK
                                          : SIGHT_SENT_ONWARD,
                   1);
        item->lot = (struct lot){STAGE_GONE, .has_left = true};
        item->past.count = 0;
        model_append(&trial->model, topic, partition, copy);
        return true;
    }
    return false;
}

static bool take_doubtful(struct trial *trial, struct queue_topic *topic, uint32_t partition,
                          const struct record *record)
{
    for (size_t i = 0; i < trial->doubtful.count; i++) {
        if (!letter_is(&trial->doubtful.items[i], record))
            continue;
        model_append(&trial->model, topic, partition, trial->doubtful.items[i]);
        ARRAY_REMOVE(&trial->doubtful, i, 1);
        sights_add(SIGHT_KEPT_DOUBTFUL, 1);
        return true;
    }
    return false;
}

static void take_next(struct trial *trial, struct queue_topic *topic, uint32_t partition)
{
    struct queue_log *log = &topic->logs[partition];
    struct reading reading = {
        .command = {topic->config.id, partition, log->letters.count, .done = on_read}};
    struct record record;
    broker_replay(trial_broker(trial), &reading.command);
    trial_work(trial);
    EXPECT(reading.is_done && record_parse(buffer_slice(&reading.bytes), &record),
           "a replay gets no answer");
    EXPECT(take_leaver(trial, topic, partition, &record) ||
               take_doubtful(trial, topic, partition, &record),
           "%s/%u/%zu is a message that nobody sent there: %.24s", topic->config.name, partition,
           log->letters.count, record.payload.data);
    /* It may be from before a restart. */
    ARRAY_LAST(&log->letters)->time_ms = reading.time_ms;
    buffer_free(&reading.bytes);
}

void letters_arrive(struct trial *trial)
{
    struct model *model = &trial->model;
    for (struct queue_topic *topic = model->topics; topic < model->topics + TOPICS; topic++) {
        for (struct partition_id id = {topic->config.id, 0}; id.index < topic->partition_count;
             id.index++) {
            uint64_t end = broker_partition(trial_broker(trial), id)->log.high_watermark;
            EXPECT(end >= topic->logs[id.index].letters.count, "%s/%u has lost its end",
                   topic->config.name, id.index);
            while (topic->logs[id.index].letters.count < end)
                take_next(trial, topic, id.index);
        }
    }
    trial->doubtful.count = 0;
}
