#include "backup/cut.h"
#include "broker/links/shipment.h"
#include "support/roster.h"
#include "support/unit.h"

#define PORT 0x5eed

static void attach(struct catalogue *catalogue, uint64_t parent, uint64_t child)
{
    struct buffer ports = {0};
    link_command_put_port(&ports, (struct link_port){PORT + child, child, 0});
    struct meta_command command = {META_ATTACH, .topic.id = child,
                                   .link = {parent, child, .ports = buffer_slice(&ports)}};
    assert_int_equal(roster_apply(catalogue, command), META_OK);
    buffer_free(&ports);
}

static void name_dead_letter(struct catalogue *catalogue, uint64_t id, uint64_t target)
{
    struct meta_command command = {
        META_UPDATE_TOPIC, {id, .failure.dead_letter = {target, 3}}, .mask = META_DEAD_LETTER};
    assert_int_equal(roster_apply(catalogue, command), META_OK);
}

static void start_with_three_topics(struct catalogue *catalogue)
{
    roster_init(catalogue, "-");
    for (uint64_t id = 1; id <= 3; id++)
        roster_create(catalogue, id, 1, 1);
}

static size_t place_of(const struct catalogue *catalogue, uint64_t id)
{
    topic_order order = {0};
    size_t place = 0;
    cut_order(catalogue, &order);
    assert_int_equal(order.count, 3);
    while (order.items[place]->config.id != id)
        place++;
    ARRAY_FREE(&order);
    return place;
}

TEST(destinations_come_first_and_a_circle_is_broken_at_its_dead_letters)
{
    static const uint64_t ids[][3] = {{1, 2, 3}, {1, 3, 2}, {2, 1, 3},
                                      {2, 3, 1}, {3, 1, 2}, {3, 2, 1}};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        uint64_t parent = ids[i][0];
        uint64_t child = ids[i][1];
        uint64_t dead = ids[i][2];
        struct catalogue catalogue;
        start_with_three_topics(&catalogue);
        attach(&catalogue, parent, child);
        name_dead_letter(&catalogue, child, dead);
        assert_int_equal(place_of(&catalogue, dead), 0);
        assert_int_equal(place_of(&catalogue, child), 1);
        name_dead_letter(&catalogue, dead, parent);
        assert_true(place_of(&catalogue, child) < place_of(&catalogue, parent));
        catalogue_free(&catalogue);
    }
}

TEST(a_new_link_spoils_a_cut_and_a_new_topic_does_not)
{
    struct catalogue before;
    struct catalogue after;
    start_with_three_topics(&before);
    start_with_three_topics(&after);
    roster_create(&after, 4, 1, 1);
    assert_null(cut_find_change(&before, &after));
    attach(&after, 2, 4);
    assert_string_equal(cut_find_change(&before, &after), "t2");
    catalogue_free(&before);
    catalogue_free(&after);
}

static struct change only_change(const struct saved_partition *saved)
{
    struct slice rest = buffer_slice(&saved->state);
    struct change change;
    assert_true(change_take(&rest, &change));
    assert_int_equal(rest.size, 0);
    return change;
}

TEST(only_the_mark_of_the_present_lineage_is_kept_and_the_cursor_reaches_it)
{
    struct cut cut = {0};
    struct saved_partition source = {{1, 2}, .lineage = 1};
    struct saved_partition target = {.id = {2, 0}};
    struct buffer positions = {0};
    struct buffer marks = {0};
    change_put(&positions,
               &(struct change){CHANGE_CURSOR, source.id, .cursor = {PORT, .progress.offset = 10}});
    change_put(&marks, &(struct change){CHANGE_MARK, target.id,
                                        .mark = {shipment_stream(PORT, 0, 2), .end = 900}});
    change_put(&marks, &(struct change){CHANGE_MARK, target.id,
                                        .mark = {shipment_stream(PORT, 1, 2), .end = 15}});

    cut_take_positions(&cut, &source, buffer_slice(&positions));
    cut_take_marks(&cut, &target, buffer_slice(&marks));
    cut_finish(&cut, &source);
    assert_int_equal(only_change(&target).mark.stream, shipment_stream(PORT, 0, 2));
    assert_int_equal(only_change(&target).mark.end, 15);
    assert_int_equal(only_change(&source).cursor.reach, 15);

    buffer_free(&positions);
    buffer_free(&marks);
    buffer_free(&source.state);
    buffer_free(&target.state);
    cut_free(&cut);
}

static bool spans_growth(uint32_t spread, uint64_t mark_end)
{
    struct catalogue catalogue;
    struct cut cut = {0};
    struct saved_partition source = {.id = {1, 0}};
    struct saved_partition target = {.id = {2, 0}};
    struct buffer changes = {0};
    start_with_three_topics(&catalogue);
    attach(&catalogue, 1, 2);
    assert_int_equal(roster_set(&catalogue, 2, TOPIC_PARTITIONS, 2), META_OK);
    change_put(&changes, &(struct change){CHANGE_CURSOR, source.id,
                                          .cursor = {PORT + 2, .reach = 10, .spread = spread}});
    cut_take_positions(&cut, &source, buffer_slice(&changes));
    changes.size = 0;
    change_put(&changes,
               &(struct change){CHANGE_MARK, target.id,
                                .mark = {shipment_stream(PORT + 2, 0, 0), .end = mark_end}});
    cut_take_marks(&cut, &target, buffer_slice(&changes));
    bool spans = cut_spans_growth(&cut, &catalogue, &source);
    buffer_free(&changes);
    buffer_free(&source.state);
    buffer_free(&target.state);
    cut_free(&cut);
    catalogue_free(&catalogue);
    return spans;
}

TEST(a_step_from_before_a_growth_spoils_a_cut_once_others_have_followed)
{
    assert_true(spans_growth(cursor_spread(1, 1), 11));
    assert_false(spans_growth(cursor_spread(1, 1), 10));
    assert_false(spans_growth(cursor_spread(2, 1), 11));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(destinations_come_first_and_a_circle_is_broken_at_its_dead_letters),
        cmocka_unit_test(a_new_link_spoils_a_cut_and_a_new_topic_does_not),
        cmocka_unit_test(only_the_mark_of_the_present_lineage_is_kept_and_the_cursor_reaches_it),
        cmocka_unit_test(a_step_from_before_a_growth_spoils_a_cut_once_others_have_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
