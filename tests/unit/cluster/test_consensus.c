#include "base/memory.h"
#include "format/meta_record.h"
#include "format/wire.h"
#include "support/assert_same.h"
#include "support/consensus_rig.h"
#include "support/property.h"
#include "support/samples.h"

#define NO_SNAPSHOTS UINT32_MAX

/* The topics 1, 2, ... are named a, b, ... */
static const struct rig_request *propose(struct consensus_rig *rig, enum meta_command_kind kind,
                                         uint64_t id)
{
    return consensus_rig_propose(
        rig, (struct meta_command){
                 kind, {id, 0, {1}, .name = {(char)('a' + id - 1)}}, .mask = META_ALL_SETTINGS});
}

static size_t topic_count(const struct consensus_rig *rig)
{
    return rig->catalogue.by_id.members.count;
}

static size_t stored_entry_count(const struct consensus_rig *rig)
{
    size_t count = 0;
    struct meta_record record;
    for (struct slice rest = buffer_slice(&rig->disk); meta_record_take(&rest, &record);)
        count += record.kind == META_ENTRY;
    return count;
}

TEST(a_new_node_leads_a_cluster_of_one)
{
    struct consensus_rig *rig = consensus_rig_new(NO_SNAPSHOTS, 0);
    struct consensus_status status = consensus_status(rig->consensus);
    assert_string_equal(status.state, "leader");
    assert_true(status.leader);
    assert_int_equal(status.voters, 1);
    assert_int_equal(status.nonvoters, 0);
    consensus_rig_free(rig);
}

static void ignore(UNUSED struct proposal *proposal, UNUSED enum meta_result result,
                   UNUSED const struct topic_config *topic)
{
}

TEST(nothing_is_applied_once_the_cluster_uses_newer_formats)
{
    struct consensus_rig *rig = consensus_rig_new(NO_SNAPSHOTS, 0);
    uint32_t newer = WIRE_VERSION_MAX + 1;
    propose(rig, META_CREATE_TOPIC, 1);
    consensus_rig_flush(rig);
    assert_false(consensus_is_outgrown(rig->consensus));

    consensus_rig_propose(rig, (struct meta_command){META_SET_VERSION, .version = newer});
    consensus_rig_flush(rig);
    /* Past the rig, which expects an answer. */
    struct proposal later = {.done = ignore};
    consensus_propose(rig->consensus, &(struct meta_command){META_DELETE_TOPIC, .topic.id = 1},
                      &later);
    consensus_rig_flush(rig);
    assert_true(consensus_is_outgrown(rig->consensus));
    assert_int_equal(topic_count(rig), 1);
    consensus_rig_free(rig);
}

TEST(a_command_is_applied_only_when_its_own_write_is_done)
{
    struct consensus_rig *rig = consensus_rig_new(NO_SNAPSHOTS, 0);
    const struct rig_request *first = propose(rig, META_CREATE_TOPIC, 1);
    assert_true(consensus_rig_begin_write(rig));
    const struct rig_request *second = propose(rig, META_CREATE_TOPIC, 2);
    consensus_rig_wait(rig, 60000);
    assert_false(first->answered);
    assert_int_equal(topic_count(rig), 0);

    consensus_rig_end_write(rig);
    assert_true(first->answered);
    assert_false(second->answered);
    assert_int_equal(topic_count(rig), 1);

    consensus_rig_flush(rig);
    assert_int_equal(topic_count(rig), 2);
    consensus_rig_free(rig);
}

TEST(short_of_space_only_deletions_go_through)
{
    struct consensus_rig *rig = consensus_rig_new(NO_SNAPSHOTS, 0);
    propose(rig, META_CREATE_TOPIC, 1);
    consensus_set_short_of_space(rig->consensus, true);
    assert_int_equal(propose(rig, META_CREATE_TOPIC, 2)->result, META_NO_SPACE);
    assert_int_equal(propose(rig, META_UPDATE_TOPIC, 1)->result, META_NO_SPACE);
    propose(rig, META_DELETE_TOPIC, 1);
    consensus_rig_flush(rig);
    assert_int_equal(topic_count(rig), 0);

    consensus_set_short_of_space(rig->consensus, false);
    propose(rig, META_CREATE_TOPIC, 2);
    consensus_rig_flush(rig);
    assert_int_equal(topic_count(rig), 1);
    consensus_rig_free(rig);
}

