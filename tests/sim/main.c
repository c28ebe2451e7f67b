/* main.c: simulation [PATTERN] runs the scenarios whose names match. */
#include "sim/scenarios.h"
#include "sim/seeds.h"

int main(int argument_count, char **arguments)
{
    const struct scenario scenarios[] = {
        SCENARIO(power_fails_at_each_operation),
        SCENARIO(crashes_follow_one_another),
        SCENARIO(power_fails_after_unsynced_bytes_were_served),
        SCENARIO(a_sync_fails),
        SCENARIO(a_record_in_a_segment_is_damaged),
        SCENARIO(a_record_in_the_journal_is_damaged),
        SCENARIO(the_newest_batch_is_destroyed),
        SCENARIO(any_byte_is_damaged),
        SCENARIO(a_write_lands_in_the_wrong_place),
        SCENARIO(an_index_or_a_checkpoint_is_lost),
        SCENARIO(the_end_of_the_journal_is_lost),
        SCENARIO(segments_are_away_for_a_while),
        SCENARIO(retention_searches_a_segment_that_is_away),
        SCENARIO(only_the_segments_are_left),
        SCENARIO(the_metadata_is_lost),
        SCENARIO(messages_fill_the_disk),
        SCENARIO(another_program_fills_the_disk),
        SCENARIO(file_descriptors_run_out),
        SCENARIO(a_stop_meets_a_lasting_shortage),
        SCENARIO(the_wall_clock_jumps),
        SCENARIO(retention_removes_old_messages),
        SCENARIO(a_second_process_is_refused),
        SCENARIO(a_newer_format_is_refused),
    };
    if (argument_count > 1)
        cmocka_set_test_filter(arguments[1]);
    return seeds_run("simulation", scenarios, COUNT_OF(scenarios)) != 0;
}
