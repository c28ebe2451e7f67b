#include "format/change.h"
#include "support/assert_same.h"
#include "support/damage.h"
#include "support/property.h"
#include "support/samples.h"

static void expect_bytes(struct change change, const char *hex)
{
    struct buffer out = {0};
    change.partition = (struct partition_id){0xabc, 2};
    change_put(&out, &change);
    assert_hex(buffer_slice(&out), hex);
    buffer_free(&out);
}

TEST(its_bytes_do_not_change)
{
    expect_bytes((struct change){CHANGE_APPEND, .append = {300, 16, SLICE("left out")}},
                 "00 bc0a000000000000 02 ac02 10");
    expect_bytes((struct change){CHANGE_DELIVERED, .range = {1, 2, 3, 4}},
                 "01 bc0a000000000000 02 01 02 03 04");
    expect_bytes((struct change){CHANGE_SETTLED, .range = {1, 2, 3, 0}},
                 "02 bc0a000000000000 02 01 02 03 00");
    expect_bytes((struct change){CHANGE_TRIM, .bounds = {1, 0, 0}},
                 "03 bc0a000000000000 02 01 00 00");
    expect_bytes((struct change){CHANGE_RESET, .bounds = {1, 2, 3}},
                 "04 bc0a000000000000 02 01 02 03");
    expect_bytes((struct change){CHANGE_SEGMENT, .segment = {1, 2, 3, 4, 5, .form = SEGMENT_PLAIN}},
                 "05 bc0a000000000000 02 01 02 03 04 05 00 00 00 00");
    expect_bytes((struct change){CHANGE_SEGMENT, .segment = {1, 2, 3, 4, 5, false, false, true,
                                                             SEGMENT_PACKED, 6, 7, 8}},
                 "05 bc0a000000000000 02 01 02 03 04 05 00 00 01 01 06 07 08");
    expect_bytes((struct change){CHANGE_OFFLOADED, .segment = {1, 2, 3, 4, 5, false, true, false,
                                                               SEGMENT_OFFLOADED, 6, 0, 0}},
                 "16 bc0a000000000000 02 01 02 03 04 05 00 01 00 02 06 00 00");
    expect_bytes((struct change){.kind = CHANGE_DROP}, "06 bc0a000000000000 02");
    expect_bytes((struct change){CHANGE_COMMITTED, .range = {0, 2, 3, 0}},
                 "07 bc0a000000000000 02 00 02 03 00");
    expect_bytes((struct change){CHANGE_PLAN, .cursor = {1, .plan = {2, 3, 4, SLICE("\x05\x01")}}},
                 "08 bc0a000000000000 02 0100000000000000 0200000000000000 03 04 02 0501");
    expect_bytes((struct change){CHANGE_CURSOR, .cursor = {1, .progress = {2, {3, 4, 5, 6, 7}}, 8}},
                 "09 bc0a000000000000 02 0100000000000000 02 03 04 05 06 07 08 00 00");
}

TEST(its_fields_never_outgrow_their_bound)
{
    for (enum change_kind kind = 0; kind < CHANGE_KIND_COUNT; kind++) {
        struct change change;
        /* Every number then takes the most bytes that a valid one can. */
        memset(&change, 0x7f, sizeof change);
        change.kind = kind;
        change.partition.index = TOPIC_PARTITIONS_MAX - 1;
        if (kind == CHANGE_PLAN)
            change.cursor.plan.schemas = SLICE("");
        if (kind == CHANGE_HELD || kind == CHANGE_LEAVING)
            change.lease.reason = SLICE("");
        if (kind == CHANGE_SEGMENT || kind == CHANGE_OFFLOADED) {
            change.segment.is_cut = change.segment.has_ids = change.segment.has_parts = true;
            change.segment.form = SEGMENT_OFFLOADED;
        }
        if (kind == CHANGE_MARK)
            change.mark.is_tentative = true;
        if (kind == CHANGE_STRIPES)
            change.stripes.lengths = SLICE("");
        struct buffer out = {0};
        change_put(&out, &change);
        assert_in_range(out.size, 1, CHANGE_FIELDS_SIZE_MAX);
        buffer_free(&out);
    }
}

