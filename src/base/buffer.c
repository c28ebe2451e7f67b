#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/bytes.h"
#include "base/invariant.h"
#include "base/memory.h"

#define CAPACITY_MIN 64
#define EIGHT_DIGITS 100000000

void buffer_grow(struct buffer *buffer, size_t extra)
{
    INVARIANT(extra <= SIZE_MAX / 2 - buffer->size);
    size_t doubled = MAX(buffer->capacity * 2, CAPACITY_MIN);
    buffer->capacity = MAX(doubled, buffer->size + extra);
    buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
}

/* The digits of a value below EIGHT_DIGITS, one in each byte, with the first in the lowest. Each
 * step halves all parts at once, and a product with a shift stands for its division. */
static uint64_t spread_digits(uint64_t value)
{
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return tens | (twos - tens * 10) << 8;
}

static void put_digits(struct buffer *buffer, uint64_t digits, size_t count)
{
    put_u64(buffer_reserve(buffer, sizeof digits), digits | 0x3030303030303030);
    buffer->size += count;
}

/* A consumed message has eight numbers, of some sixty digits. */
void buffer_put_decimal(struct buffer *buffer, uint64_t value)
{
    uint64_t later[2];
    size_t later_count = 0;
    for (; value >= EIGHT_DIGITS; value /= EIGHT_DIGITS)
        later[later_count++] = spread_digits(value % EIGHT_DIGITS);
    uint64_t first = value < 10 ? value << 56 : spread_digits(value);
    size_t zeros = first ? (size_t)__builtin_ctzll(first) / 8 : 7;
    put_digits(buffer, first >> 8 * zeros, 8 - zeros);
    while (later_count)
        put_digits(buffer, later[--later_count], 8);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    for (size_t room = CAPACITY_MIN;;) {
        char *out = buffer_reserve(buffer, room);
        room = buffer->capacity - buffer->size;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(out, room, format, arguments);
        va_end(arguments);
        INVARIANT(length >= 0);
        if ((size_t)length < room) {
            buffer->size += (size_t)length;
            return;
        }
        room = (size_t)length + 1;
    }
}

const char *buffer_text(struct buffer *buffer)
{
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}

void buffer_reset(struct buffer *buffer, size_t kept_capacity)
{
    if (buffer->capacity > kept_capacity)
        buffer_free(buffer);
    buffer->size = 0;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
