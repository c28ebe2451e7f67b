/* Where copies and leaderships go, on a catalogue in which every follower catches up at once. */
#include "cluster/copy_balance.h"
#include "cluster/heirs.h"
#include "meta/members.h"
#include "meta/placement.h"
#include "meta/replicas.h"
#include "support/assert_same.h"
#include "support/property.h"
#include "support/roster.h"

#define NODES_MAX 8

static enum attendance attendance_of(void *gone, const struct member *member)
{
    return member->number == *(uint32_t *)gone ? ATTENDANCE_GONE : ATTENDANCE_HERE;
}

static void move_copies(struct catalogue *catalogue, uint32_t gone)
{
    struct copy_balance balance = {0};
    struct meta_command command = {META_START_MOVE, .move.placement.move_id = 7};
    copy_balance_count(&balance, catalogue, attendance_of, &gone);
    for (uint64_t count = 1; copy_balance_next_move(&balance, catalogue, &command.move); count++) {
        assert_in_range(count, 1, 2 * TOPIC_REPLICAS_MAX * catalogue->partition_count);
        assert_int_equal(roster_apply(catalogue, command), META_OK);
        roster_catch_up(catalogue, command.move.partition);
        assert_int_equal(catalogue->moves.count, 0);
    }
}

static void move_leaderships(struct catalogue *catalogue)
{
    uint32_t present[NODES_MAX];
    size_t count = 0;
    MEMBERS_EACH (member, catalogue)
        present[count++] = member->number;
    for (uint64_t round = 0;; round++) {
        struct buffer changes = {0};
        heirs_name(catalogue, present, count, &changes);
        if (changes.size == 0)
            return;
        assert_in_range(round, 0, catalogue->partition_count);
        struct slice rest = buffer_slice(&changes);
        roster_apply(catalogue, (struct meta_command){META_CHANGE_COPIES, .move.changes = rest});
        for (struct copy_change change; move_command_take_change(&rest, &change);)
            roster_catch_up(catalogue, change.partition);
        buffer_free(&changes);
    }
}

static uint64_t spread(const struct catalogue *catalogue, bool of_copies)
{
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    MEMBERS_EACH (member, catalogue) {
        struct member_load load = placement_load(catalogue, member->number);
        least = MIN(least, load.owned + of_copies * load.followed);
        most = MAX(most, load.owned + of_copies * load.followed);
    }
    return most - least;
}

/* The most copies that any partition has in one rack. Each has its full count. */
static uint32_t crowding(const struct catalogue *catalogue)
{
    uint32_t most = 0;
    ARRAY_EACH (topic, &catalogue->by_id.members) {
        const struct topic_entry *entry = *topic;
        ARRAY_EACH (placement, &entry->placements) {
            const struct copies *copies = &placement->copies;
            assert_int_equal(copies_count(copies, STANDING_IN_SYNC), topic_replicas(*topic));
            COPIES_EACH (copy, copies) {
                assert_ptr_equal(copies_find(copies, copy->member), copy);
                most = MAX(most, replicas_in_rack(catalogue, copies,
                                                  members_get(catalogue, copy->member), 0));
            }
        }
    }
    return most;
}

static void create_some(struct catalogue *catalogue, struct prng *prng, uint64_t replicas)
{
    for (uint64_t id = 1 + prng_below(prng, 12); id; id--)
        assert_int_equal(roster_create(catalogue, id, 1 + prng_below(prng, 9), replicas), META_OK);
}

PROPERTY(new_nodes_get_their_share_of_copies)
{
    struct catalogue catalogue;
    uint32_t before = 3 + (uint32_t)prng_below(prng, 3);
    roster_init(&catalogue, &"-----"[5 - before]);
    create_some(&catalogue, prng, 2 + prng_below(prng, before - 1));
    assert_in_range(spread(&catalogue, false), 0, 1);
    for (uint32_t number = before + (uint32_t)prng_below(prng, 4); number > before; number--)
        roster_check_in(&catalogue, number, '-');
    move_copies(&catalogue, 0);
    assert_in_range(spread(&catalogue, true), 0, 1);
    assert_int_equal(crowding(&catalogue), 0);
    assert_snapshot_rebuilds(&catalogue);
    catalogue_free(&catalogue);
}

PROPERTY(racks_come_before_counts)
{
    struct catalogue catalogue;
    roster_init(&catalogue, prng_one_in(prng, 2) ? "aaab" : "abab");
    create_some(&catalogue, prng, 3);
    assert_int_equal(crowding(&catalogue), 2);
    roster_check_in(&catalogue, 5, 'c');
    move_copies(&catalogue, 0);
    assert_int_equal(roster_create(&catalogue, 99, 7, 3), META_OK);
    assert_int_equal(crowding(&catalogue), 1);
    catalogue_free(&catalogue);
}

PROPERTY(a_node_that_returns_gets_its_share_of_leadership_back)
{
    struct catalogue catalogue;
    roster_init(&catalogue, "---");
    create_some(&catalogue, prng, 3);
    ARRAY_EACH (topic, &catalogue.by_id.members) {
        const struct topic_entry *entry = *topic;
        for (struct partition_id id = {entry->config.id, 0}; id.index < entry->placements.count;
             id.index++) {
            if (placement_of(&catalogue, id)->owner == 1)
                roster_change(&catalogue, (struct copy_change){COPY_ELECT, id, .member = 2});
            roster_catch_up(&catalogue, id);
        }
    }
    assert_int_equal(placement_load(&catalogue, 1).owned, 0);
    move_leaderships(&catalogue);
    assert_in_range(spread(&catalogue, false), 0, 1);
    catalogue_free(&catalogue);
}

PROPERTY(a_node_that_drains_is_emptied)
{
    struct catalogue catalogue;
    uint32_t leaver = 1 + (uint32_t)prng_below(prng, 5);
    roster_init(&catalogue, "abcab");
    create_some(&catalogue, prng, 2 + prng_below(prng, 3));
    roster_apply(&catalogue, (struct meta_command){META_MARK_MEMBER, .mask = META_DRAINING,
                                                   .member = {leaver, .is_draining = true}});
    move_leaderships(&catalogue);
    assert_int_equal(placement_load(&catalogue, leaver).owned, 0);
    move_copies(&catalogue, prng_one_in(prng, 2) ? leaver : 0);
    assert_int_equal(placement_load(&catalogue, leaver).followed, 0);
    assert_in_range(crowding(&catalogue), 1, 2);
    catalogue_free(&catalogue);
}

TEST(the_copies_of_a_node_that_is_gone_are_made_anew_where_there_is_room)
{
    struct catalogue catalogue;
    roster_init(&catalogue, "---");
    roster_create(&catalogue, 1, 1, 3);
    move_copies(&catalogue, 3);
    assert_int_equal(placement_load(&catalogue, 3).followed, 1);
    roster_check_in(&catalogue, 4, '-');
    move_copies(&catalogue, 3);
    assert_int_equal(placement_load(&catalogue, 3).followed, 0);
    assert_int_equal(placement_load(&catalogue, 4).followed, 1);
    catalogue_free(&catalogue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(new_nodes_get_their_share_of_copies, 200),
        PROPERTY_TEST(racks_come_before_counts, 100),
        PROPERTY_TEST(a_node_that_returns_gets_its_share_of_leadership_back, 200),
        PROPERTY_TEST(a_node_that_drains_is_emptied, 200),
        cmocka_unit_test(the_copies_of_a_node_that_is_gone_are_made_anew_where_there_is_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
