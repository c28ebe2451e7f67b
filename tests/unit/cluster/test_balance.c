/* Placement and its plans, on a catalogue in which every move ends at once. */
#include <stdio.h>

#include "cluster/balance.h"
#include "meta/members.h"
#include "meta/placement.h"
#include "support/assert_same.h"
#include "support/property.h"
#include "support/roster.h"

#define NODES_MAX 7

static enum meta_result put_node(struct catalogue *catalogue, uint32_t number, uint64_t log_id,
                                 uint32_t mask)
{
    char name[] = {'n', (char)('0' + number), '\0'};
    return roster_apply(catalogue,
                        (struct meta_command){META_PUT_MEMBER, .mask = mask,
                                              .member = {number, log_id, .name = slice_of(name)},
                                              .cluster_id = log_id});
}

static struct catalogue *with_nodes(struct catalogue *catalogue, uint32_t count)
{
    catalogue_init(catalogue);
    for (uint32_t number = 1; number <= count; number++)
        assert_int_equal(put_node(catalogue, number, number, 0), META_OK);
    return catalogue;
}

static enum meta_result mark(struct catalogue *catalogue, uint32_t number, uint32_t mask)
{
    return roster_apply(
        catalogue, (struct meta_command){META_MARK_MEMBER, .mask = mask,
                                         .member = {number, .is_dead = true, .is_draining = true}});
}

static enum meta_result end_drain(struct catalogue *catalogue, uint32_t number, uint32_t drain)
{
    return roster_apply(catalogue,
                        (struct meta_command){META_MARK_MEMBER, .mask = META_REMOVED,
                                              .member = {number, .drain_number = drain}});
}

static enum meta_result create(struct catalogue *catalogue, uint64_t id, uint64_t partitions,
                               uint64_t parent_id)
{
    struct meta_command command = {
        META_CREATE_TOPIC, {id, .settings = {partitions}}, .mask = META_ALL_SETTINGS};
    struct buffer ports = {0};
    (void)snprintf(command.topic.name, sizeof command.topic.name, "t%u", (unsigned)id);
    link_command_put_port(&ports, (struct link_port){id, id, 0});
    if (parent_id)
        command.link = (struct link_command){parent_id, id, .ports = buffer_slice(&ports)};
    enum meta_result result = roster_apply(catalogue, command);
    buffer_free(&ports);
    return result;
}

static const struct placement *at(const struct catalogue *catalogue, uint64_t id, uint32_t index)
{
    return placement_of(catalogue, (struct partition_id){id, index});
}

static enum meta_result start(struct catalogue *catalogue, struct partition_id id, uint32_t target,
                              bool is_pinned)
{
    return roster_apply(
        catalogue,
        (struct meta_command){
            META_START_MOVE,
            .move = {id, .placement = {.target = target, .move_id = 7, .is_pinned = is_pinned}}});
}

static enum meta_result end(struct catalogue *catalogue, enum meta_command_kind kind,
                            struct partition_id id, struct placement seen)
{
    return roster_apply(catalogue, (struct meta_command){kind, .move = {id, .placement = seen}});
}

static bool reaches_all(UNUSED void *context, UNUSED uint32_t member)
{
    return true;
}

/* Returns the number of moves. Up to the budget run side by side. */
static uint64_t settle(struct catalogue *catalogue)
{
    uint64_t count = 0;
    struct partition_id id;
    struct balance balance = {0};
    balance_count(&balance, catalogue, reaches_all, NULL);
    for (uint32_t target;;) {
        if (catalogue->moves.count < MOVES_MAX &&
            balance_next_move(&balance, catalogue, &id, &target)) {
            assert_int_equal(start(catalogue, id, target, false), META_OK);
            assert_in_range(++count, 1, 3 * catalogue->partition_count);
            continue;
        }
        if (catalogue->moves.count == 0)
            return count;
        assert_snapshot_rebuilds(catalogue);
        id = catalogue->moves.items[0];
        assert_int_equal(end(catalogue, META_FINISH_MOVE, id, *placement_of(catalogue, id)),
                         META_OK);
    }
}

