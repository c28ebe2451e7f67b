#include "sim/cluster/history.h"

#include "base/host.h"
#include "sim/cluster/watch.h"

#define PLACE_FORMAT "job %u/%" PRIu64 " of group %zu"
#define PLACE_PRINT(place) (place).partition, (place).offset, (place).group

void history_free(struct history *history)
{
    ARRAY_FREE(&history->orders);
    ARRAY_FREE(&history->turns);
    ARRAY_FREE(&history->issues);
    ARRAY_FREE(&history->upsets);
    ARRAY_FREE(&history->deaths);
    for (size_t i = 0; i < QUEUE_PARTITIONS; i++)
        ARRAY_FREE(&history->logs[i]);
}

static const struct stored *stored_at(const struct history *history, struct place place)
{
    EXPECT(place.offset < history->logs[place.partition].count, PLACE_FORMAT " is not in the log",
           PLACE_PRINT(place));
    return &history->logs[place.partition].items[place.offset];
}

static const struct order *order_at(const struct history *history, struct place place)
{
    return history_order(history, stored_at(history, place)->serial);
}

static bool is_wanted(const struct history *history, struct place place)
{
    const struct stored *stored = stored_at(history, place);
    return stored->only_group ? stored->only_group == place.group + 1
                              : place.group != FILTERED_GROUP || stored->serial % COLOURS;
}

static bool is_upset(const struct history *history, uint32_t partition, uint64_t from_ms,
                     uint64_t to_ms, bool must_be_lossy)
{
    ARRAY_EACH (upset, &history->upsets) {
        if (upset->partition == partition && upset->until_ms >= from_ms && upset->ms <= to_ms &&
            (upset->is_lossy || !must_be_lossy))
            return true;
    }
    return false;
}

/* Whether a change that was made between `asked` and `done` may be undone by `until_ms`. A sync ack
 * that followed it in the same reign has made it last. */
static bool may_be_undone(const struct history *history, uint32_t partition, struct instant asked,
                          struct instant done, uint64_t until_ms)
{
    if (!is_upset(history, partition, asked.ms, until_ms, true))
        return false;
    ARRAY_EACH (sync, &history->turns) {
        if (sync->is_sync && sync->confirmed.tick && sync->place.partition == partition &&
            (sync->settled.tick > done.tick || sync->settled.tick == asked.tick) &&
            !is_upset(history, partition, asked.ms, sync->confirmed.ms, true))
            return false;
    }
    return true;
}

static bool may_end_be_undone(const struct history *history, const struct turn *turn,
                              uint64_t until_ms)
{
    return !turn->is_sync &&
           may_be_undone(history, turn->place.partition, turn->settled, turn->confirmed, until_ms);
}

static const struct death *death_at(const struct history *history, struct place place)
{
    ARRAY_EACH (death, &history->deaths) {
        if (place_equal(death->place, place))
            return death;
    }
    return NULL;
}

/* When a client first sent that action for it; or NEVER. */
static uint64_t first_tick_of(const struct history *history, struct place place,
                              enum settle_action action)
{
    uint64_t tick = NEVER;
    ARRAY_EACH (turn, &history->turns) {
        if (turn->settled.tick && turn->action == action && place_equal(turn->place, place))
            tick = MIN(tick, turn->settled.tick);
    }
    return tick;
}

static void judge_order(const struct history *history, uint64_t serial)
{
    const struct order *order = history_order(history, serial);
    uint64_t count = 0;
    for (struct place place = {0, order->partition, 0};
         place.offset < history->logs[order->partition].count; place.offset++) {
        const struct stored *stored = stored_at(history, place);
        const struct order *other = order_at(history, place);
        if (stored->only_group)
            continue;
        EXPECT(!count || stored->serial != serial, "message %" PRIu64 " is stored twice", serial);
        EXPECT(!count || !order->key || other->key != order->key || !other->accepted_tick ||
                   other->accepted_tick > order->sent_tick,
               "message %" PRIu64 " lies before %" PRIu64 ", which was accepted first", serial,
               stored->serial);
        count += stored->serial == serial;
        EXPECT(stored->serial != serial || order->named_offset == NEVER ||
                   order->named_offset == place.offset,
               "message %" PRIu64 " is not at the offset that its answer named", serial);
    }
    EXPECT(count || !order->accepted_tick, "message %" PRIu64 " is lost", serial);
    EXPECT(!count || order->may_be_stored, "message %" PRIu64 " was refused, and is stored",
           serial);
}

static void judge_count(const struct history *history, const struct turn *turn)
{
    uint32_t issued = 0;
    ARRAY_EACH (issue, &history->issues)
        issued += place_equal(issue->place, turn->place) && issue->ms <= turn->got.ms;
    EXPECT(turn->count >= 1 && turn->count <= issued,
           PLACE_FORMAT " has delivery count %u after %u leases", PLACE_PRINT(turn->place),
           turn->count, issued);
    EXPECT(turn->count <= history->max_deliveries[turn->place.group],
           PLACE_FORMAT " is delivered %u times, which is too often", PLACE_PRINT(turn->place),
           turn->count);
}

/* The consume of `turn` was sent after `earlier` had come, and they are of one message. */
static void judge_return(const struct history *history, const struct turn *earlier,
                         const struct turn *turn)
{
    EXPECT(turn->count > earlier->count ||
               may_be_undone(history, turn->place.partition, earlier->asked, earlier->got,
                             turn->got.ms),
           PLACE_FORMAT " has delivery count %u after %u", PLACE_PRINT(turn->place), turn->count,
           earlier->count);
    if (!earlier->confirmed.tick || earlier->confirmed.tick > turn->asked.tick)
        return;
    bool is_allowed = earlier->action == SETTLE_NACK && turn->latest_ms >= earlier->due_ms;
    EXPECT(is_allowed || may_end_be_undone(history, earlier, turn->got.ms),
           PLACE_FORMAT " comes at %" PRIu64 " ms, after action %d at %" PRIu64 " ms",
           PLACE_PRINT(turn->place), turn->got.ms, earlier->action, earlier->settled.ms);
}

