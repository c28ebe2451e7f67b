#include "base/utf8.h"

#include "base/invariant.h"

#define CONTINUATION_BITS 6
#define CONTINUATION_MASK 0x3fU

/* The size of the one valid encoding, or 0 if there is none. */
static size_t encoded_size(uint32_t code_point)
{
    if (code_point < 0x80)
        return 1;
    if (code_point < 0x800)
        return 2;
    if (code_point < 0x10000)
        return code_point >= 0xd800 && code_point <= 0xdfff ? 0 : 3;
    return code_point <= 0x10ffff ? 4 : 0;
}

size_t utf8_character_size(struct slice text)
{
    if (text.size == 0)
        return 0;
    unsigned lead = (unsigned char)text.data[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xc0 || lead >= 0xf8)
        return 0;
    size_t size = 2 + (size_t)(lead >= 0xe0) + (size_t)(lead >= 0xf0);
    if (size > text.size)
        return 0;

    uint32_t code_point = lead & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if (!utf8_is_continuation(text.data[i]))
            return 0;
        code_point <<= CONTINUATION_BITS;
        code_point |= (unsigned char)text.data[i] & CONTINUATION_MASK;
    }
    return encoded_size(code_point) == size ? size : 0;
}

static bool starts_with_ascii_word(struct slice text)
{
    uint64_t word = 0;
    if (text.size < sizeof word)
        return false;
    memcpy(&word, text.data, sizeof word);
    return (word & 0x8080808080808080U) == 0;
}

bool utf8_is_valid(struct slice text)
{
    while (text.size) {
        size_t size = starts_with_ascii_word(text) ? sizeof(uint64_t) : utf8_character_size(text);
        if (size == 0)
            return false;
        text = slice_after(text, size);
    }
    return true;
}

void utf8_put(struct buffer *out, uint32_t code_point)
{
    static const unsigned char lead_marks[] = {[1] = 0x00, [2] = 0xc0, [3] = 0xe0, [4] = 0xf0};
    size_t size = encoded_size(code_point);
    INVARIANT(size > 0);
    char *bytes = buffer_extend(out, size);
    for (size_t i = size - 1; i > 0; i--, code_point >>= CONTINUATION_BITS)
        bytes[i] = (char)(0x80 | (code_point & CONTINUATION_MASK));
    bytes[0] = (char)(lead_marks[size] | code_point);
}
