/* Who may lead one replicated partition, after what has happened to its copies. */
#include <ctype.h>

#include "meta/placement.h"
#include "support/assert_same.h"
#include "support/roster.h"
#include "support/unit.h"

static const struct partition_id id = {1, 0};
static struct catalogue catalogue;

static const struct placement *placement(void)
{
    return placement_of(&catalogue, id);
}

/* A letter for each node: Leader, In sync, Eligible, Behind, New or none. A small one is suspect.
 */
static void expect(const char *expected)
{
    char found[8] = "";
    for (uint32_t number = 1; number <= strlen(expected); number++) {
        const struct copy *copy = copies_find(&placement()->copies, number);
        int letter = placement_is_led_by(placement(), number) ? 'L'
                     : copy                                   ? "NBEI"[copy->standing]
                                                              : '-';
        found[number - 1] = (char)(copy && copy->is_suspect ? tolower(letter) : letter);
    }
    assert_string_equal(found, expected);
    assert_snapshot_rebuilds(&catalogue);
}

static uint32_t bit(uint32_t number)
{
    return 1U << (copies_find(&placement()->copies, number) - placement()->copies.items);
}

static void drop(uint32_t number)
{
    roster_change(&catalogue, (struct copy_change){COPY_REPORT, id, .lagging = bit(number)});
}

static void elect(uint32_t number)
{
    roster_change(&catalogue, (struct copy_change){COPY_ELECT, id, .member = number});
}

static void restart(uint32_t number)
{
    roster_check_in(&catalogue, number, '-');
}

static void report_copy(uint32_t number, struct tip tip, struct revision revision)
{
    roster_change(&catalogue,
                  (struct copy_change){COPY_TIP, id, .member = number, .tip = tip, revision});
}

static void report_tip(uint32_t number, uint32_t epoch, uint64_t offset)
{
    report_copy(number, (struct tip){epoch, offset}, (struct revision){0});
}

static enum meta_result promote(uint32_t number)
{
    return roster_apply(
        &catalogue,
        (struct meta_command){META_PROMOTE, .move = {.partition = id, .placement.owner = number}});
}

static enum meta_result move(enum meta_command_kind kind, uint32_t target)
{
    return roster_apply(
        &catalogue,
        (struct meta_command){
            kind, .move = {.partition = id, .placement = {.target = target, .move_id = 7}}});
}

static int set_up(UNUSED void **state)
{
    roster_init(&catalogue, "----");
    assert_int_equal(roster_create(&catalogue, 1, 1, 3), META_OK);
    expect("LII-");
    return 0;
}

static int tear_down(UNUSED void **state)
{
    catalogue_free(&catalogue);
    return 0;
}

TEST(a_copy_that_commits_have_passed_is_never_elected)
{
    drop(3);
    expect("LIB-");
    elect(3);
    elect(4);
    expect("LIB-");
    elect(2);
    expect("ELB-");
}

TEST(one_that_left_below_the_floor_stays_eligible_until_the_floor_is_back)
{
    drop(3);
    drop(2);
    expect("LEB-");
    roster_change(&catalogue, (struct copy_change){COPY_REPORT, id, .caught_up = bit(3)});
    expect("LBI-");
}

static void outdate(uint32_t number)
{
    roster_change(&catalogue, (struct copy_change){COPY_REPORT, id, .outdated = bit(number)});
}

TEST(one_that_has_missed_acks_leads_only_when_they_are_gone)
{
    roster_change(&catalogue, (struct copy_change){COPY_REPORT, id, .lagging = bit(2) | bit(3)});
    outdate(2);
    outdate(3);
    elect(2);
    expect("LEE-");
    elect(0);
    report_tip(2, 1, 500);
    report_tip(3, 1, 500);
    elect(2);
    expect("IEE-");
    roster_change(&catalogue, (struct copy_change){COPY_TIP, id, .member = 1, .lacking = 1});
    elect(2);
    expect("BLE-");
}

TEST(one_that_has_caught_up_has_the_acks_again)
{
    drop(3);
    drop(2);
    outdate(2);
    roster_change(&catalogue, (struct copy_change){COPY_REPORT, id, .caught_up = bit(2)});
    elect(2);
    expect("ELB-");
}

