/* buffer.h: a growing run of bytes. A zeroed one is empty. Growth moves the bytes. */
#ifndef LEAT_BASE_BUFFER_H
#define LEAT_BASE_BUFFER_H
#include "base/macros.h"
#include "base/slice.h"

struct buffer {
    char *data;
    size_t size;
    size_t capacity;
};

void buffer_grow(struct buffer *buffer, size_t extra);

/* Makes room for `extra` more bytes and returns where they go; the caller raises `size`. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra)
{
    if (!buffer->data || buffer->capacity - buffer->size < extra)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->size;
}

/* Adds `count` bytes, which the caller fills. */
static inline char *buffer_extend(struct buffer *buffer, size_t count)
{
    char *added = buffer_reserve(buffer, count);
    buffer->size += count;
    return added;
}

static inline void buffer_put(struct buffer *buffer, struct slice bytes)
{
    if (bytes.size)
        memcpy(buffer_extend(buffer, bytes.size), bytes.data, bytes.size);
}

static inline void buffer_put_text(struct buffer *buffer, const char *text)
{
    buffer_put(buffer, slice_of(text));
}

static inline void buffer_put_char(struct buffer *buffer, char c)
{
    *buffer_extend(buffer, 1) = c;
}

static inline struct slice buffer_slice(const struct buffer *buffer)
{
    return (struct slice){buffer->data, buffer->size};
}

void buffer_put_decimal(struct buffer *buffer, uint64_t value);
PRINTF_LIKE(2) void buffer_printf(struct buffer *buffer, const char *format, ...);
/* The content with a NUL after it, valid until the buffer changes. */
const char *buffer_text(struct buffer *buffer);
/* Empties it, and gives its memory back if that is over `kept_capacity`. */
void buffer_reset(struct buffer *buffer, size_t kept_capacity);
void buffer_free(struct buffer *buffer);
#endif