static struct buffer bytes_of(const struct change *change)
{
    struct buffer out = {0};
    change_put(&out, change);
    if (change->kind == CHANGE_APPEND)
        buffer_put(&out, change->append.batch);
    return out;
}

static bool is_taken(struct change change)
{
    struct buffer out = bytes_of(&change);
    struct slice in = buffer_slice(&out);
    bool taken = change_take(&in, &change);
    buffer_free(&out);
    return taken;
}

PROPERTY(it_reads_back_only_when_it_is_whole)
{
    struct buffer batch = {0};
    enum change_kind kind = (enum change_kind)prng_below(prng, CHANGE_KIND_COUNT);
    struct change change = sample_change(prng, kind, &batch);
    struct buffer out = bytes_of(&change);
    struct change taken;
    for (struct damage cut = {.intact = buffer_slice(&out)}; damage_next_cut(&cut);) {
        struct slice in = cut.bytes;
        assert_false(change_take(&in, &taken));
    }

    const char *rest = change.kind == CHANGE_APPEND ? "" : "next";
    buffer_put_text(&out, rest);
    struct slice in = buffer_slice(&out);
    assert_true(change_take(&in, &taken));
    assert_same_change(&taken, &change);
    ASSERT_TEXT(in, rest);
    buffer_free(&batch);
    buffer_free(&out);
}

TEST(an_append_needs_just_the_batch_that_was_stamped_for_its_place)
{
    struct buffer batch = {0};
    struct change append = sample_change(&(struct prng){1}, CHANGE_APPEND, &batch);
    buffer_put_char(&batch, 0);
    append.append.batch.data = batch.data;
    assert_true(is_taken(append));

    struct change others[] = {append, append, append, append, append};
    others[0].partition.topic_id ^= 1;
    others[1].partition.index ^= 1;
    others[2].append.segment_base ^= 1;
    others[3].append.position ^= 1;
    others[4].append.batch.size++;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(is_taken(others[i]));
    buffer_free(&batch);
}

TEST(numbers_out_of_range_are_refused)
{
    assert_true(is_taken((struct change){CHANGE_DROP, .partition = {1, TOPIC_PARTITIONS_MAX - 1}}));
    assert_false(is_taken((struct change){CHANGE_DROP, .partition = {1, TOPIC_PARTITIONS_MAX}}));
    assert_true(is_taken((struct change){CHANGE_SETTLED, .range.count = INT64_MAX}));
    assert_false(is_taken((struct change){CHANGE_SETTLED, .range.count = (uint64_t)INT64_MAX + 1}));
    assert_false(
        is_taken((struct change){CHANGE_DELIVERED, .range.count = DELIVERED_COUNT_MAX + 1}));
    assert_true(is_taken(
        (struct change){CHANGE_STRIPES, .stripes = {0, INT64_MAX - 3, SLICE("\x01\x02")}}));
    assert_false(is_taken(
        (struct change){CHANGE_STRIPES, .stripes = {0, INT64_MAX - 2, SLICE("\x01\x02")}}));
    assert_false(is_taken((struct change){CHANGE_STRIPES, .stripes.lengths = SLICE("\x01")}));
    assert_false(is_taken((struct change){.kind = CHANGE_KIND_COUNT}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_bytes_do_not_change),
        cmocka_unit_test(its_fields_never_outgrow_their_bound),
        PROPERTY_TEST(it_reads_back_only_when_it_is_whole, 200),
        cmocka_unit_test(an_append_needs_just_the_batch_that_was_stamped_for_its_place),
        cmocka_unit_test(numbers_out_of_range_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
