/* decimal.h: the little arithmetic that schemas need, exact for numbers of any length. */
#ifndef LEAT_SCHEMA_DECIMAL_H
#define LEAT_SCHEMA_DECIMAL_H
#include "base/scalar.h"

bool decimal_is_integer(const struct scalar *number);
/* Of an integer that is not negative. One of over 18 digits gives UINT64_MAX. */
uint64_t decimal_to_count(const struct scalar *number);
/* `divisor` is above 0. Also false if `*steps` do not suffice. */
bool decimal_is_multiple(const struct scalar *number, const struct scalar *divisor, int64_t *steps);
#endif
