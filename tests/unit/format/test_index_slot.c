#include "format/file_header.h"
#include "format/index_slot.h"
#include "support/assert_same.h"
#include "support/damage.h"

static const struct segment_id segment = {{0xabc, 2}, 1000};
static const struct index_slot slots[] = {
    {1000, 4000, 16}, {1100, 5000, 32000}, {INT64_MAX, UINT64_MAX, (uint64_t)1 << 40}};

static struct buffer index_file(void)
{
    struct buffer out = {0};
    file_header_put(buffer_extend(&out, FILE_HEADER_SIZE), FILE_INDEX);
    for (size_t i = 0; i < COUNT_OF(slots); i++)
        index_slot_put(&out, &segment, i, &slots[i]);
    return out;
}

static void expect_slot(struct slice file, uint64_t number, bool is_intact)
{
    struct index_slot slot;
    assert_int_equal(index_slot_get(file, &segment, number, &slot), is_intact);
    if (is_intact)
        assert_memory_equal(&slot, &slots[number], sizeof slot);
}

TEST(its_bytes_do_not_change)
{
    struct buffer out = index_file();
    assert_hex((struct slice){out.data + 44, INDEX_SLOT_SIZE},
               "4c04000000000000 8813000000000000 007d000000000000 b23f16b5");
    buffer_free(&out);
}

TEST(a_segment_has_a_slot_for_each_stride_that_it_reaches_past)
{
    assert_int_equal(index_slot_count(0), 0);
    assert_int_equal(index_slot_count(32768), 0);
    assert_int_equal(index_slot_count(32769), 1);
    assert_int_equal(index_slot_count(65536), 1);
    assert_int_equal(index_slot_count(65537), 2);
}

TEST(a_flip_or_a_cut_costs_only_the_slots_that_it_touches)
{
    struct buffer out = index_file();
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        size_t start = FILE_HEADER_SIZE + i * INDEX_SLOT_SIZE;
        size_t end = start + INDEX_SLOT_SIZE;
        for (struct damage flip = {.intact = buffer_slice(&out)}; damage_next_flip(&flip);)
            expect_slot(flip.bytes, i, flip.position < start || flip.position >= end);
        for (struct damage cut = {.intact = buffer_slice(&out)}; damage_next_cut(&cut);)
            expect_slot(cut.bytes, i, cut.position >= end);
    }
    buffer_free(&out);
}

TEST(it_is_not_valid_for_another_segment_or_number)
{
    const struct segment_id others[] = {{{0xabd, 2}, 1000}, {{0xabc, 3}, 1000}, {{0xabc, 2}, 1001}};
    struct buffer out = index_file();
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(index_slot_get(buffer_slice(&out), &others[i], 0, &(struct index_slot){0}));

    memcpy(out.data + index_slot_position(1), out.data + index_slot_position(0), INDEX_SLOT_SIZE);
    expect_slot(buffer_slice(&out), 1, false);
    buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_bytes_do_not_change),
        cmocka_unit_test(a_segment_has_a_slot_for_each_stride_that_it_reaches_past),
        cmocka_unit_test(a_flip_or_a_cut_costs_only_the_slots_that_it_touches),
        cmocka_unit_test(it_is_not_valid_for_another_segment_or_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
