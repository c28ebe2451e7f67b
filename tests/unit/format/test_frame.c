#include "format/frame.h"
#include "support/assert_same.h"
#include "support/damage.h"
#include "support/property.h"
#include "support/samples.h"

#define SEED 7
#define POSITION 4096
#define FRAME_COUNT 12

static struct buffer hello_frame(void)
{
    struct buffer out = {0};
    frame_put(&out, SLICE("hello"), SEED, POSITION);
    return out;
}

TEST(its_bytes_do_not_change)
{
    struct buffer out = hello_frame();
    assert_hex(buffer_slice(&out), "11000000 efbfc246 38316ba3 68656c6c6f");
    buffer_free(&out);
}

TEST(it_opens_only_with_its_seed_and_at_its_position)
{
    struct buffer out = hello_frame();
    struct slice frame = buffer_slice(&out);
    struct slice payload;
    assert_int_equal(frame_open(frame, SEED, POSITION, &payload), FRAME_OK);
    ASSERT_TEXT(payload, "hello");
    for (int bit = 0; bit < 64; bit++) {
        assert_int_equal(frame_open(frame, SEED ^ 1U << bit % 32, POSITION, &payload), FRAME_NONE);
        assert_int_equal(frame_open(frame, SEED, POSITION ^ (uint64_t)1 << bit, &payload),
                         FRAME_NONE);
    }
    buffer_free(&out);
}

TEST(a_cut_frame_is_none)
{
    struct buffer out = hello_frame();
    for (struct damage cut = {.intact = buffer_slice(&out)}; damage_next_cut(&cut);)
        assert_int_equal(frame_open(cut.bytes, SEED, POSITION, &(struct slice){0}), FRAME_NONE);
    buffer_free(&out);
}

TEST(a_flip_hides_the_frame_only_if_it_is_in_the_size_or_its_check)
{
    struct buffer out = hello_frame();
    size_t frame_size = out.size;
    /* Room for a flipped size to look possible. */
    memset(buffer_extend(&out, 255), 0, 255);
    for (struct damage flip = {.intact = buffer_slice(&out)}; damage_next_flip(&flip);) {
        struct slice payload = {0};
        enum frame_result result = frame_open(flip.bytes, SEED, POSITION, &payload);
        if (flip.position < 8) {
            assert_int_equal(result, FRAME_NONE);
            continue;
        }
        assert_int_equal(result, flip.position < frame_size ? FRAME_DAMAGED : FRAME_OK);
        assert_int_equal(payload.size, 5);
    }
    buffer_free(&out);
}

TEST(zeros_are_no_frame_even_where_their_check_is_zero)
{
    static const char zeros[100];
    struct frame_walk walk = {.bytes = {zeros, sizeof zeros}, .seed = UINT32_MAX};
    assert_int_equal(frame_walk_next(&walk, &(struct slice){0}), FRAME_NONE);
    assert_false(walk.skipped);
}

TEST(a_copied_frame_in_a_payload_is_not_found)
{
    struct buffer inner = {0};
    struct buffer outer = {0};
    frame_put(&inner, SLICE("copied"), SEED, 0);
    frame_put(&outer, buffer_slice(&inner), SEED, 0);
    outer.data[0] ^= 1;
    struct frame_walk walk = {.bytes = buffer_slice(&outer), .seed = SEED};
    assert_int_equal(frame_walk_next(&walk, &(struct slice){0}), FRAME_NONE);
    buffer_free(&inner);
    buffer_free(&outer);
}

PROPERTY(a_walk_finds_every_frame_whose_size_survived)
{
    struct slice payloads[FRAME_COUNT];
    enum frame_result fates[FRAME_COUNT];
    struct buffer out = {0};
    for (size_t i = 0; i < FRAME_COUNT; i++) {
        size_t start = out.size;
        payloads[i] = sample_bytes(prng, prng_one_in(prng, 4) ? 0 : 100);
        frame_put(&out, payloads[i], SEED, 0);
        fates[i] = FRAME_OK;
        if (prng_one_in(prng, 3)) {
            size_t at = prng_below(prng, out.size - start);
            out.data[start + at] ^= 0x11;
            fates[i] = at < 8 ? FRAME_NONE : FRAME_DAMAGED;
        }
    }

    struct frame_walk walk = {.bytes = buffer_slice(&out), .seed = SEED};
    struct slice payload;
    bool lost_one = false;
    for (size_t i = 0; i < FRAME_COUNT; i++) {
        lost_one |= fates[i] == FRAME_NONE;
        if (fates[i] == FRAME_NONE)
            continue;
        assert_int_equal(frame_walk_next(&walk, &payload), fates[i]);
        assert_int_equal(walk.skipped, lost_one);
        if (fates[i] == FRAME_OK)
            ASSERT_SLICE(payload, payloads[i]);
    }
    assert_int_equal(frame_walk_next(&walk, &payload), FRAME_NONE);
    buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_bytes_do_not_change),
        cmocka_unit_test(it_opens_only_with_its_seed_and_at_its_position),
        cmocka_unit_test(a_cut_frame_is_none),
        cmocka_unit_test(a_flip_hides_the_frame_only_if_it_is_in_the_size_or_its_check),
        cmocka_unit_test(zeros_are_no_frame_even_where_their_check_is_zero),
        cmocka_unit_test(a_copied_frame_in_a_payload_is_not_found),
        PROPERTY_TEST(a_walk_finds_every_frame_whose_size_survived, 500),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
