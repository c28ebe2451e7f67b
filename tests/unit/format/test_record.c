#include "format/record.h"
#include "support/assert_same.h"
#include "support/damage.h"
#include "support/property.h"
#include "support/samples.h"

TEST(its_bytes_do_not_change)
{
    struct buffer headers = {0};
    struct buffer out = {0};
    record_put_header(&headers, SLICE("h"), SLICE("v"));
    record_put(&out, &(struct record){SLICE("pay"), SLICE("k"), buffer_slice(&headers), SLICE("s"),
                                      SLICE("i"), .due_ms = 300, .group = 2, .no_copy = true});
    assert_hex(buffer_slice(&out), "7f 016b 0401680176 0173 0169 ac02 02 706179");
    buffer_free(&headers);
    buffer_free(&out);
}

TEST(each_field_keeps_its_flag)
{
    const struct record records[] = {
        {.no_copy = false},
        {.key = SLICE("x")},
        {.headers = SLICE("x")},
        {.subject = SLICE("x")},
        {.id = SLICE("x")},
        {.due_ms = 1},
        {.group = 1},
        {.no_copy = true},
    };
    struct buffer out = {0};
    for (size_t i = 0; i < COUNT_OF(records); i++)
        record_put(&out, &records[i]);
    assert_hex(buffer_slice(&out), "00 010178 020178 040178 080178 1001 2001 40");
    buffer_free(&out);
}

PROPERTY(it_reads_back_and_no_cut_in_its_fields_does)
{
    struct record record = sample_record(prng);
    struct buffer out = {0};
    record_put(&out, &record);
    struct record parsed;
    assert_true(record_parse(buffer_slice(&out), &parsed));
    assert_same_record(&parsed, &record);

    /* Only its batch knows where the payload should end. */
    size_t fields_size = out.size - record.payload.size;
    for (struct damage cut = {.intact = buffer_slice(&out)}; damage_next_cut(&cut);)
        assert_int_equal(record_parse(cut.bytes, &parsed), cut.position >= fields_size);
    buffer_free(&out);
}

TEST(an_unknown_flag_is_refused)
{
    assert_false(record_parse(SLICE("\x80\x01payload"), &(struct record){0}));
}

PROPERTY(headers_come_back_in_order)
{
    struct slice texts[10];
    size_t count = 2 * prng_below(prng, 6);
    struct buffer out = {0};
    for (size_t i = 0; i < count; i += 2) {
        texts[i] = sample_bytes(prng, 3);
        texts[i + 1] = sample_bytes(prng, 200);
        record_put_header(&out, texts[i], texts[i + 1]);
    }
    struct slice headers = buffer_slice(&out);
    struct slice name;
    struct slice value;
    for (size_t i = 0; i < count; i += 2) {
        assert_true(record_take_header(&headers, &name, &value));
        ASSERT_SLICE(name, texts[i]);
        ASSERT_SLICE(value, texts[i + 1]);
    }
    assert_false(record_take_header(&headers, &name, &value));
    buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_bytes_do_not_change),
        cmocka_unit_test(each_field_keeps_its_flag),
        PROPERTY_TEST(it_reads_back_and_no_cut_in_its_fields_does, 300),
        cmocka_unit_test(an_unknown_flag_is_refused),
        PROPERTY_TEST(headers_come_back_in_order, 200),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
