#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/invariant.h"
#include "base/memory.h"

#define CAPACITY_MIN 64

void buffer_grow(struct buffer *buffer, size_t extra)
{
    INVARIANT(extra <= SIZE_MAX / 2 - buffer->size);
    size_t doubled = MAX(buffer->capacity * 2, CAPACITY_MIN);
    buffer->capacity = MAX(doubled, buffer->size + extra);
    buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
}

/* In place, since a copy of bytes that were just written one by one has to wait for them. */
void buffer_put_decimal(struct buffer *buffer, uint64_t value)
{
    size_t size = 1;
    for (uint64_t tenth = value / 10, power = 1; power <= tenth; power *= 10)
        size++;
    char *digits = buffer_extend(buffer, size);
    for (; size >= 2; value /= 100) {
        uint32_t pair = (uint32_t)(value % 100);
        digits[--size] = (char)('0' + pair % 10);
        digits[--size] = (char)('0' + pair / 10);
    }
    if (size)
        digits[0] = (char)('0' + value);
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
