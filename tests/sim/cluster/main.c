/* main.c: cluster_simulation [PATTERN] runs the scenarios whose names match. */
#include "sim/cluster/kept.h"
#include "sim/cluster/scenarios.h"
#include "sim/cluster/watch.h"

static const struct scenario scenarios[] = {
    SCENARIO(power_fails_on_all_nodes),
    SCENARIO(nodes_crash_in_turn),
    SCENARIO(a_node_is_paused),
    SCENARIO(a_topic_is_made_again_while_a_node_is_away),
    SCENARIO(members_join_and_leave),
    SCENARIO(a_node_fails_as_a_sole_voter_gets_company),
    SCENARIO(a_node_that_is_stopping_is_elected),
    SCENARIO(a_leader_stops_while_a_voter_lags),
    SCENARIO(a_drain_is_called_off_and_begun_again),
    SCENARIO(the_leader_dies_as_a_voter_is_removed),
    SCENARIO(the_network_is_partitioned),
    SCENARIO(answers_are_lost),
    SCENARIO(copies_go_and_come_back_while_a_node_hears_no_metadata),
    SCENARIO(keys_are_erased_while_a_link_waits),
    SCENARIO(the_voter_with_the_longest_log_is_terms_behind),
    SCENARIO(an_end_of_a_move_dies),
    SCENARIO(an_end_of_a_move_is_cut_off),
    SCENARIO(a_source_stays_away_from_a_whole_copy),
    SCENARIO(a_source_stays_away_from_a_partial_copy),
    SCENARIO(the_ends_of_a_move_lose_each_other),
    SCENARIO(a_member_returns_with_an_empty_disk),
    SCENARIO(requests_to_join_outlive_their_sender),
    SCENARIO(a_member_returns_with_damaged_metadata),
    SCENARIO(segments_of_an_ingress_log_are_missing),
    SCENARIO(a_disk_is_full),
    SCENARIO(a_leader_is_destroyed),
    SCENARIO(a_leaders_disk_hangs),
    SCENARIO(a_lone_leaders_disk_hangs),
    SCENARIO(a_follower_dies_while_its_leaders_disk_hangs),
    SCENARIO(a_leader_is_deposed_unawares),
    SCENARIO(a_leader_loses_only_its_followers),
    SCENARIO(two_leaders_die_with_divergent_tails),
    SCENARIO(power_fails_and_the_leader_returns_last),
    SCENARIO(nodes_restart_in_turn),
    SCENARIO(the_last_copy_in_sync_loses_its_tail),
    SCENARIO(the_last_copy_in_sync_loses_its_disk),
    SCENARIO(only_a_copy_that_is_behind_is_in_reach),
    SCENARIO(only_a_copy_that_lacks_acks_is_in_reach),
    SCENARIO(no_copy_is_left_that_can_lead),
    SCENARIO(a_follower_returns),
    SCENARIO(too_few_copies_are_in_sync),
    SCENARIO(an_end_of_a_replicated_move_dies),
    SCENARIO(a_move_by_hand_outlives_its_leader),
    SCENARIO(replicas_are_raised_and_lowered),
    SCENARIO(an_empty_partition_is_single_for_a_while),
    SCENARIO(replicas_fall_to_one_during_a_failover),
    SCENARIO(a_leader_meets_a_damaged_record),
    SCENARIO(a_repair_needs_a_copy_that_is_starting),
    SCENARIO(a_copy_is_replaced_while_its_leader_has_rot),
    SCENARIO(a_node_returns_with_damaged_files),
    SCENARIO(a_node_crashes_at_each_step_of_a_rewrite),
    SCENARIO(a_sync_fails_at_each_step_of_a_recovery),
    SCENARIO(copies_fail_over_during_rewrites),
    SCENARIO(messages_grow_old_before_they_are_committed),
    SCENARIO(a_follower_with_larger_segments_restarts),
    SCENARIO(partitions_move_during_rewrites),
    SCENARIO(a_followers_rot_is_found_by_the_scrub),
    SCENARIO(the_source_of_a_rewrite_rots),
    SCENARIO(only_a_deleted_topics_objects_are_cleared),
    SCENARIO(a_lease_is_given_back_after_its_partition_has_moved),
    SCENARIO(a_leader_leaves_acks_out_of_its_journal),
    SCENARIO(a_leader_journals_revisions_again_after_a_gap),
    SCENARIO(a_queue_is_restarted),
    SCENARIO(a_queue_starts_with_its_clocks_behind),
    SCENARIO(a_queues_copy_starts_with_rot),
    SCENARIO(a_queues_copy_forgets_its_acks),
    SCENARIO(a_queue_is_moved),
    SCENARIO(a_queue_fails_over),
    SCENARIO(a_node_misses_the_end_of_a_login),
    SCENARIO(a_backup_asks_a_node_that_is_cut_off),
    SCENARIO(topics_grow_while_links_are_held_up),
    SCENARIO(a_backup_meets_a_leader_that_cannot_commit),
    SCENARIO(the_rare_features_are_mixed),
    SCENARIO(everything_is_mixed),
};

int main(int argument_count, char **arguments)
{
    watch_begin();
    if (argument_count > 1)
        cmocka_set_test_filter(arguments[1]);
    else if (!seeds_are_traced() && !kept_seeds_pass())
        return 1;
    bool is_mixed = argument_count > 1 && strcmp(arguments[1], "everything_is_mixed") == 0;
    bool has_passed = seeds_run("cluster_simulation", scenarios, COUNT_OF(scenarios)) == 0;
    if (seeds_are_traced() || (argument_count > 1 && !is_mixed) ||
        watch_report(is_mixed ? seeds_count() : 0))
        return !has_passed;
    print_error("a path was never reached, so these seeds prove too little\n");
    return 1;
}
