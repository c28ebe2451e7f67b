#include "cli/commands/consume/peek.h"

#include "cli/client/answer.h"
#include "cli/client/lookup.h"
#include "cli/client/topic_answer.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/terminal.h"

#define IDLE_PAUSE_MS 100
#define TURN_MESSAGES_MAX 256 /* Keeps one busy partition from holding up the others. */

struct peek {
    struct topic_reader *reader;
    int64_t only; /* Or PEEK_EVERY_PARTITION. */
    char *topic_id;
    ARRAY(int64_t) cursors; /* The next offset of each partition. */
};

static bool follows(const struct peek *peek, size_t index)
{
    return peek->only == PEEK_EVERY_PARTITION || (size_t)peek->only == index;
}

static bool place_cursors(struct peek *peek, struct slice topic, int64_t from, struct error *error)
{
    peek->topic_id = slice_duplicate(answer_text(topic, "id"));
    struct slice partition;
    if (peek->only != PEEK_EVERY_PARTITION &&
        !topic_answer_partition(topic, peek->only, &partition, error))
        return false;
    struct json_scanner partitions = answer_enter_list(topic, "partition_stats");
    for (size_t i = 0; answer_next_element(&partitions, &partition); i++) {
        if (from == PEEK_FROM_END && follows(peek, i) &&
            !topic_answer_is_available(partition, error))
            return false;
        *ARRAY_PUSH(&peek->cursors) =
            from == PEEK_FROM_END ? answer_number(partition, "high_watermark") : from;
    }
    return true;
}

/* A partition that is new, or a topic made again under the same name, is read from its start. */
static void notice_changes(struct peek *peek, struct slice topic, size_t partition_count)
{
    struct slice id = answer_text(topic, "id");
    if (!slice_is(id, peek->topic_id)) {
        terminal_note("%s was created again; following the new topic", peek->reader->topic);
        free(peek->topic_id);
        peek->topic_id = slice_duplicate(id);
        peek->cursors.count = 0;
    }
    while (peek->cursors.count < partition_count)
        *ARRAY_PUSH(&peek->cursors) = 0;
}

/* Gives each partition with news one turn, and pauses if none had any. */
static bool take_turns(struct peek *peek, struct slice topic, struct error *error)
{
    struct json_scanner partitions = answer_enter_list(topic, "partition_stats");
    notice_changes(peek, topic, answer_count(topic, "partition_stats"));
    bool moved = false;
    ARRAY_EACH (cursor, &peek->cursors) {
        size_t i = (size_t)(cursor - peek->cursors.items);
        struct slice partition;
        if (!answer_next_element(&partitions, &partition))
            break;
        int64_t start = *cursor;
        int64_t end = answer_number(partition, "high_watermark");
        if (!follows(peek, i) || start >= end)
            continue;
        /* Offsets that have aged out cost one request together, so they do not use up the turn. */
        int64_t first_kept = CLAMP(answer_number(partition, "oldest_offset"), start, end);
        end = first_kept + MIN(end - first_kept, TURN_MESSAGES_MAX);
        if (!reader_replay(peek->reader, (int64_t)i, cursor, end, error))
            return false;
        moved = moved || *cursor > start;
    }
    return moved || interrupt_sleep(IDLE_PAUSE_MS) || interrupt_fail(error);
}

/* One request shows every partition's end, so an idle topic costs the same however wide it is. */
static bool describe_again(struct topic_reader *reader, struct buffer *topic, struct error *error)
{
    call_prepare(&reader->call, "GET", reader->topic, "");
    if (!reader_send(reader, error) || !answer_check(&reader->call, error))
        return false;
    topic->size = 0;
    buffer_put(topic, buffer_slice(&reader->call.answer));
    return true;
}

void peek_follow(struct topic_reader *reader, int64_t partition, int64_t from, struct error *error)
{
    struct peek peek = {.reader = reader, .only = partition};
    struct client_call described = {0};
    struct buffer *topic = &described.answer;
    bool ok = lookup_topic(reader->client, slice_of(reader->topic), &described, error) &&
              place_cursors(&peek, buffer_slice(topic), from, error);
    if (ok)
        terminal_note("peeking at %s; Ctrl-C stops", reader->topic);
    while (ok)
        ok = take_turns(&peek, buffer_slice(topic), error) && describe_again(reader, topic, error);
    call_free(&described);
    free(peek.topic_id);
    ARRAY_FREE(&peek.cursors);
}
