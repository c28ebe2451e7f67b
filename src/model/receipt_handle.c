#include "model/receipt_handle.h"

static bool parse_digits(struct slice text, uint64_t *value)
{
    int64_t number;
    if (text.size == 0 || text.data[0] < '0' || !slice_to_int64(text, &number))
        return false;
    *value = (uint64_t)number;
    return true;
}

bool receipt_handle_parse(struct slice text, struct receipt_handle *handle)
{
    struct slice partition = slice_cut(&text, ':');
    struct slice offset = slice_cut(&text, ':');
    return parse_digits(partition, &handle->partition) && parse_digits(offset, &handle->offset) &&
           parse_digits(text, &handle->nonce) && handle->nonce > 0;
}

void receipt_handle_put(struct buffer *out, struct receipt_handle handle)
{
    buffer_put_decimal(out, handle.partition);
    buffer_put_char(out, ':');
    buffer_put_decimal(out, handle.offset);
    buffer_put_char(out, ':');
    buffer_put_decimal(out, handle.nonce);
}
