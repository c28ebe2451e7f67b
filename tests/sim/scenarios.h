/* scenarios.h: one for each fault that a node must survive. */
#ifndef LEAT_TESTS_SCENARIOS_H
#define LEAT_TESTS_SCENARIOS_H
#include <stdint.h>

/* scenarios_crash.c */
void power_fails_at_each_operation(uint64_t seed);
void crashes_follow_one_another(uint64_t seed);
void power_fails_after_unsynced_bytes_were_served(uint64_t seed);
void a_sync_fails(uint64_t seed);

/* scenarios_damage.c */
void a_record_in_a_segment_is_damaged(uint64_t seed);
void a_record_in_the_journal_is_damaged(uint64_t seed);
void the_newest_batch_is_destroyed(uint64_t seed);
void any_byte_is_damaged(uint64_t seed);
void a_write_lands_in_the_wrong_place(uint64_t seed);
void an_index_or_a_checkpoint_is_lost(uint64_t seed);
void the_metadata_is_lost(uint64_t seed);

/* scenarios_loss.c */
void the_end_of_the_journal_is_lost(uint64_t seed);
void segments_are_away_for_a_while(uint64_t seed);
void retention_searches_a_segment_that_is_away(uint64_t seed);
void only_the_segments_are_left(uint64_t seed);

/* scenarios_shortage.c */
void messages_fill_the_disk(uint64_t seed);
void another_program_fills_the_disk(uint64_t seed);
void file_descriptors_run_out(uint64_t seed);
void a_stop_meets_a_lasting_shortage(uint64_t seed);

/* scenarios_time.c */
void the_wall_clock_jumps(uint64_t seed);
void retention_removes_old_messages(uint64_t seed);

/* scenarios_refusal.c */
void a_second_process_is_refused(uint64_t seed);
void a_newer_format_is_refused(uint64_t seed);
#endif
