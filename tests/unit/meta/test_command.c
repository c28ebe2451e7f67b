#include "format/file_header.h"
#include "meta/command.h"
#include "support/assert_same.h"
#include "support/damage.h"
#include "support/property.h"
#include "support/samples.h"

#define NO_OWNER "00 00 00 00" /* And not ordered. */
#define NO_LINK_OR_SCHEMA "00 00 00 00 00 00 00 00 00 00 00"

static const struct meta_command create = {
    META_CREATE_TOPIC,
    {0xabc, 300, {3, 4, 5, 6, 7, 8, 3, 2, ACKS_LEADER}, .name = "cam"},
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
               "01 00 00 bc0a000000000000 ac02 0363616d ff07 03 04 05 06 07 08 03 02 02 00" NO_OWNER
                   NO_LINK_OR_SCHEMA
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
               "04 74727565 10 ab000000000000000000000000000000 09");
    assert_true(reads_back(&route));
    buffer_free(&ports);
    buffer_free(&out);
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
        PROPERTY_TEST(it_reads_back_only_when_it_is_whole, 500),
        cmocka_unit_test(a_create_without_the_settings_of_replication_reads_as_one_copy),
        cmocka_unit_test(a_create_needs_a_partition_count_that_the_formats_allow),
        cmocka_unit_test(an_unknown_kind_or_setting_or_version_is_refused),
        cmocka_unit_test(the_longest_name_fits_and_no_longer_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
