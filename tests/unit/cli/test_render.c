/* Tables, sizes and rates. */
#include "base/duration.h"
#include "cli/commands/produce/pace.h"
#include "cli/render/render.h"
#include "cli/render/render_topics.h"
#include "cli/terminal/table.h"
#include "support/unit.h"

static void assert_holds(struct buffer *out, const char *expected)
{
    assert_string_equal(buffer_text(out), expected);
    buffer_free(out);
    *out = (struct buffer){0};
}

TEST(sizes)
{
    static const struct {
        uint64_t bytes;
        const char *text;
    } cases[] = {{0, "0B"},
                 {1023, "1023B"},
                 {12800, "12.5KiB"},
                 {MIB - 1, "1.0MiB"},
                 {UINT64_MAX, "16.0EiB"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer out = {0};
        render_size(&out, cases[i].bytes);
        assert_holds(&out, cases[i].text);
    }
}

TEST(a_column_is_as_wide_as_its_characters)
{
    static const struct table_column columns[] = {{"K", false}, {"N", true}};
    struct buffer out = {0};
    table_put(&out, columns, COUNT_OF(columns), SLICE("Zoë\t1\tBo\t2\t"));
    assert_holds(&out, "K    N\nZoë  1\nBo   2\n");
}

TEST(topic_table)
{
    struct slice topics =
        SLICE("{\"topics\":[{\"name\":\"a\",\"partitions\":6,\"retention_ms\":43200000,"
              "\"role\":\"parent\"},{\"name\":\"b\x7f\",\"partitions\":3,"
              "\"retention_ms\":0,\"parent\":\"a\",\"fanout_delay_ms\":90000}]}");
    struct buffer out = {0};
    render_topics(&out, topics);
    assert_holds(&out,
                 "NAME                             PARTITIONS    RETENTION  ROLE\n"
                 "a                                         6      12h0m0s  parent\n"
                 "b\\u007f                                   3      forever  child of a (delay "
                 "1m30s)\n");
}

TEST(a_report_leaves_out_unavailable_partitions)
{
    struct slice topic = SLICE("{\"name\":\"a\",\"partition_stats\":["
                               "{\"high_watermark\":5,\"size_bytes\":1024,\"owner_node\":\"n1\"},"
                               "{\"high_watermark\":2,\"size_bytes\":512,\"owner_node\":\"n1\"},"
                               "{\"status\":\"owner_unavailable\",\"owner_node\":\"n2\"}]}");
    struct buffer out = {0};
    struct render_totals totals = {0};
    render_report_row(&out, 5, topic, &totals);
    render_report_end(&out, 5, &totals);
    assert_holds(&out,
                 "TOPIC  PARTS     MESSAGES       SIZE  OWNERS  ROLE\n"
                 "a          3            7     1.5KiB       1  - [1 of 3 partitions unavailable]\n"
                 "total      3            7     1.5KiB\n"
                 "1 topic(s) have unavailable partitions, which are not counted\n");
}

TEST(percentiles_are_by_nearest_rank)
{
    uint32_t latencies_us[200];
    for (size_t i = 0; i < COUNT_OF(latencies_us); i++)
        latencies_us[i] = (uint32_t)(200 - i) * 1000;
    struct buffer out = {0};
    pace_put_percentiles(&out, latencies_us, COUNT_OF(latencies_us));
    assert_holds(&out, "p50 100ms, p95 190ms, p99 198ms");
    pace_put_percentiles(&out, latencies_us, 1);
    assert_holds(&out, "p50 1ms, p95 1ms, p99 1ms");
    pace_put(&out, 300, 1500 * NS_PER_MS);
    assert_holds(&out, "in 1.5s (200 msg/s)");
}

TEST(a_rate_makes_up_for_a_delay_but_not_for_a_stall)
{
    assert_int_equal(pace_next(0, 50 * NS_PER_MS, 100), 10 * NS_PER_MS);
    assert_int_equal(pace_next(0, 5000 * NS_PER_MS, 100), 4900 * NS_PER_MS);
    assert_int_equal(pace_next(0, 7, 0), 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes),
        cmocka_unit_test(a_column_is_as_wide_as_its_characters),
        cmocka_unit_test(topic_table),
        cmocka_unit_test(a_report_leaves_out_unavailable_partitions),
        cmocka_unit_test(percentiles_are_by_nearest_rank),
        cmocka_unit_test(a_rate_makes_up_for_a_delay_but_not_for_a_stall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