TEST(only_its_owner_can_tell_that_a_single_copy_has_no_rival)
{
    assert_int_equal(roster_set(&catalogue, 1, TOPIC_REPLICAS, 1), META_OK);
    roster_change(&catalogue, (struct copy_change){COPY_UNRIVALLED, id, .member = 2});
    roster_change(&catalogue, (struct copy_change){COPY_UNRIVALLED, id, (uint32_t)-1, .member = 1});
    expect("L---");
    assert_true(placement()->copies.may_have_rival);
    roster_change(&catalogue, (struct copy_change){COPY_UNRIVALLED, id, .member = 1});
    assert_false(placement()->copies.may_have_rival);
}

TEST(with_a_floor_of_one_nobody_stays_eligible)
{
    drop(3);
    drop(2);
    assert_int_equal(roster_set(&catalogue, 1, TOPIC_MIN_IN_SYNC, 1), META_OK);
    expect("LBB-");
}

TEST(a_change_that_was_made_before_a_restart_is_void)
{
    restart(2);
    restart(2);
    roster_change(&catalogue,
                  (struct copy_change){COPY_REPORT, id, (uint32_t)-1, .caught_up = bit(2)});
    expect("LiI-");
}

TEST(a_suspect_is_neither_yielded_to_nor_elected_by_itself)
{
    restart(2);
    roster_change(&catalogue, (struct copy_change){COPY_YIELD, id, .member = 2});
    elect(2);
    expect("LiI-");
    restart(1);
    elect(1);
    expect("iiI-");
    elect(3);
    expect("iiL-");
}

TEST(among_suspects_the_fullest_of_two_witnesses_wins_and_the_epoch_counts_first)
{
    for (uint32_t number = 1; number <= 3; number++)
        restart(number);
    report_tip(1, 1, 900);
    elect(1);
    expect("iii-");
    report_tip(2, 2, 500);
    elect(1);
    expect("iii-");
    elect(2);
    expect("iLi-");
}

TEST(among_equal_tips_the_latest_revision_wins_and_its_epoch_counts_first)
{
    for (uint32_t number = 1; number <= 3; number++)
        restart(number);
    report_copy(2, (struct tip){2, 500}, (struct revision){2, 7});
    report_copy(1, (struct tip){2, 500}, (struct revision){2, 8});
    report_copy(3, (struct tip){2, 500}, (struct revision){1, 9});
    assert_int_equal(placement()->copies.fullest, 1);

    restart(1);
    report_copy(1, (struct tip){2, 500}, (struct revision){2, 8});
    report_copy(3, (struct tip){2, 501}, (struct revision){2, 7});
    assert_int_equal(placement()->copies.fullest, 3);
}

TEST(among_equal_tips_a_follower_wins_over_the_last_leader)
{
    for (uint32_t number = 1; number <= 3; number++)
        restart(number);
    report_tip(1, 1, 500);
    report_tip(2, 1, 500);
    assert_int_equal(placement()->copies.fullest, 2);

    restart(1);
    report_tip(3, 1, 500);
    report_tip(1, 1, 500);
    assert_int_equal(placement()->copies.fullest, 3);
}

TEST(among_equal_tips_the_last_leader_wins_over_a_copy_that_had_left)
{
    drop(3);
    drop(2);
    restart(2);
    restart(1);
    report_tip(1, 1, 500);
    report_tip(2, 1, 500);
    elect(2);
    expect("ieB-");
    elect(1);
    expect("LeB-");
}

TEST(a_restart_during_the_search_voids_all_tips)
{
    for (uint32_t number = 1; number <= 3; number++)
        restart(number);
    report_tip(1, 1, 900);
    report_tip(2, 1, 500);
    restart(1);
    roster_change(&catalogue, (struct copy_change){COPY_TIP, id, (uint32_t)-1, .member = 3});
    elect(1);
    expect("iii-");
    assert_int_equal(placement()->copies.fullest, 0);
}

TEST(the_last_copy_in_sync_is_not_trusted_over_a_fuller_one)
{
    roster_set(&catalogue, 1, TOPIC_MIN_IN_SYNC, 1);
    drop(2);
    drop(3);
    restart(1);
    report_tip(2, 1, 500);
    elect(2);
    expect("iBB-");
    report_tip(1, 1, 400);
    elect(1);
    expect("iBB-");
    elect(2);
    expect("iLB-");
}

