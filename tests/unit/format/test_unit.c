#include "format/unit.h"
#include "support/assert_same.h"
#include "support/damage.h"
#include "support/property.h"
#include "support/samples.h"

static const struct unit_place place = {.salt = 7, .file_number = 5, .position = 8192};
static const struct unit_header header = {.generation = 2, .sequence = 3, .size = 100};

/* Valid until the next call. */
static struct slice sealed(const struct unit_header *fields)
{
    static char bytes[UNIT_HEADER_SIZE];
    unit_seal(bytes, fields, &place);
    return (struct slice){bytes, sizeof bytes};
}

static bool opens(struct slice bytes, const struct unit_place *where)
{
    return unit_open(bytes, where, &(struct unit_header){0});
}

TEST(its_bytes_and_the_seed_of_its_changes_do_not_change)
{
    assert_hex(sealed(&header),
               "20000000 584325fb 9107c198 0200000000000000 0300000000000000 64000000");
    assert_int_equal(unit_seed(7, 2, 3), 0xad3cbc96);
}

PROPERTY(it_reads_back)
{
    struct unit_header written = {.generation = sample_number(prng)};
    written.sequence = sample_number(prng);
    written.size = (uint32_t)(sample_number(prng) | UNIT_HEADER_SIZE);
    struct unit_header read;
    assert_true(unit_open(sealed(&written), &place, &read));
    assert_int_equal(read.generation, written.generation);
    assert_int_equal(read.sequence, written.sequence);
    assert_int_equal(read.size, written.size);
}

TEST(every_flip_and_cut_is_refused)
{
    for (struct damage flip = {.intact = sealed(&header)}; damage_next_flip(&flip);)
        assert_false(opens(flip.bytes, &place));
    for (struct damage cut = {.intact = sealed(&header)}; damage_next_cut(&cut);)
        assert_false(opens(cut.bytes, &place));
}

TEST(it_is_not_valid_in_another_journal_or_a_recycled_file_or_at_another_position)
{
    assert_true(opens(sealed(&header), &(struct unit_place){7, 5, 8192}));
    assert_false(opens(sealed(&header), &(struct unit_place){8, 5, 8192}));
    assert_false(opens(sealed(&header), &(struct unit_place){7, 6, 8192}));
    assert_false(opens(sealed(&header), &(struct unit_place){7, 5, 4096}));
}

TEST(a_unit_is_never_smaller_than_its_header)
{
    assert_true(opens(sealed(&(struct unit_header){.size = UNIT_HEADER_SIZE}), &place));
    assert_false(opens(sealed(&(struct unit_header){.size = UNIT_HEADER_SIZE - 1}), &place));
}

TEST(a_change_is_not_valid_in_another_journal_or_generation_or_unit)
{
    const uint32_t others[] = {unit_seed(8, 2, 3), unit_seed(7, 1, 3), unit_seed(7, 2, 4),
                               unit_seed(7, 3, 2)};
    struct buffer out = {0};
    frame_put(&out, SLICE("change"), unit_seed(7, 2, 3), UNIT_HEADER_SIZE);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_int_equal(
            frame_open(buffer_slice(&out), others[i], UNIT_HEADER_SIZE, &(struct slice){0}),
            FRAME_NONE);
    buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_bytes_and_the_seed_of_its_changes_do_not_change),
        PROPERTY_TEST(it_reads_back, 200),
        cmocka_unit_test(every_flip_and_cut_is_refused),
        cmocka_unit_test(
            it_is_not_valid_in_another_journal_or_a_recycled_file_or_at_another_position),
        cmocka_unit_test(a_unit_is_never_smaller_than_its_header),
        cmocka_unit_test(a_change_is_not_valid_in_another_journal_or_generation_or_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
