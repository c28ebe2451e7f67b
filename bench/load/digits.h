/* digits.h: numbers of a fixed width, which can change without moving what follows them. */
#ifndef LEAT_LOAD_DIGITS_H
#define LEAT_LOAD_DIGITS_H
#include <stddef.h>
#include <stdint.h>

#include "base/invariant.h"

/* Writes `value` in decimal, padded with zeros. It must fit. */
static inline void digits_write(char *out, size_t width, uint64_t value)
{
    for (; width > 0; value /= 10)
        out[--width] = (char)('0' + value % 10);
    INVARIANT(value == 0);
}
#endif
