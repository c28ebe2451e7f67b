/* scenarios.h: each is a fault of a cluster, played once for a seed. */
#ifndef LEAT_TESTS_CLUSTER_SCENARIOS_H
#define LEAT_TESTS_CLUSTER_SCENARIOS_H
#include <stdint.h>

/* scenarios_nodes.c */
void power_fails_on_all_nodes(uint64_t seed);
void nodes_crash_in_turn(uint64_t seed);
void a_node_is_paused(uint64_t seed);
void a_topic_is_made_again_while_a_node_is_away(uint64_t seed);
void members_join_and_leave(uint64_t seed);
void a_node_fails_as_a_sole_voter_gets_company(uint64_t seed);
void a_node_that_is_stopping_is_elected(uint64_t seed);
void a_leader_stops_while_a_voter_lags(uint64_t seed);
void a_drain_is_called_off_and_begun_again(uint64_t seed);
void the_leader_dies_as_a_voter_is_removed(uint64_t seed);

/* scenarios_network.c */
void the_network_is_partitioned(uint64_t seed);
void answers_are_lost(uint64_t seed);
void copies_go_and_come_back_while_a_node_hears_no_metadata(uint64_t seed);
void keys_are_erased_while_a_link_waits(uint64_t seed);
void the_voter_with_the_longest_log_is_terms_behind(uint64_t seed);

/* scenarios_moves.c */
void an_end_of_a_move_dies(uint64_t seed);
void an_end_of_a_move_is_cut_off(uint64_t seed);
void a_source_stays_away_from_a_whole_copy(uint64_t seed);
void a_source_stays_away_from_a_partial_copy(uint64_t seed);
void the_ends_of_a_move_lose_each_other(uint64_t seed);

/* scenarios_leaders.c */
void a_leader_is_destroyed(uint64_t seed);
void a_leaders_disk_hangs(uint64_t seed);
void a_lone_leaders_disk_hangs(uint64_t seed);
void a_follower_dies_while_its_leaders_disk_hangs(uint64_t seed);
void a_leader_is_deposed_unawares(uint64_t seed);
void a_leader_loses_only_its_followers(uint64_t seed);
void two_leaders_die_with_divergent_tails(uint64_t seed);
void power_fails_and_the_leader_returns_last(uint64_t seed);
void nodes_restart_in_turn(uint64_t seed);

/* scenarios_copies.c */
void the_last_copy_in_sync_loses_its_tail(uint64_t seed);
void the_last_copy_in_sync_loses_its_disk(uint64_t seed);
void only_a_copy_that_is_behind_is_in_reach(uint64_t seed);
void only_a_copy_that_lacks_acks_is_in_reach(uint64_t seed);
void no_copy_is_left_that_can_lead(uint64_t seed);
void a_follower_returns(uint64_t seed);
void too_few_copies_are_in_sync(uint64_t seed);
void an_end_of_a_replicated_move_dies(uint64_t seed);
void a_move_by_hand_outlives_its_leader(uint64_t seed);
void replicas_are_raised_and_lowered(uint64_t seed);
void an_empty_partition_is_single_for_a_while(uint64_t seed);
void replicas_fall_to_one_during_a_failover(uint64_t seed);

/* scenarios_repair.c */
void a_leader_meets_a_damaged_record(uint64_t seed);
void a_repair_needs_a_copy_that_is_starting(uint64_t seed);
void a_copy_is_replaced_while_its_leader_has_rot(uint64_t seed);
void a_node_returns_with_damaged_files(uint64_t seed);

/* scenarios_rewrites.c */
void a_node_crashes_at_each_step_of_a_rewrite(uint64_t seed);
void a_sync_fails_at_each_step_of_a_recovery(uint64_t seed);
void copies_fail_over_during_rewrites(uint64_t seed);
void messages_grow_old_before_they_are_committed(uint64_t seed);
void a_follower_with_larger_segments_restarts(uint64_t seed);
void partitions_move_during_rewrites(uint64_t seed);
void a_followers_rot_is_found_by_the_scrub(uint64_t seed);
void the_source_of_a_rewrite_rots(uint64_t seed);
void only_a_deleted_topics_objects_are_cleared(uint64_t seed);

/* scenarios_leases.c */
void a_lease_is_given_back_after_its_partition_has_moved(uint64_t seed);
void a_leader_leaves_acks_out_of_its_journal(uint64_t seed);
void a_leader_journals_revisions_again_after_a_gap(uint64_t seed);

/* scenarios_queues.c */
void a_queue_is_restarted(uint64_t seed);
void a_queue_starts_with_its_clocks_behind(uint64_t seed);
void a_queues_copy_starts_with_rot(uint64_t seed);
void a_queues_copy_forgets_its_acks(uint64_t seed);
void a_queue_is_moved(uint64_t seed);
void a_queue_fails_over(uint64_t seed);

/* api/scenarios_logins.c */
void a_node_misses_the_end_of_a_login(uint64_t seed);
void a_backup_asks_a_node_that_is_cut_off(uint64_t seed);

/* api/scenarios_backups.c */
void topics_grow_while_links_are_held_up(uint64_t seed);
void a_backup_meets_a_leader_that_cannot_commit(uint64_t seed);

/* scenarios_mixed.c */
void everything_is_mixed(uint64_t seed);
void the_rare_features_are_mixed(uint64_t seed);
/* Without pins, meddling, trims by age and all that speaks HTTP, for the kept seeds that ran that
 * way. */
void the_core_is_mixed(uint64_t seed);

/* scenarios_disks.c */
void a_member_returns_with_an_empty_disk(uint64_t seed);
void requests_to_join_outlive_their_sender(uint64_t seed);
void a_member_returns_with_damaged_metadata(uint64_t seed);
void segments_of_an_ingress_log_are_missing(uint64_t seed);
void a_disk_is_full(uint64_t seed);
#endif
