#include "model/topic_config.h"
#include "support/property.h"
#include "support/samples.h"

static const struct topic_policy policy = {{3, 7200000, 30000, 1024, 512}, .partitions_max = 108};

static void expect_bad_name(struct slice name, const char *reason)
{
    struct error error;
    assert_false(topic_name_check(name, &error));
    assert_string_equal(error.text, reason);
}

TEST(a_name_holds_only_letters_digits_and_three_marks)
{
    const char *allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-";
    for (int c = 0; c < 256; c++) {
        struct slice name = {(char[]){'a', (char)c}, 2};
        if (c && strchr(allowed, c))
            assert_true(topic_name_check(name, &(struct error){0}));
        else
            expect_bad_name(name, "name may hold only A-Z a-z 0-9 . _ and -; character 2 is not "
                                  "one of them");
    }
}

TEST(a_name_has_1_to_200_characters_and_is_no_path_step)
{
    char letters[201];
    memset(letters, 'x', sizeof letters);
    struct error error;
    assert_true(topic_name_check((struct slice){letters, 1}, &error));
    assert_true(topic_name_check((struct slice){letters, 200}, &error));
    assert_true(topic_name_check(SLICE("..."), &error));
    expect_bad_name((struct slice){letters, 201}, "name is longer than 200 characters");
    expect_bad_name(SLICE(""), "name is required");
    expect_bad_name(SLICE("."), "name must not be \".\" or \"..\"");
    expect_bad_name(SLICE(".."), "name must not be \".\" or \"..\"");
}

static uint64_t resolved(enum topic_setting setting, int64_t asked)
{
    uint64_t value = 99;
    assert_true(topic_setting_resolve(&policy, setting, asked, &value, &(struct error){0}));
    return value;
}

static void expect_bad_setting(enum topic_setting setting, int64_t asked, const char *reason)
{
    struct error error;
    assert_false(topic_setting_resolve(&policy, setting, asked, &(uint64_t){0}, &error));
    assert_string_equal(error.text, reason);
}

TEST(zero_asks_for_the_default_but_keeps_messages_forever)
{
    assert_int_equal(resolved(TOPIC_PARTITIONS, 0), 3);
    assert_int_equal(resolved(TOPIC_VISIBILITY_MS, 0), 30000);
    assert_int_equal(resolved(TOPIC_MAX_IN_FLIGHT, 0), 1024);
    assert_int_equal(resolved(TOPIC_MAX_ACKED_AHEAD, 0), 512);
    assert_int_equal(resolved(TOPIC_RETENTION_MS, 0), 0);
}

TEST(a_setting_within_its_bounds_is_kept)
{
    assert_int_equal(resolved(TOPIC_PARTITIONS, 1), 1);
    assert_int_equal(resolved(TOPIC_PARTITIONS, 108), 108);
    assert_int_equal(resolved(TOPIC_RETENTION_MS, 3600000), 3600000);
    assert_int_equal(resolved(TOPIC_VISIBILITY_MS, 1), 1);
    assert_int_equal(resolved(TOPIC_MAX_IN_FLIGHT, INT64_MAX), INT64_MAX);
}

TEST(a_setting_out_of_bounds_is_refused_by_name)
{
    expect_bad_setting(TOPIC_PARTITIONS, 109, "partitions must be at most 108");
    expect_bad_setting(TOPIC_RETENTION_MS, 3599999, "retention_ms must be at least 3600000, or 0");
    expect_bad_setting(TOPIC_VISIBILITY_MS, -1, "visibility_timeout_ms must not be negative");
    expect_bad_setting(TOPIC_MAX_IN_FLIGHT, -1, "max_in_flight_per_partition must not be negative");
    expect_bad_setting(TOPIC_MAX_ACKED_AHEAD, INT64_MIN,
                       "max_acked_ahead_per_partition must not be negative");
}

TEST(an_id_is_exactly_sixteen_lower_case_hex_digits)
{
    struct topic_id_text text = topic_id_format(0x0123456789abcdef);
    assert_string_equal(text.digits, "0123456789abcdef");

    uint64_t id;
    assert_false(topic_id_parse(SLICE(""), &id));
    assert_false(topic_id_parse(SLICE("0123456789abcde"), &id));
    assert_false(topic_id_parse(SLICE("0123456789abcdef0"), &id));
    assert_false(topic_id_parse(SLICE("0123456789ABCDEF"), &id));
    assert_false(topic_id_parse(SLICE("0123456789abcdeg"), &id));
    assert_false(topic_id_parse(SLICE("0123456789abcde\0"), &id));
}

PROPERTY(an_id_reads_back)
{
    uint64_t id = sample_number(prng);
    struct topic_id_text text = topic_id_format(id);
    uint64_t parsed;
    assert_true(topic_id_parse(slice_of(text.digits), &parsed));
    assert_int_equal(parsed, id);
}

TEST(a_key_picks_its_partition_by_fnv_1a)
{
    assert_int_equal(topic_partition_of_key(SLICE("cam-9"), UINT32_MAX), 1806771998);
    assert_int_equal(topic_partition_of_key(SLICE("cam-9"), 108), 1806771998 % 108);
    assert_int_equal(topic_partition_of_key(SLICE(""), UINT32_MAX), 2166136261);
    /* Bytes count as unsigned, whatever `char` is. */
    assert_int_equal(topic_partition_of_key(SLICE("\xff"), UINT32_MAX), 0x7a0b824e);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_holds_only_letters_digits_and_three_marks),
        cmocka_unit_test(a_name_has_1_to_200_characters_and_is_no_path_step),
        cmocka_unit_test(zero_asks_for_the_default_but_keeps_messages_forever),
        cmocka_unit_test(a_setting_within_its_bounds_is_kept),
        cmocka_unit_test(a_setting_out_of_bounds_is_refused_by_name),
        cmocka_unit_test(an_id_is_exactly_sixteen_lower_case_hex_digits),
        PROPERTY_TEST(an_id_reads_back, 500),
        cmocka_unit_test(a_key_picks_its_partition_by_fnv_1a),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
