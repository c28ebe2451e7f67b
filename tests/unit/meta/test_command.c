#include "format/file_header.h"
#include "meta/command.h"
#include "support/assert_same.h"
#include "support/damage.h"
#include "support/property.h"
#include "support/samples.h"

#define NO_OWNER "00 00 00 00 00" /* And neither ordered nor encrypted. */
#define NO_LINK_OR_SCHEMA "00 00 00 00 00 00 00 00 00 00 00 00" /* And no remote. */

static const struct meta_command create = {
    META_CREATE_TOPIC,
    {0xabc,
     300,
     {3, 4, 5, 6, 7, 8, 3, 2, ACKS_LEADER, 0, 9, WHEN_FULL_REFUSE, CLEANUP_ACKED, 10,
      OFFLOAD_ON + 9, SWITCH_ON},
     .name = "cam"},
    .mask = META_ALL_SETTINGS};

static bool reads_back(const struct meta_command *command)
{
    struct buffer out = {0};
    meta_command_put(&out, command);
    struct meta_command parsed;
    for (struct damage cut = {.intact = buffer_slice(&out)}; damage_next_cut(&cut);)
        assert_false(meta_command_parse(cut.bytes, &parsed));

    bool is_valid = meta_command_parse(buffer_slice(&out), &parsed);
    if (is_valid) {
        assert_int_equal(parsed.kind, command->kind);
        assert_int_equal(parsed.mask, command->mask);
        assert_same_topic(&parsed.topic, &command->topic);
        assert_true(slice_equal(parsed.link.ports, command->link.ports));
        assert_true(slice_equal(parsed.rules, command->rules));
    }
    buffer_free(&out);
    return is_valid;
}

TEST(its_bytes_do_not_change)
{
    struct buffer out = {0};
    meta_command_put(&out, &create);
    meta_command_put(&out, &(struct meta_command){META_UPDATE_TOPIC, create.topic,
                                                  .mask = 1U << TOPIC_VISIBILITY_MS});
    meta_command_put(&out, &(struct meta_command){META_DELETE_TOPIC, .topic.id = 0xabc});
    assert_hex(buffer_slice(&out),
               "01 00 00 bc0a000000000000 ac02 0363616d ffff03 03 04 05 06 07 08 03 02 02 00"
               "09 02 02 0a 0b 02" NO_OWNER NO_LINK_OR_SCHEMA
               "01 01 00 bc0a000000000000 ac02 0363616d 04 05" NO_OWNER NO_LINK_OR_SCHEMA
               "01 02 00 bc0a000000000000 00 00 00" NO_OWNER NO_LINK_OR_SCHEMA);

    struct buffer ports = {0};
    link_command_put_port(&ports, (struct link_port){1, 2, 300});
    struct meta_command route = {
        .kind = META_PUT_ROUTE,
        .topic.subjects = SLICE("a.*"),
        .mask = META_SUBJECTS,
        .link = {7, 8, SLICE("r"), buffer_slice(&ports), SLICE("\x05"), SLICE("\x06"), true, false,
                 3},
        .rules = SLICE("{}"),
        .schema = {SLICE("true"), {{0xab}}, 9},
    };
    out.size = 0;
    meta_command_put(&out, &route);
    assert_hex(buffer_slice(&out),
               "01 05 00 0000000000000000 00 00 8080808004 03612e2a" NO_OWNER "07 08 0172"
               "12 0100000000000000 0200000000000000 ac02"
               "0105 0106 01 00 03 027b7d"
               "04 74727565 10 ab000000000000000000000000000000 09 00");
    assert_true(reads_back(&route));
    buffer_free(&ports);
    buffer_free(&out);
}

/* They must also parse, only when whole, to a command that gives them again. */
static void expect_bytes(struct meta_command command, const char *hex)
{
    struct buffer out = {0};
    struct buffer again = {0};
    meta_command_put(&out, &command);
    assert_hex(buffer_slice(&out), hex);
    for (struct damage cut = {.intact = buffer_slice(&out)}; damage_next_cut(&cut);)
        assert_false(meta_command_parse(cut.bytes, &command));
    assert_true(meta_command_parse(buffer_slice(&out), &command));
    meta_command_put(&again, &command);
    assert_hex(buffer_slice(&again), hex);
    buffer_free(&out);
    buffer_free(&again);
}

