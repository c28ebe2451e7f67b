#include "format/meta_record.h"
#include "support/assert_same.h"
#include "support/damage.h"
#include "support/property.h"
#include "support/samples.h"

TEST(its_bytes_do_not_change)
{
    struct buffer out = {0};
    meta_record_put(&out, (struct meta_record){META_VOTE, .term = 2, .value = 1});
    meta_record_put(&out, (struct meta_record){META_ENTRY, 2, 300, 1, SLICE("ab")});
    meta_record_put(&out, (struct meta_record){META_SNAPSHOT, 2, 3, 4, SLICE("c")});
    meta_record_put(&out, (struct meta_record){META_STATE, .index = 3, .data = SLICE("d")});
    assert_hex(buffer_slice(&out), "00 02 00 01 00"
                                   "01 02 ac02 01 026162"
                                   "02 02 03 04 0163"
                                   "03 00 03 00 0164");
    buffer_free(&out);
}

PROPERTY(it_reads_back_only_when_it_is_whole)
{
    struct meta_record record = {.kind = (enum meta_record_kind)prng_below(prng, META_KIND_COUNT)};
    record.term = sample_number(prng);
    record.index = sample_number(prng);
    record.value = sample_number(prng);
    record.data = sample_bytes(prng, 200);
    struct buffer out = {0};
    meta_record_put(&out, record);
    struct meta_record taken;
    for (struct damage cut = {.intact = buffer_slice(&out)}; damage_next_cut(&cut);) {
        struct slice in = cut.bytes;
        assert_false(meta_record_take(&in, &taken));
    }

    buffer_put_text(&out, "next");
    struct slice in = buffer_slice(&out);
    assert_true(meta_record_take(&in, &taken));
    assert_int_equal(taken.kind, record.kind);
    assert_int_equal(taken.term, record.term);
    assert_int_equal(taken.index, record.index);
    assert_int_equal(taken.value, record.value);
    ASSERT_SLICE(taken.data, record.data);
    ASSERT_TEXT(in, "next");
    buffer_free(&out);
}

TEST(an_unknown_kind_is_refused)
{
    struct slice in = {(char[]){META_KIND_COUNT, 0, 0, 0, 0}, 5};
    assert_false(meta_record_take(&in, &(struct meta_record){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_bytes_do_not_change),
        PROPERTY_TEST(it_reads_back_only_when_it_is_whole, 300),
        cmocka_unit_test(an_unknown_kind_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
