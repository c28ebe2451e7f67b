#include "schema/decimal.h"

#include "base/memory.h"
#include "schema/steps.h"

/* A long integer is an array of limbs, the lowest first. Ten times a limb fits in 64 bits. */
#define LIMB_DIGITS 18
#define LIMB_BASE UINT64_C(1000000000000000000)

static int64_t digit_count(const struct scalar *number)
{
    struct slice digits = number->text;
    return (int64_t)digits.size - (digits.size && memchr(digits.data, '.', digits.size));
}

/* The number is its digits, read as an integer, times ten to this power. */
static int64_t exponent_of(const struct scalar *number)
{
    return number->scale - digit_count(number);
}

/* Gives zeros after the last digit. */
static unsigned take_digit(struct slice *digits)
{
    if (digits->size == 0)
        return 0;
    size_t index = digits->data[0] == '.';
    unsigned digit = (unsigned)(digits->data[index] - '0');
    *digits = slice_after(*digits, index + 1);
    return digit;
}

bool decimal_is_integer(const struct scalar *number)
{
    return exponent_of(number) >= 0;
}

uint64_t decimal_to_count(const struct scalar *number)
{
    if (number->scale > LIMB_DIGITS)
        return UINT64_MAX;
    struct slice digits = number->text;
    uint64_t count = 0;
    for (int64_t i = 0; i < number->scale; i++)
        count = count * 10 + take_digit(&digits);
    return count;
}

static void append_digit(uint64_t *limbs, size_t count, unsigned digit)
{
    uint64_t carry = digit;
    for (size_t i = 0; i < count; i++) {
        uint64_t sum = limbs[i] * 10 + carry;
        limbs[i] = sum % LIMB_BASE;
        carry = sum / LIMB_BASE;
    }
}

static bool subtract_if_fits(uint64_t *rest, const uint64_t *divisor, size_t count)
{
    size_t top = count - 1;
    while (top && rest[top] == divisor[top])
        top--;
    if (rest[top] < divisor[top])
        return false;
    bool borrows = false;
    for (size_t i = 0; i < count; i++) {
        uint64_t taken = divisor[i] + borrows;
        borrows = rest[i] < taken;
        rest[i] += (borrows ? LIMB_BASE : 0) - taken;
    }
    return true;
}

/* Long division. `limbs` is zeroed room for two integers of `count` limbs. */
static bool divides(const struct scalar *divisor, struct slice digits, int64_t length,
                    uint64_t *limbs, size_t count)
{
    uint64_t *rest = limbs + count;
    for (struct slice own = divisor->text; own.size;)
        append_digit(limbs, count, take_digit(&own));
    for (int64_t i = 0; i < length; i++) {
        append_digit(rest, count, take_digit(&digits));
        while (subtract_if_fits(rest, limbs, count))
            continue;
    }
    while (count && rest[count - 1] == 0)
        count--;
    return count == 0;
}

bool decimal_is_multiple(const struct scalar *number, const struct scalar *divisor, int64_t *steps)
{
    if (number->sign == 0)
        return true;
    int64_t divisor_length = digit_count(divisor);
    int64_t zeros = exponent_of(number) - exponent_of(divisor);
    if (!steps_spend(steps, (uint64_t)divisor_length) || zeros < 0)
        return false;
    /* Zeros only bring twos and fives, and the divisor has fewer than four of those a digit. */
    int64_t length = digit_count(number) + MIN(zeros, 4 * divisor_length);
    size_t count = (size_t)divisor_length / LIMB_DIGITS + 1;
    if (!steps_spend(steps, (uint64_t)(length + divisor_length) * count * 15))
        return false;

    uint64_t few[2] = {0};
    uint64_t *many = count > 1 ? memory_zeroed(2 * count, sizeof *many) : NULL;
    bool is_multiple = divides(divisor, number->text, length, many ? many : few, count);
    free(many);
    return is_multiple;
}