TEST(the_bytes_about_keys_remotes_and_restores_do_not_change)
{
    expect_bytes((struct meta_command){META_ADD_KEYS, .keys = {1, SLICE("k"), 2, 3, 0, 0}},
                 "01 1e 00 0100000000000000 016b 02 03 0000000000000000 0000000000000000");
    expect_bytes((struct meta_command){META_ERASE_KEYS, .keys = {1, .ring = 2, .name = 3}},
                 "01 1f 00 0100000000000000 00 00 00 0200000000000000 0300000000000000");
    expect_bytes((struct meta_command){META_PUT_REMOTE, .mask = META_NEW,
                                       .remote = {1,
                                                  2,
                                                  SLICE("a"),
                                                  SLICE("b"),
                                                  SLICE("c"),
                                                  SLICE("d"),
                                                  {3, 4, 5, 6, 7, 1},
                                                  8,
                                                  SLICE("e"),
                                                  SLICE("f"),
                                                  SLICE("g"),
                                                  9,
                                                  10,
                                                  11,
                                                  12,
                                                  SLICE("h")}},
                 "01 20 00 01 0161 0162 0163 0164 0165 0166 0167 0168 01 02 08 09 0a 0b 0c"
                 "03 04 05 06 07 01");
    expect_bytes((struct meta_command){META_PUT_STUB,
                                       {.id = 0xabc},
                                       .stub = {SLICE("a"), SLICE("b"), SLICE("c"), 3,
                                                FROM_EARLIEST, SLICE("d"), true, SLICE("e"),
                                                SLICE("f"), 4, SLICE("\x05\x06")}},
                 "01 22 00 bc0a000000000000 0161 0162 0163 0164 0165 0166 020506 03 02 01 04");
    expect_bytes((struct meta_command){META_RESTORE, .restore = {RESTORE_STEP, 2, 3, SLICE("c")}},
                 "01 23 00 01 0200000000000000 03 0163");
}

TEST(only_a_remote_child_has_no_partitions)
{
    struct meta_command command = create;
    command.stub.remote = SLICE("far");
    assert_false(reads_back(&command));
    command.topic.settings[TOPIC_PARTITIONS] = 0;
    assert_true(reads_back(&command));
}

PROPERTY(it_reads_back_only_when_it_is_whole)
{
    struct meta_command command = sample_command(prng);
    assert_true(reads_back(&command));
}

TEST(a_create_without_the_settings_of_replication_reads_as_one_copy)
{
    struct meta_command command = create;
    command.mask = (1U << TOPIC_REPLICAS) - 1;
    struct buffer out = {0};
    meta_command_put(&out, &command);
    assert_true(meta_command_parse(buffer_slice(&out), &command));
    assert_int_equal(topic_setting_in_force(&command.topic, TOPIC_REPLICAS), 1);
    assert_int_equal(topic_setting_in_force(&command.topic, TOPIC_MIN_IN_SYNC), 1);
    assert_int_equal(topic_setting_in_force(&command.topic, TOPIC_ACKS), ACKS_ALL);
    buffer_free(&out);
}

TEST(a_create_needs_a_partition_count_that_the_formats_allow)
{
    struct meta_command command = create;
    for (uint64_t count = 0; count <= TOPIC_PARTITIONS_MAX + 1; count++) {
        command.topic.settings[TOPIC_PARTITIONS] = count;
        assert_int_equal(reads_back(&command), count >= 1 && count <= TOPIC_PARTITIONS_MAX);
    }
}

TEST(an_unknown_kind_or_setting_or_version_is_refused)
{
    assert_false(reads_back(&(struct meta_command){.kind = META_COMMAND_KIND_COUNT}));
    assert_false(
        reads_back(&(struct meta_command){META_UPDATE_TOPIC, .mask = 1U << TOPIC_SETTING_COUNT}));

    struct buffer out = {0};
    meta_command_put(&out, &create);
    out.data[0] = FORMAT_VERSION + 1;
    assert_false(meta_command_parse(buffer_slice(&out), &(struct meta_command){0}));
    buffer_free(&out);
}

TEST(the_longest_name_fits_and_no_longer_one)
{
    struct meta_command command = {.kind = META_DELETE_TOPIC};
    memset(command.topic.name, 'n', TOPIC_NAME_MAX);
    assert_true(reads_back(&command));

    const size_t at_name_size = 12;
    struct buffer out = {0};
    meta_command_put(&out, &command);
    /* The name takes in the mask, and a new mask follows. */
    out.data[at_name_size]++;
    buffer_put_char(&out, 0);
    assert_false(meta_command_parse(buffer_slice(&out), &command));
    buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_bytes_do_not_change),
        cmocka_unit_test(the_bytes_about_keys_remotes_and_restores_do_not_change),
        cmocka_unit_test(only_a_remote_child_has_no_partitions),
        PROPERTY_TEST(it_reads_back_only_when_it_is_whole, 500),
        cmocka_unit_test(a_create_without_the_settings_of_replication_reads_as_one_copy),
        cmocka_unit_test(a_create_needs_a_partition_count_that_the_formats_allow),
        cmocka_unit_test(an_unknown_kind_or_setting_or_version_is_refused),
        cmocka_unit_test(the_longest_name_fits_and_no_longer_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