TEST(abandoning_answers_open_and_later_proposals_once)
{
    struct consensus_rig *rig = consensus_rig_new(NO_SNAPSHOTS, 0);
    const struct rig_request *open = propose(rig, META_CREATE_TOPIC, 1);
    consensus_abandon(rig->consensus);
    assert_int_equal(open->result, META_NO_LEADER);
    assert_int_equal(propose(rig, META_CREATE_TOPIC, 2)->result, META_NO_LEADER);
    consensus_rig_flush(rig);
    assert_null(catalogue_find(&rig->catalogue, SLICE("b")));
    consensus_rig_free(rig);
}

static void create_and_wait(struct consensus_rig *rig, uint64_t first_id, uint64_t last_id)
{
    for (uint64_t id = first_id; id <= last_id; id++)
        propose(rig, META_CREATE_TOPIC, id);
    consensus_rig_flush(rig);
    consensus_rig_wait(rig, RIG_SNAPSHOT_INTERVAL_MS);
    consensus_rig_flush(rig);
}

TEST(at_the_threshold_a_snapshot_replaces_all_but_the_trailing_entries)
{
    for (uint64_t trailing = 0; trailing < 8; trailing++) {
        struct consensus_rig *rig = consensus_rig_new(5, trailing);
        create_and_wait(rig, 1, 4);
        assert_int_equal(rig->replacements, 1);
        create_and_wait(rig, 5, 5);
        assert_int_equal(rig->replacements, 2);
        assert_int_equal(stored_entry_count(rig), MIN(trailing, 5));
        consensus_rig_free(rig);
    }
}

TEST(large_entries_bring_a_snapshot_before_the_threshold)
{
    struct consensus_rig *rig = consensus_rig_new(NO_SNAPSHOTS, NO_SNAPSHOTS);
    struct slice bulk = {memory_zeroed(1, MIB), MIB};
    for (size_t written = 0; written < 3 * SNAPSHOT_AFTER_BYTES; written += bulk.size) {
        consensus_rig_propose(rig, (struct meta_command){META_UPDATE_TOPIC, .rules = bulk});
        consensus_rig_flush(rig);
        consensus_rig_wait(rig, 1);
        assert_in_range(rig->disk.size, 0, SNAPSHOT_AFTER_BYTES + TRAILING_BYTES_MAX + 2 * MIB);
    }
    assert_in_range(rig->replacements, 3, 4);
    consensus_rig_free(rig);
    slice_free(bulk);
}

/* Identity, vote, the snapshot, topics 1 to 4 in it, two trailing entries, and topics 5 to 7. */
static struct consensus_rig *rig_with_twelve_records(void)
{
    struct consensus_rig *rig = consensus_rig_new(4, 2);
    create_and_wait(rig, 1, 4);
    create_and_wait(rig, 5, 7);
    return rig;
}

/* Takes one record out of the disk, and returns the id of the topic that it made, or 0. */
static uint64_t lose_record(struct buffer *disk, size_t number)
{
    struct slice rest = buffer_slice(disk);
    struct meta_record record;
    size_t start = 0;
    for (size_t i = 0; i <= number; i++) {
        start = disk->size - rest.size;
        assert_true(meta_record_take(&rest, &record));
    }
    struct meta_command command = {0};
    if (record.kind == META_STATE || record.kind == META_ENTRY)
        assert_true(meta_command_parse(record.data, &command));
    memmove(disk->data + start, rest.data, rest.size);
    disk->size = start + rest.size;
    return command.topic.id;
}