TEST(without_a_candidate_only_a_promotion_helps_and_that_starts_a_lineage)
{
    roster_set(&catalogue, 1, TOPIC_MIN_IN_SYNC, 1);
    drop(2);
    drop(3);
    assert_int_equal(promote(2), META_CONFLICT);
    restart(1);
    roster_change(&catalogue, (struct copy_change){COPY_TIP, id, .member = 1, .lacking = 1});
    report_tip(2, 1, 500);
    report_tip(3, 1, 500);
    elect(2);
    expect("bBB-");
    assert_int_equal(roster_set(&catalogue, 1, TOPIC_REPLICAS, 1), META_CONFLICT);
    assert_int_equal(promote(4), META_CONFLICT);
    assert_int_equal(promote(3), META_OK);
    expect("bBL-");
    assert_int_equal(placement()->lineage, 1);
}

TEST(a_new_disk_takes_over_the_copy_as_one_that_is_behind)
{
    assert_int_equal(
        roster_apply(&catalogue, (struct meta_command){META_PUT_MEMBER, .mask = META_ADMITS,
                                                       .member = {5, 55, .name = SLICE("n1")}}),
        META_OK);
    expect("-II-b");
    elect(2);
    expect("-LI-b");
    assert_int_equal(placement()->lineage, 0);
}

TEST(a_floor_does_not_count_on_copies_that_are_still_filling)
{
    const struct topic_config *topic = &catalogue_entry(&catalogue, 1)->config;
    assert_int_equal(roster_set(&catalogue, 1, TOPIC_REPLICAS, 1), META_OK);
    expect("L---");
    assert_int_equal(roster_set(&catalogue, 1, TOPIC_REPLICAS, 4), META_OK);
    expect("LNNN");
    assert_int_equal(copies_floor(&placement()->copies, topic, ACKS_ALL), 1);
    roster_catch_up(&catalogue, id);
    assert_int_equal(copies_floor(&placement()->copies, topic, ACKS_ALL), 3);
    assert_int_equal(roster_set(&catalogue, 1, TOPIC_MIN_IN_SYNC, 4), META_OK);
    assert_int_equal(copies_floor(&placement()->copies, topic, ACKS_MAJORITY), 3);
    assert_int_equal(copies_floor(&placement()->copies, topic, ACKS_ALL), 4);
}

TEST(a_count_that_cannot_be_met_is_refused_and_a_lower_one_drops_the_worst)
{
    assert_int_equal(roster_set(&catalogue, 1, TOPIC_REPLICAS, 5), META_CONFLICT);
    assert_int_equal(roster_set(&catalogue, 1, TOPIC_MIN_IN_SYNC, 4), META_INVALID);
    drop(2);
    assert_int_equal(roster_set(&catalogue, 1, TOPIC_REPLICAS, 2), META_OK);
    expect("L-I-");
}

TEST(a_move_drops_the_old_copy_only_when_the_new_one_leads)
{
    assert_int_equal(move(META_START_MOVE, 4), META_OK);
    expect("LIIN");
    assert_int_equal(move(META_FINISH_MOVE, 4), META_CONFLICT);
    assert_int_equal(move(META_ABORT_MOVE, 4), META_OK);
    expect("LII-");
    assert_int_equal(move(META_START_MOVE, 4), META_OK);
    roster_change(&catalogue, (struct copy_change){COPY_REPORT, id, .caught_up = bit(4)});
    expect("LIII");
    roster_catch_up(&catalogue, id);
    expect("-IIL");
    assert_int_equal(move(META_START_MOVE, 2), META_OK);
    roster_catch_up(&catalogue, id);
    expect("-LII");
    assert_int_equal(catalogue.moves.count, 0);
}

