#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "support/assert_slice.h"
#include "support/damage.h"
#include "support/property.h"
#include "support/samples.h"
#include "work/decompress.h"

#define STEP_BYTES (128 * KIB) /* What decompress makes at a time. */

static const enum compression compressions[] = {COMPRESSION_GZIP, COMPRESSION_ZSTD};

static void put_compressed(struct buffer *out, enum compression compression, struct slice plain)
{
    size_t room = plain.size + plain.size / 8 + 200;
    char *packed = buffer_reserve(out, room);
    if (compression == COMPRESSION_ZSTD) {
        size_t size = ZSTD_compress(packed, room, plain.data, plain.size, 1);
        assert_false(ZSTD_isError(size));
        out->size += size;
        return;
    }
    z_stream stream = {.next_in = (const Bytef *)plain.data,
                       .avail_in = (uInt)plain.size,
                       .next_out = (Bytef *)packed,
                       .avail_out = (uInt)room};
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY),
                     Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    out->size += stream.total_out;
    deflateEnd(&stream);
}

/* Also checks that the work stopped near the limit. */
static enum decompress_result result_of(enum compression compression, struct slice packed,
                                        size_t size_max, struct error *error)
{
    struct buffer out = {0};
    enum decompress_result result = decompress(compression, packed, size_max, &out, error);
    assert_in_range(out.size, 0, size_max + STEP_BYTES);
    buffer_free(&out);
    return result;
}

/* Often at the edge of a step, where a stream ends just as the output fills. */
static size_t some_size(struct prng *prng)
{
    if (prng_one_in(prng, 2))
        return STEP_BYTES - 1 + prng_below(prng, 3);
    return prng_one_in(prng, 3) ? 0 : prng_below(prng, 5000);
}

PROPERTY(joined_streams_come_back_as_one_up_to_exactly_the_limit)
{
    enum compression compression = compressions[prng_below(prng, 2)];
    struct buffer plain = {0};
    struct buffer packed = {0};
    for (uint64_t streams = 1 + prng_below(prng, 3); streams > 0; streams--) {
        size_t start = plain.size;
        size_t end = start + some_size(prng);
        while (plain.size < end)
            buffer_put(&plain, slice_prefix(sample_bytes(prng, 300), end - plain.size));
        put_compressed(&packed, compression, slice_after(buffer_slice(&plain), start));
    }

    struct buffer out = {0};
    struct error error;
    assert_int_equal(decompress(compression, buffer_slice(&packed), plain.size, &out, &error),
                     DECOMPRESS_OK);
    ASSERT_SLICE(buffer_slice(&out), buffer_slice(&plain));
    if (plain.size)
        assert_int_equal(result_of(compression, buffer_slice(&packed), plain.size - 1, &error),
                         DECOMPRESS_TOO_LARGE);
    buffer_free(&plain);
    buffer_free(&packed);
    buffer_free(&out);
}

TEST(a_cut_is_corrupt_unless_it_falls_between_streams)
{
    const char *reasons[] = {"invalid gzip body: it ends too early",
                             "invalid zstd body: it ends too early"};
    for (size_t i = 0; i < COUNT_OF(compressions); i++) {
        struct buffer packed = {0};
        put_compressed(&packed, compressions[i], SLICE("one, one, one, one, one, one"));
        size_t between = packed.size;
        put_compressed(&packed, compressions[i], SLICE("two"));
        for (struct damage cut = {.intact = buffer_slice(&packed)}; damage_next_cut(&cut);) {
            struct error error = {0};
            assert_int_equal(result_of(compressions[i], cut.bytes, KIB, &error),
                             cut.position == between ? DECOMPRESS_OK : DECOMPRESS_CORRUPT);
            assert_string_equal(error.text, cut.position == between ? "" : reasons[i]);
        }
        buffer_free(&packed);
    }
}

TEST(the_other_format_or_bytes_after_the_end_are_corrupt)
{
    for (size_t i = 0; i < COUNT_OF(compressions); i++) {
        struct buffer packed = {0};
        struct error error;
        put_compressed(&packed, compressions[i], SLICE("hello"));
        assert_int_equal(result_of(compressions[1 - i], buffer_slice(&packed), KIB, &error),
                         DECOMPRESS_CORRUPT);
        buffer_put_text(&packed, "and more");
        assert_int_equal(result_of(compressions[i], buffer_slice(&packed), KIB, &error),
                         DECOMPRESS_CORRUPT);
        buffer_free(&packed);
    }
}

TEST(a_wrong_gzip_checksum_is_corrupt)
{
    struct buffer packed = {0};
    struct error error;
    put_compressed(&packed, COMPRESSION_GZIP, SLICE("hello"));
    packed.data[packed.size - 8] ^= 1;
    assert_int_equal(result_of(COMPRESSION_GZIP, buffer_slice(&packed), KIB, &error),
                     DECOMPRESS_CORRUPT);
    buffer_free(&packed);
}

TEST(a_bomb_stops_at_the_limit)
{
    static char zeros[8 * MIB];
    for (size_t i = 0; i < COUNT_OF(compressions); i++) {
        struct buffer packed = {0};
        put_compressed(&packed, compressions[i], (struct slice){zeros, sizeof zeros});
        assert_int_equal(result_of(compressions[i], buffer_slice(&packed), MIB, &(struct error){0}),
                         DECOMPRESS_TOO_LARGE);
        buffer_free(&packed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(joined_streams_come_back_as_one_up_to_exactly_the_limit, 80),
        cmocka_unit_test(a_cut_is_corrupt_unless_it_falls_between_streams),
        cmocka_unit_test(the_other_format_or_bytes_after_the_end_are_corrupt),
        cmocka_unit_test(a_wrong_gzip_checksum_is_corrupt),
        cmocka_unit_test(a_bomb_stops_at_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
