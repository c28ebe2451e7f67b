/* task_codec.c: a task's bytes between nodes. */
#include "broker/task.h"

void task_code_order(struct codec *codec, struct task_order *order)
{
    order->kind = codec_below(codec, order->kind, TASK_KINDS);
    codec_partition(codec, &order->partition);
    codec_id(codec, &order->group_id);
    codec_number(codec, &order->offset);
    codec_number(codec, &order->end_offset);
    codec_number(codec, &order->time_ms);
    codec_number(codec, &order->limit);
    codec_small(codec, &order->states);
    codec_flag(codec, &order->has_key);
    codec_bytes(codec, &order->key);
    codec_id(codec, &order->to_id);
}

void task_code_answer(struct codec *codec, struct task_answer *answer)
{
    struct lag *lag = &answer->lag;
    uint64_t *numbers[] = {&lag->max_delivery_count,
                           &lag->oldest_age_ms,
                           &lag->produced,
                           &lag->leased,
                           &lag->acked,
                           &lag->expired_unacked,
                           &lag->waiting_consumers,
                           &lag->last_produce_ms,
                           &lag->last_consume_ms,
                           &lag->last_replay_ms,
                           &answer->offset,
                           &answer->end_offset,
                           &answer->skipped,
                           &answer->replayed,
                           &answer->count,
                           &answer->refused};
    for (int state = 0; state < MESSAGE_STATES; state++)
        codec_number(codec, &lag->counts[state]);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        codec_number(codec, numbers[i]);
    codec_flag(codec, &answer->is_done);
    codec_bytes(codec, &answer->messages);
}

static void code_standing(struct codec *codec, struct browsed *browsed)
{
    browsed->state = codec_below(codec, browsed->state, MESSAGE_STATES);
    codec_number(codec, &browsed->due_ms);
    codec_bytes(codec, &browsed->last_reason);
}

void task_put_browsed(struct buffer *messages, const struct browsed *browsed)
{
    struct codec codec = {.out = messages};
    struct browsed fields = *browsed;
    code_standing(&codec, &fields);
    delivery_put(&codec, &browsed->message);
}

bool task_take_browsed(struct slice *messages, struct browsed *browsed)
{
    struct codec codec = {.in = *messages};
    *browsed = (struct browsed){0};
    code_standing(&codec, browsed);
    bool is_whole = delivery_take(&codec, &browsed->message);
    *messages = codec.in;
    return is_whole;
}
