/* What a backup is told of a cursor whose last steps are not durable. */
#include "broker/links/cursor.h"
#include "broker/tasks/task_steps.h"
#include "format/excerpt.h"
#include "support/unit.h"

/* False if the task waits. */
static bool read_position(struct cursor *cursor, struct change *position)
{
    static struct broker broker;
    static const struct link link;
    struct topic topic = {.broker = &broker};
    struct partition partition = {.topic = &topic};
    struct task task = {.partition = &partition};
    cursor->source = &partition;
    cursor->link = &link;
    *ARRAY_PUSH(&partition.cursors.members) = cursor;
    *ARRAY_PUSH(&partition.linked_cursors) = cursor;
    bool is_done = step_positions(&task) == STEP_DONE;
    if (is_done) {
        struct excerpt excerpt = {0};
        excerpt_code(&(struct codec){.in = buffer_slice(&task.messages)}, &excerpt);
        assert_true(change_take(&excerpt.state, position));
    }
    cursor->source = NULL;
    buffer_free(&task.messages);
    ARRAY_FREE(&partition.cursors.members);
    ARRAY_FREE(&partition.linked_cursors);
    return is_done;
}

TEST(unsynced_steps_are_told_as_one_with_their_spread)
{
    struct cursor cursor = {
        .port_id = 1, .spread = cursor_spread(2, 3), .written.offset = 20, .durable.offset = 10};
    struct change position = {0};
    assert_true(read_position(&cursor, &position));
    assert_int_equal(position.cursor.progress.offset, 10);
    assert_int_equal(position.cursor.reach, 20);
    assert_int_equal(position.cursor.spread, cursor.spread);

    cursor.durable = cursor.written;
    assert_true(read_position(&cursor, &position));
    assert_int_equal(position.cursor.reach, 0);
    assert_int_equal(position.cursor.spread, cursor.spread);
}

TEST(a_position_waits_until_the_steps_of_an_older_spread_are_durable)
{
    struct cursor cursor = {.port_id = 1,
                            .spread = cursor_spread(3, 3),
                            .spread_from = 15,
                            .written.offset = 20,
                            .durable.offset = 14};
    struct change position = {0};
    assert_false(read_position(&cursor, &position));
    cursor.durable.offset = 15;
    assert_true(read_position(&cursor, &position));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unsynced_steps_are_told_as_one_with_their_spread),
        cmocka_unit_test(a_position_waits_until_the_steps_of_an_older_spread_are_durable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
