/* json_plain.h: skips the bytes that stand for themselves in a JSON string: ASCII but for
 * controls, the quote and the backslash. Most of a payload's bytes pass through here. */
#ifndef LEAT_BASE_JSON_PLAIN_H
#define LEAT_BASE_JSON_PLAIN_H
#include "base/slice.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

static inline bool json_plain_byte(char c)
{
    return (unsigned char)c >= 0x20 && (unsigned char)c < 0x80 && c != '"' && c != '\\';
}

/* Whether all eight bytes are plain. Subtraction sets the top bit of a byte that is too small,
 * and the exclusive or makes the byte that is looked for the smallest. */
static inline bool json_plain_word(uint64_t word)
{
    const uint64_t ones = 0x0101010101010101U;
    uint64_t control = word - ones * 0x20;
    uint64_t quote = (word ^ (ones * '"')) - ones;
    uint64_t backslash = (word ^ (ones * '\\')) - ones;
    return ((word | control | quote | backslash) & (ones * 0x80)) == 0;
}

static inline const char *json_plain_skip_portable(const char *at, const char *end)
{
    for (uint64_t word = 0; end - at >= (ptrdiff_t)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        if (!json_plain_word(word))
            break;
    }
    while (at < end && json_plain_byte(*at))
        at++;
    return at;
}

/* The first byte that is not plain, or `end`. Reads nothing past `end`. */
static inline const char *json_plain_skip(const char *at, const char *end)
{
#ifdef __SSE2__
    for (__m128i bytes; end - at >= (ptrdiff_t)sizeof bytes; at += sizeof bytes) {
        memcpy(&bytes, at, sizeof bytes);
        /* The comparison is signed, so it finds the bytes from 0x80 up too. */
        __m128i special = _mm_cmplt_epi8(bytes, _mm_set1_epi8(0x20));
        special = _mm_or_si128(special, _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')));
        special = _mm_or_si128(special, _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
        unsigned found = (unsigned)_mm_movemask_epi8(special);
        if (found)
            return at + __builtin_ctz(found);
    }
#endif
    return json_plain_skip_portable(at, end);
}
#endif