static uint64_t owned(const struct catalogue *catalogue, uint32_t member)
{
    return placement_load(catalogue, member).owned;
}

TEST(new_partitions_are_dealt_over_the_nodes_that_can_take_them)
{
    struct catalogue catalogue;
    mark(with_nodes(&catalogue, 4), 2, META_DEAD);
    create(&catalogue, 1, 4, 0);
    create(&catalogue, 2, 4, 1);
    for (uint32_t i = 0; i < 4; i++) {
        assert_int_equal(at(&catalogue, 1, i)->owner, ((uint32_t[]){1, 3, 4, 1})[i]);
        assert_int_equal(at(&catalogue, 2, i)->owner, ((uint32_t[]){3, 4, 1, 3})[i]);
    }
    assert_int_equal(mark(&catalogue, 1, META_DRAINING), META_OK);
    assert_int_equal(mark(&catalogue, 3, META_DRAINING), META_CONFLICT);
    mark(&catalogue, 3, META_DEAD);
    mark(&catalogue, 4, META_DEAD);
    assert_int_equal(create(&catalogue, 3, 1, 0), META_NO_RECEIVER);
    assert_snapshot_rebuilds(&catalogue);
    catalogue_free(&catalogue);
}

PROPERTY(it_makes_the_fewest_moves_that_bring_the_counts_within_one)
{
    struct catalogue catalogue;
    uint32_t before = 1 + (uint32_t)prng_below(prng, 4);
    uint32_t after = before + (uint32_t)prng_below(prng, NODES_MAX - before + 1);
    with_nodes(&catalogue, before);
    for (uint64_t id = 1 + prng_below(prng, prng_one_in(prng, 10) ? 100 : 12); id; id--)
        create(&catalogue, id, 1 + prng_below(prng, 9), 0);
    for (uint32_t number = before + 1; number <= after; number++)
        put_node(&catalogue, number, number, 0);

    uint64_t least = catalogue.partition_count / after;
    uint64_t surplus = 0;
    uint64_t lack = 0;
    for (uint32_t number = 1; number <= after; number++) {
        uint64_t count = owned(&catalogue, number);
        surplus += count - MIN(count, least + 1);
        lack += least - MIN(count, least);
    }
    assert_int_equal(settle(&catalogue), MAX(surplus, lack));
    for (uint32_t number = 1; number <= after; number++)
        assert_in_range(owned(&catalogue, number), least, least + 1);
    catalogue_free(&catalogue);
}

PROPERTY(a_drain_empties_its_node_and_leaves_replica_children_apart)
{
    struct catalogue catalogue;
    uint32_t nodes = 4 + (uint32_t)prng_below(prng, 3);
    uint32_t leaver = 1 + (uint32_t)prng_below(prng, nodes);
    uint32_t partitions = 1 + (uint32_t)prng_below(prng, 9);
    uint64_t last_child = 2 + prng_below(prng, 6);
    with_nodes(&catalogue, prng_one_in(prng, 2) ? 1 : nodes);
    for (uint64_t id = 1; id <= last_child; id++)
        create(&catalogue, id, partitions, id > 1);
    for (uint32_t number = 2; number <= nodes; number++)
        put_node(&catalogue, number, number, 0);
    settle(&catalogue);

    mark(&catalogue, leaver, META_DRAINING);
    assert_int_equal(end_drain(&catalogue, leaver, 1) == META_OK, owned(&catalogue, leaver) == 0);
    settle(&catalogue);
    assert_int_equal(owned(&catalogue, leaver), 0);
    for (uint64_t id = 2; id <= last_child; id++) {
        for (uint32_t i = 0; i < partitions; i++)
            assert_int_not_equal(at(&catalogue, id, i)->owner, at(&catalogue, 1, i)->owner);
    }
    catalogue_free(&catalogue);
}

