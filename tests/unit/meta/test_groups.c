#include <stdio.h>

#include "meta/groups.h"
#include "support/assert_same.h"
#include "support/property.h"
#include "support/roster.h"

#define TOPIC_COUNT 4
#define FILTER "{\"field\":\"kind\",\"op\":\"==\",\"value\":1}"

static enum meta_result change(struct catalogue *catalogue, enum meta_command_kind kind,
                               uint64_t topic_id, struct group_command group)
{
    struct buffer bytes = {0};
    struct meta_command command;
    meta_command_put(&bytes, &(struct meta_command){kind, {.id = topic_id}, .group = group});
    assert_true(meta_command_parse(buffer_slice(&bytes), &command));
    enum meta_result result = roster_apply(catalogue, command);
    buffer_free(&bytes);
    return result;
}

static enum meta_result add(struct catalogue *catalogue, struct group_config config)
{
    return change(catalogue, META_PUT_GROUP, 1, (struct group_command){config, .is_new = true});
}

static enum meta_result name_dead_letter(struct catalogue *catalogue, uint64_t id, uint64_t target)
{
    return roster_apply(catalogue,
                        (struct meta_command){META_UPDATE_TOPIC,
                                              {id, .failure.dead_letter = {target, target ? 3 : 0}},
                                              .mask = META_DEAD_LETTER});
}

static enum meta_result delete_topic(struct catalogue *catalogue, uint64_t id)
{
    return roster_apply(catalogue, (struct meta_command){META_DELETE_TOPIC, .topic.id = id});
}

TEST(a_dead_letter_topic_exists_differs_and_stays_while_it_is_named)
{
    struct catalogue catalogue;
    roster_init(&catalogue, "-");
    roster_create(&catalogue, 1, 1, 1);
    assert_int_equal(name_dead_letter(&catalogue, 1, 1), META_INVALID);
    assert_int_equal(name_dead_letter(&catalogue, 1, 2), META_ABSENT);
    roster_create(&catalogue, 2, 1, 1);
    assert_int_equal(name_dead_letter(&catalogue, 1, 2), META_OK);
    assert_int_equal(
        add(&catalogue, (struct group_config){7, SLICE("g"), .failure.dead_letter = {2, 1}}),
        META_OK);
    assert_int_equal(name_dead_letter(&catalogue, 1, 0), META_OK);
    assert_int_equal(delete_topic(&catalogue, 2), META_CONFLICT);
    assert_int_equal(delete_topic(&catalogue, 1), META_OK);
    assert_int_equal(delete_topic(&catalogue, 2), META_OK);
    assert_int_equal(catalogue.share_count, 0);
    catalogue_free(&catalogue);
}

TEST(a_put_that_rests_on_an_old_view_or_breaks_a_rule_is_refused)
{
    struct catalogue catalogue;
    roster_init(&catalogue, "-");
    roster_create(&catalogue, 1, 1, 1);
    assert_int_equal(add(&catalogue, (struct group_config){0, .name = SLICE("default")}),
                     META_STALE);
    assert_int_equal(add(&catalogue, (struct group_config){7, .name = SLICE("a/b")}), META_INVALID);
    assert_int_equal(add(&catalogue, (struct group_config){7, SLICE("g"), .when = SLICE("{}")}),
                     META_INVALID);
    for (uint64_t id = 1; id <= TOPIC_GROUPS_MAX; id++) {
        char name[8];
        (void)snprintf(name, sizeof name, "g%u", (unsigned)id);
        assert_int_equal(add(&catalogue, (struct group_config){id, .name = slice_of(name)}),
                         id < TOPIC_GROUPS_MAX ? META_OK : META_LIMIT);
    }
    assert_int_equal(add(&catalogue, (struct group_config){999, .name = SLICE("g1")}), META_STALE);
    catalogue_free(&catalogue);
}

static void change_some_group(struct catalogue *catalogue, struct prng *prng, uint64_t topic_id)
{
    static const char *const names[] = {"default", "a", "b"};
    uint64_t id = prng_below(prng, COUNT_OF(names));
    struct buffer positions = {0};
    group_command_put_position(&positions, (uint32_t)prng_below(prng, 3),
                               (struct position){prng_next(prng), prng_below(prng, 100)});
    struct group_config config = {
        id,
        slice_of(names[id]),
        prng_below(prng, 2),
        {{prng_below(prng, 2), 9, 2000, 100}, {prng_below(prng, TOPIC_COUNT), 4}},
        prng_one_in(prng, 2) ? SLICE(FILTER) : SLICE(""),
        prng_one_in(prng, 2)};
    if (!config.failure.retry.initial_ms)
        config.failure.retry = (struct retry_policy){0};
    if (!config.failure.dead_letter.topic_id)
        config.failure.dead_letter.max_deliveries = 0;
    change(catalogue, META_PUT_GROUP + prng_below(prng, 6) % 4, topic_id,
           (struct group_command){config, prng_one_in(prng, 2), buffer_slice(&positions)});
    buffer_free(&positions);
}

PROPERTY(a_snapshot_has_all_groups_and_counts)
{
    struct catalogue catalogue;
    roster_init(&catalogue, "-");
    for (int step = 0; step < 100; step++) {
        uint64_t id = 1 + prng_below(prng, TOPIC_COUNT);
        uint64_t choice = prng_below(prng, 12);
        if (choice < 2)
            roster_create(&catalogue, id, 1 + prng_below(prng, 2), 1);
        else if (choice == 2)
            delete_topic(&catalogue, id);
        else if (choice == 3)
            roster_set(&catalogue, id, TOPIC_PARTITIONS, 3);
        else if (choice == 4)
            name_dead_letter(&catalogue, id, prng_below(prng, TOPIC_COUNT));
        else
            change_some_group(&catalogue, prng, id);
    }
    assert_snapshot_rebuilds(&catalogue);
    catalogue_free(&catalogue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dead_letter_topic_exists_differs_and_stays_while_it_is_named),
        cmocka_unit_test(a_put_that_rests_on_an_old_view_or_breaks_a_rule_is_refused),
        PROPERTY_TEST(a_snapshot_has_all_groups_and_counts, 300),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
