/* bytes.h: little-endian integers and varints at any address. */
#ifndef LEAT_BASE_BYTES_H
#define LEAT_BASE_BYTES_H
#include <endian.h>

#include "base/slice.h"

#define VARINT_SIZE_MAX 10

static inline void put_u16(char *out, uint16_t value)
{
    out[0] = (char)value;
    out[1] = (char)(value >> 8);
}

static inline void put_u32(char *out, uint32_t value)
{
    value = htole32(value);
    memcpy(out, &value, sizeof value);
}

static inline void put_u64(char *out, uint64_t value)
{
    value = htole64(value);
    memcpy(out, &value, sizeof value);
}

static inline uint16_t get_u16(const char *in)
{
    return (uint16_t)((unsigned char)in[0] | (unsigned char)in[1] << 8);
}

static inline uint32_t get_u32(const char *in)
{
    uint32_t value;
    memcpy(&value, in, sizeof value);
    return le32toh(value);
}

static inline uint64_t get_u64(const char *in)
{
    uint64_t value;
    memcpy(&value, in, sizeof value);
    return le64toh(value);
}

/* Seven bits a byte, low bits first; the top bit says that more follow. Returns the size. */
static inline size_t put_varint(char *out, uint64_t value)
{
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        out[size++] = (char)(value | 0x80);
    out[size++] = (char)value;
    return size;
}

/* Takes a varint off the front of `in`. False if it is cut short or over 64 bits. */
static inline bool take_varint(struct slice *in, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < in->size && i < VARINT_SIZE_MAX; i++) {
        uint64_t byte = (unsigned char)in->data[i];
        *value |= (byte & 0x7f) << (7 * i);
        if (byte < 0x80) {
            if (i == VARINT_SIZE_MAX - 1 && byte > 1)
                return false;
            *in = slice_after(*in, i + 1);
            return true;
        }
    }
    return false;
}
#endif