TEST(what_was_moved_by_hand_or_lies_on_a_dead_node_stays)
{
    struct catalogue catalogue;
    struct partition_id id = {1, 0};
    create(with_nodes(&catalogue, 3), 1, 3, 0);
    start(&catalogue, id, 2, true);
    end(&catalogue, META_FINISH_MOVE, id, *at(&catalogue, 1, 0));
    mark(&catalogue, 3, META_DEAD);
    assert_int_equal(settle(&catalogue), 1);
    for (uint32_t i = 0; i < 3; i++)
        assert_int_equal(at(&catalogue, 1, i)->owner, ((uint32_t[]){2, 1, 3})[i]);
    catalogue_free(&catalogue);
}

TEST(a_start_of_either_end_voids_the_end_of_a_move_that_was_agreed_before)
{
    for (uint32_t restarted = 1; restarted <= 3; restarted++) {
        struct catalogue catalogue;
        struct partition_id id = {1, 0};
        create(with_nodes(&catalogue, 3), 1, 1, 0);
        start(&catalogue, id, 2, false);
        struct placement seen = *at(&catalogue, 1, 0);
        put_node(&catalogue, restarted, restarted, 0);
        assert_int_equal(end(&catalogue, META_FINISH_MOVE, id, seen),
                         restarted == 3 ? META_OK : META_CONFLICT);
        assert_int_equal(at(&catalogue, 1, 0)->owner, restarted == 3 ? 2 : 1);
        catalogue_free(&catalogue);
    }
}

TEST(only_the_leader_lets_another_disk_in_and_that_starts_a_lineage)
{
    struct catalogue catalogue;
    create(with_nodes(&catalogue, 2), 1, 2, 0);
    start(&catalogue, (struct partition_id){1, 0}, 2, false);
    assert_int_equal(put_node(&catalogue, 1, 99, 0), META_CONFLICT);
    struct meta_command admit = {META_PUT_MEMBER, .member = {3, 99, .name = SLICE("n1")}};
    assert_int_equal(roster_apply(&catalogue, admit), META_CONFLICT);
    admit.mask = META_ADMITS;
    assert_int_equal(roster_apply(&catalogue, admit), META_OK);
    assert_int_equal(put_node(&catalogue, 1, 1, 0), META_CONFLICT);
    assert_int_equal(at(&catalogue, 1, 0)->owner, 3);
    assert_int_equal(at(&catalogue, 1, 0)->lineage, 1);
    assert_int_equal(at(&catalogue, 1, 1)->lineage, 0);
    assert_int_equal(catalogue.moves.count, 0);
    assert_int_equal(catalogue.cluster_id, 1);
    assert_snapshot_rebuilds(&catalogue);
    catalogue_free(&catalogue);
}

static void a_removal_that_was_decided_in_an_earlier_drain_is_refused(UNUSED void **state)
{
    struct catalogue catalogue;
    mark(with_nodes(&catalogue, 4), 4, META_DRAINING);
    roster_apply(&catalogue, (struct meta_command){META_MARK_MEMBER, .mask = META_DRAINING,
                                                   .member.number = 4});
    assert_int_equal(end_drain(&catalogue, 4, 1), META_CONFLICT);
    mark(&catalogue, 4, META_DRAINING);
    mark(&catalogue, 4, META_DRAINING);
    put_node(&catalogue, 4, 4, 0);
    assert_snapshot_rebuilds(&catalogue);
    assert_int_equal(end_drain(&catalogue, 4, 1), META_CONFLICT);
    assert_int_equal(end_drain(&catalogue, 4, 2), META_OK);
    catalogue_free(&catalogue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_partitions_are_dealt_over_the_nodes_that_can_take_them),
        PROPERTY_TEST(it_makes_the_fewest_moves_that_bring_the_counts_within_one, 300),
        PROPERTY_TEST(a_drain_empties_its_node_and_leaves_replica_children_apart, 300),
        cmocka_unit_test(what_was_moved_by_hand_or_lies_on_a_dead_node_stays),
        cmocka_unit_test(a_start_of_either_end_voids_the_end_of_a_move_that_was_agreed_before),
        cmocka_unit_test(only_the_leader_lets_another_disk_in_and_that_starts_a_lineage),
        cmocka_unit_test(a_removal_that_was_decided_in_an_earlier_drain_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
