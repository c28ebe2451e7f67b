#include "sim/cluster/kept.h"

#include "sim/cluster/scenarios.h"
#include "sim/cluster/world.h"

static const struct kept {
    void (*scenario)(uint64_t seed);
    uint64_t seed;
    const char *name;
} kept[] = {
    {a_disk_is_full, 23, "lose_no_more_acks_with_each_yield"},
    {nodes_restart_in_turn, 1088, "send_a_lost_snapshot_again"},
    {a_node_is_paused, 1013, "name_an_heir_that_is_not_the_emptiest"},
    {a_member_returns_with_damaged_metadata, 7079,
     "keep_the_clusters_id_when_the_first_member_is_damaged"},
    {the_source_of_a_rewrite_rots, 39, "repair_rot_that_the_cache_hides_before_an_upload"},
    {the_core_is_mixed, 9435, "cut_no_object_at_a_fork"},
    {the_core_is_mixed, 10139, "sweep_again_for_what_a_deposed_leader_uploads_late"},
    {the_core_is_mixed, 12283, "copy_anew_a_disk_that_went_back_before_a_tombstone"},
    {the_core_is_mixed, 13541, "rest_after_a_pack_that_is_of_no_use"},
    {the_core_is_mixed, 21399, "drain_a_queue_that_is_made_only_after_the_faults"},
    {the_core_is_mixed, 24122, "excuse_a_lost_disk_under_a_family_that_is_being_deleted"},
    {the_core_is_mixed, 24512, "expect_no_failed_sync_of_a_disk_that_was_replaced"},
    {the_core_is_mixed, 24539, "promote_an_empty_queue_whose_copy_was_on_a_joining_node"},
    {the_core_is_mixed, 37315, "read_damaged_ids_once_while_their_repair_waits"},
    {the_core_is_mixed, 41993, "excuse_acks_that_only_the_lost_follower_had_synced"},
    {the_core_is_mixed, 42860, "excuse_acks_that_a_hung_disk_lacks_when_the_other_is_wiped"},
    {the_core_is_mixed, 44540, "adopt_no_child_that_an_earlier_life_made_late"},
    {the_core_is_mixed, 46226, "start_on_a_full_disk_after_deletes_and_a_power_cut"},
    {the_core_is_mixed, 47761, "answer_a_leader_whose_number_salvaged_metadata_gives_to_another"},
    {the_core_is_mixed, 55732, "take_no_new_disk_for_the_old_one_after_a_late_hello"},
    {the_core_is_mixed, 59843, "demote_nobody_for_a_removed_member_that_still_votes"},
    {the_core_is_mixed, 60239, "wipe_no_sole_voter_before_it_has_shared_its_vote"},
    {the_core_is_mixed, 60391, "read_damage_once_for_a_follower_while_its_repair_waits"},
    {the_core_is_mixed, 61406, "keep_a_follower_that_ends_where_the_leaders_log_starts"},
    {the_core_is_mixed, 64270, "send_the_epochs_that_a_compacted_batch_spans_with_it"},
    {the_core_is_mixed, 68554, "answer_a_removed_member_that_leads_raft"},
    {the_core_is_mixed, 91694, "prefer_a_kept_mark_to_an_older_one_that_a_replay_left"},
    {the_core_is_mixed, 95328, "end_a_move_only_at_the_start_of_its_source"},
    {the_core_is_mixed, 95567, "damage_no_metadata_that_would_pass_for_torn"},
    {everything_is_mixed, 3217, "check_a_segment_that_the_journal_has_dropped"},
    {everything_is_mixed, 4758, "check_a_pack_that_the_journal_has_dropped"},
    {everything_is_mixed, 34659, "report_damage_at_the_start_of_a_moved_log_after_a_restart"},
    {everything_is_mixed, 44963, "give_no_new_member_the_metadata_of_a_removed_one"},
    {everything_is_mixed, 88072, "undo_no_later_lease_with_an_undo_that_is_sent_again"},
};

static void run(void **state)
{
    const struct kept *row = *state;
    row->scenario(row->seed);
}

bool kept_seeds_pass(void)
{
    struct CMUnitTest tests[COUNT_OF(kept)];
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        tests[i] = (struct CMUnitTest){kept[i].name, run, .initial_state = (void *)&kept[i]};
    return cmocka_run_group_tests(tests, NULL, NULL) == 0;
}
