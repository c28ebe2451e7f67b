/* route_text.h: JSON for tests of routes, written with ' for ", which spares the backslashes. */
#ifndef LEAT_TESTS_ROUTE_TEXT_H
#define LEAT_TESTS_ROUTE_TEXT_H
#include "base/buffer.h"

static inline struct slice with_double_quotes(struct buffer *text)
{
    for (size_t i = 0; i < text->size; i++) {
        if (text->data[i] == '\'')
            text->data[i] = '"';
    }
    return buffer_slice(text);
}
#endif
