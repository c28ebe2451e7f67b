#include "base/slice.h"

#include "base/macros.h"
#include "base/memory.h"

int slice_compare(struct slice a, struct slice b)
{
    size_t shared = MIN(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : COMPARE(a.size, b.size);
}

int slice_compare_folded(struct slice a, struct slice b)
{
    size_t shared = MIN(a.size, b.size);
    for (size_t i = 0; i < shared; i++) {
        int order = (unsigned char)ascii_lower(a.data[i]) - (unsigned char)ascii_lower(b.data[i]);
        if (order)
            return order;
    }
    return COMPARE(a.size, b.size);
}

struct slice slice_cut(struct slice *rest, char separator)
{
    const char *found = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
    struct slice head = {rest->data, found ? (size_t)(found - rest->data) : rest->size};
    *rest = slice_after(*rest, head.size + (found ? 1 : 0));
    return head;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

bool slice_has_only(struct slice slice, const char *marks)
{
    for (size_t i = 0; i < slice.size; i++) {
        if (!is_ascii_alphanumeric(slice.data[i]) && !is_one_of(slice.data[i], marks))
            return false;
    }
    return true;
}

struct slice slice_trim(struct slice slice)
{
    while (slice.size && is_blank(slice.data[0]))
        slice = slice_after(slice, 1);
    while (slice.size && is_blank(slice.data[slice.size - 1]))
        slice.size--;
    return slice;
}

bool slice_to_int64(struct slice text, int64_t *value)
{
    bool negative = text.size && text.data[0] == '-';
    if (negative || (text.size && text.data[0] == '+'))
        text = slice_after(text, 1);
    if (text.size == 0)
        return false;

    uint64_t total = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint64_t digit = (unsigned char)text.data[i] - (uint64_t)'0';
        if (digit > 9 || total > INT64_MAX / 10)
            return false;
        total = total * 10 + digit;
    }
    if (total > (uint64_t)INT64_MAX + negative)
        return false;
    *value = (int64_t)(negative ? 0 - total : total);
    return true;
}

char *slice_duplicate(struct slice slice)
{
    char *copy = memory_alloc(slice.size + 1);
    if (slice.size)
        memcpy(copy, slice.data, slice.size);
    copy[slice.size] = '\0';
    return copy;
}

struct slice slice_copy(struct slice slice)
{
    return (struct slice){slice.size ? slice_duplicate(slice) : NULL, slice.size};
}

void slice_replace(struct slice *owner, struct slice bytes)
{
    struct slice old = *owner;
    *owner = slice_copy(bytes);
    slice_free(old);
}

void slice_free(struct slice owner)
{
    free((char *)owner.data);
}

bool slice_to_bounded(struct slice text, int64_t max, int64_t *number)
{
    return text.size && is_ascii_digit(text.data[0]) && slice_to_int64(text, number) &&
           *number <= max;
}