TEST(a_lost_record_costs_at_most_its_own_topic_and_the_node_goes_on)
{
    for (size_t lost = 0; lost < 12; lost++) {
        struct consensus_rig *rig = rig_with_twelve_records();
        uint64_t lost_id = lose_record(&rig->disk, lost);
        consensus_rig_restart(rig, false, true);
        create_and_wait(rig, 8, 8);
        consensus_rig_restart(rig, false, false);

        for (uint64_t id = 1; id <= 8; id++) {
            assert_true(id == lost_id || sorted_set_find(&rig->catalogue.by_id, &id));
            assert_false(catalogue_was_deleted(&rig->catalogue, id));
        }
        consensus_rig_free(rig);
    }
}

TEST(a_log_that_is_cut_after_any_record_keeps_the_topics_before_the_cut)
{
    const size_t topics_in_first[] = {0, 0, 0, 0, 1, 2, 3, 4, 4, 4, 5, 6, 7};
    for (size_t kept = 0; kept < COUNT_OF(topics_in_first); kept++) {
        struct consensus_rig *rig = rig_with_twelve_records();
        for (size_t count = 12; count > kept; count--)
            lose_record(&rig->disk, kept);
        consensus_rig_restart(rig, false, false);
        assert_int_equal(topic_count(rig), topics_in_first[kept]);

        create_and_wait(rig, 8, 8);
        consensus_rig_restart(rig, false, false);
        assert_int_equal(topic_count(rig), topics_in_first[kept] + 1);
        consensus_rig_free(rig);
    }
}

static void crash(struct consensus_rig *rig, struct prng *prng)
{
    /* Settings may change from one run to the next. */
    rig->options.snapshot_threshold = 1 + prng_below(prng, 12);
    rig->options.trailing_entries = prng_one_in(prng, 3) ? 0 : prng_below(prng, 20);
    bool write_lands = prng_one_in(prng, 2);
    consensus_rig_restart(rig, write_lands, prng_one_in(prng, 6));
}

PROPERTY(the_catalogue_is_just_what_was_stored_through_snapshots_and_crashes)
{
    struct consensus_rig *rig = consensus_rig_new(3, prng_below(prng, 4));
    uint64_t crash_odds = 2 + prng_below(prng, 30);
    for (int step = 0; step < RIG_REQUESTS_MAX; step++) {
        uint64_t choice = prng_below(prng, 5);
        if (prng_one_in(prng, crash_odds))
            crash(rig, prng);
        else if (choice == 0)
            consensus_rig_begin_write(rig);
        else if (choice == 1)
            consensus_rig_end_write(rig);
        else if (choice == 2)
            consensus_rig_wait(rig, prng_below(prng, prng_one_in(prng, 8) ? 5000 : 150));
        else
            consensus_rig_propose(rig, sample_command(prng));

        assert_same_catalogue(&rig->catalogue, &rig->expected);
        for (size_t i = rig->stored_count; i < rig->request_count; i++)
            assert_false(rig->requests[i].answered);
    }
    consensus_rig_flush(rig);
    assert_int_equal(rig->stored_count, rig->request_count);
    consensus_rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_node_leads_a_cluster_of_one),
        cmocka_unit_test(nothing_is_applied_once_the_cluster_uses_newer_formats),
        cmocka_unit_test(a_command_is_applied_only_when_its_own_write_is_done),
        cmocka_unit_test(short_of_space_only_deletions_go_through),
        cmocka_unit_test(abandoning_answers_open_and_later_proposals_once),
        cmocka_unit_test(at_the_threshold_a_snapshot_replaces_all_but_the_trailing_entries),
        cmocka_unit_test(large_entries_bring_a_snapshot_before_the_threshold),
        cmocka_unit_test(a_lost_record_costs_at_most_its_own_topic_and_the_node_goes_on),
        cmocka_unit_test(a_log_that_is_cut_after_any_record_keeps_the_topics_before_the_cut),
        PROPERTY_TEST(the_catalogue_is_just_what_was_stored_through_snapshots_and_crashes, 150),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