/* The same, for two of one key. */
static void judge_overlap(const struct history *history, const struct turn *earlier,
                          const struct turn *turn)
{
    bool has_ended = (earlier->settled.tick && earlier->settled.tick < turn->got.tick) ||
                     turn->got.ms >= earlier->asked.ms + history->visibility_ms;
    EXPECT(has_ended ||
               is_upset(history, turn->place.partition, earlier->asked.ms, turn->got.ms, false),
           PLACE_FORMAT " is leased at %" PRIu64 " ms, while %" PRIu64 " has its key",
           PLACE_PRINT(turn->place), turn->got.ms, earlier->place.offset);
}

static void judge_place_in_line(const struct history *history, const struct turn *turn)
{
    unsigned key = order_at(history, turn->place)->key;
    for (struct place before = turn->place; key && before.offset-- > 0;) {
        if (order_at(history, before)->key != key || !is_wanted(history, before))
            continue;
        const struct death *death = death_at(history, before);
        EXPECT((death && death->ms <= turn->got.ms) ||
                   first_tick_of(history, before, SETTLE_ACK) < turn->got.tick,
               PLACE_FORMAT " passes %" PRIu64 " of its key at %" PRIu64 " ms",
               PLACE_PRINT(turn->place), before.offset, turn->got.ms);
        return;
    }
}

static void judge_turn(const struct history *history, const struct turn *turn)
{
    struct place place = turn->place;
    const struct stored *stored = stored_at(history, place);
    const struct order *order = order_at(history, place);
    const struct death *death = death_at(history, place);
    EXPECT(stored->serial == turn->serial && is_wanted(history, place),
           PLACE_FORMAT " is another message, or another group's", PLACE_PRINT(place));
    EXPECT(stored->only_group || turn->latest_ms >= order->due_ms, PLACE_FORMAT " is early",
           PLACE_PRINT(place));
    EXPECT(!death || turn->asked.ms <= death->ms, PLACE_FORMAT " comes after its death",
           PLACE_PRINT(place));
    EXPECT(!death || !turn->confirmed.tick || turn->action != SETTLE_ACK ||
               may_end_be_undone(history, turn, death->ms),
           PLACE_FORMAT " was acked at %" PRIu64 " ms, and is a dead letter", PLACE_PRINT(place),
           turn->settled.ms);
    judge_count(history, turn);
    judge_place_in_line(history, turn);
    ARRAY_EACH (earlier, &history->turns) {
        if (earlier->got.tick > turn->asked.tick)
            break;
        if (earlier->place.group != place.group || earlier->place.partition != place.partition)
            continue;
        if (earlier->place.offset == place.offset)
            judge_return(history, earlier, turn);
        if (earlier->place.offset == place.offset ||
            (order->key && order_at(history, earlier->place)->key == order->key))
            judge_overlap(history, earlier, turn);
    }
    watch_add(SIGHT_CAME_DUE, order->due_ms > 0);
}

static void judge_death(const struct history *history, const struct death *death)
{
    struct place place = death->place;
    EXPECT(death_at(history, place) == death, PLACE_FORMAT " is a dead letter twice",
           PLACE_PRINT(place));
    EXPECT(stored_at(history, place)->serial == death->serial && is_wanted(history, place),
           "the dead letter of " PLACE_FORMAT " is another message", PLACE_PRINT(place));
    EXPECT(death->deliveries == history->max_deliveries[place.group] ||
               (death->deliveries < history->max_deliveries[place.group] &&
                first_tick_of(history, place, SETTLE_DEAD) != NEVER),
           PLACE_FORMAT " dies after %" PRIu64 " deliveries", PLACE_PRINT(place),
           death->deliveries);
    watch_count(SIGHT_DEAD_LETTER);
}

/* Returns how many came back by a redrive. */
static uint64_t judge_ends(const struct history *history, struct place place)
{
    uint64_t redriven = 0;
    for (; place.offset < history->logs[place.partition].count; place.offset++) {
        EXPECT(!is_wanted(history, place) || death_at(history, place) ||
                   first_tick_of(history, place, SETTLE_ACK) != NEVER,
               PLACE_FORMAT " is gone, and neither acked nor a dead letter", PLACE_PRINT(place));
        redriven += stored_at(history, place)->only_group == place.group + 1;
    }
    return redriven;
}

void history_judge(const struct history *history)
{
    uint64_t redriven = 0;
    for (uint64_t serial = 1; serial <= history->orders.count; serial++)
        judge_order(history, serial);
    ARRAY_EACH (death, &history->deaths)
        judge_death(history, death);
    for (size_t group = 0; group < QUEUE_GROUPS; group++) {
        for (uint32_t partition = 0; partition < QUEUE_PARTITIONS; partition++)
            redriven += judge_ends(history, (struct place){group, partition, 0});
    }
    uint64_t found = redriven + history->deaths_left;
    EXPECT(found == history->deaths.count,
           "of %zu dead letters %" PRIu64 " are left, and %" PRIu64 " came back",
           history->deaths.count, history->deaths_left, redriven);
    watch_add(SIGHT_REDRIVEN, redriven);
    ARRAY_EACH (turn, &history->turns)
        judge_turn(history, turn);
}