TEST(a_move_by_hand_ends_with_its_target_leading_whoever_led_meanwhile)
{
    struct placement wanted = {.target = 4, .move_id = 7, .is_pinned = true};
    roster_change(&catalogue, (struct copy_change){COPY_NAME_HEIR, id, .member = 2});
    assert_int_equal(
        roster_apply(&catalogue,
                     (struct meta_command){META_START_MOVE, .move = {id, .placement = wanted}}),
        META_OK);
    roster_change(&catalogue, (struct copy_change){COPY_YIELD, id, .member = 2});
    expect("ILIN");
    roster_catch_up(&catalogue, id);
    expect("-IIL");
    assert_true(placement()->is_pinned);
    assert_int_equal(catalogue.moves.count, 0);
}

/* With one copy behind, the move's new one then counts towards the floor. */
static void move_while_two_are_in_sync(void)
{
    assert_int_equal(move(META_START_MOVE, 4), META_OK);
    drop(2);
    roster_change(&catalogue, (struct copy_change){COPY_REPORT, id, .caught_up = bit(4)});
    drop(3);
    expect("LBBI");
}

TEST(a_move_keeps_the_old_copy_if_only_the_new_one_would_have_all)
{
    move_while_two_are_in_sync();
    roster_change(&catalogue, (struct copy_change){COPY_YIELD, id, .member = 4});
    expect("IB-L");
    assert_int_equal(catalogue.moves.count, 0);
}

TEST(an_abort_keeps_the_new_copy_if_only_the_old_one_would_have_all)
{
    move_while_two_are_in_sync();
    assert_int_equal(move(META_ABORT_MOVE, 4), META_OK);
    expect("LB-I");
}

TEST(a_version_needs_every_member_and_is_never_taken_back)
{
    struct meta_command raise = {META_SET_VERSION, .version = 2};
    for (uint32_t number = 1; number <= 4; number++) {
        assert_int_equal(roster_apply(&catalogue, raise), META_CONFLICT);
        char name[] = {'n', (char)('0' + number), '\0'};
        struct member member = {number, number, slice_of(name), .version_max = 2};
        roster_apply(&catalogue, (struct meta_command){META_PUT_MEMBER, .member = member});
    }
    assert_int_equal(roster_apply(&catalogue, raise), META_OK);
    assert_int_equal(catalogue.version, 2);
    assert_snapshot_rebuilds(&catalogue);
    assert_int_equal(
        roster_apply(&catalogue, (struct meta_command){META_SET_VERSION, .version = 1}),
        META_CONFLICT);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_copy_that_commits_have_passed_is_never_elected),
        CASE(one_that_left_below_the_floor_stays_eligible_until_the_floor_is_back),
        CASE(one_that_has_missed_acks_leads_only_when_they_are_gone),
        CASE(one_that_has_caught_up_has_the_acks_again),
        CASE(only_its_owner_can_tell_that_a_single_copy_has_no_rival),
        CASE(with_a_floor_of_one_nobody_stays_eligible),
        CASE(a_change_that_was_made_before_a_restart_is_void),
        CASE(a_suspect_is_neither_yielded_to_nor_elected_by_itself),
        CASE(among_suspects_the_fullest_of_two_witnesses_wins_and_the_epoch_counts_first),
        CASE(among_equal_tips_the_latest_revision_wins_and_its_epoch_counts_first),
        CASE(among_equal_tips_a_follower_wins_over_the_last_leader),
        CASE(among_equal_tips_the_last_leader_wins_over_a_copy_that_had_left),
        CASE(a_restart_during_the_search_voids_all_tips),
        CASE(the_last_copy_in_sync_is_not_trusted_over_a_fuller_one),
        CASE(without_a_candidate_only_a_promotion_helps_and_that_starts_a_lineage),
        CASE(a_new_disk_takes_over_the_copy_as_one_that_is_behind),
        CASE(a_floor_does_not_count_on_copies_that_are_still_filling),
        CASE(a_count_that_cannot_be_met_is_refused_and_a_lower_one_drops_the_worst),
        CASE(a_move_drops_the_old_copy_only_when_the_new_one_leads),
        CASE(a_move_by_hand_ends_with_its_target_leading_whoever_led_meanwhile),
        CASE(a_move_keeps_the_old_copy_if_only_the_new_one_would_have_all),
        CASE(an_abort_keeps_the_new_copy_if_only_the_old_one_would_have_all),
        CASE(a_version_needs_every_member_and_is_never_taken_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
