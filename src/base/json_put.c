#include "base/json_put.h"

#include "base/base64.h"
#include "base/json_plain.h"
#include "base/utf8.h"

static void put_escape(struct buffer *out, char c)
{
    static const char letters[0x80] = {['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
                                       ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't'};
    static const char hex[] = "0123456789abcdef";
    unsigned char byte = (unsigned char)c;
    if (letters[byte])
        memcpy(buffer_extend(out, 2), (char[]){'\\', letters[byte]}, 2);
    else
        memcpy(buffer_extend(out, 6), (char[]){'\\', 'u', '0', '0', hex[byte / 16], hex[byte % 16]},
               6);
}

/* Appends the first character of `text`, which is not plain, and returns the bytes it took. */
static size_t put_special(struct buffer *out, struct slice text)
{
    size_t size = utf8_character_size(text);
    if (size == 0)
        utf8_put(out, UTF8_REPLACEMENT);
    else if (size == 1)
        put_escape(out, text.data[0]);
    else
        buffer_put(out, slice_prefix(text, size));
    return MAX(size, 1);
}

void json_put_string(struct buffer *out, struct slice text)
{
    buffer_put_char(out, '"');
    while (text.size) {
        size_t plain = (size_t)(json_plain_skip(text.data, text.data + text.size) - text.data);
        buffer_put(out, slice_prefix(text, plain));
        text = slice_after(text, plain);
        if (text.size)
            text = slice_after(text, put_special(out, text));
        /* Looking for a plain stretch before each of these would be most of their cost. */
        for (; text.size && (unsigned char)text.data[0] < ' '; text = slice_after(text, 1))
            put_escape(out, text.data[0]);
    }
    buffer_put_char(out, '"');
}

void json_put_pointer_step(struct buffer *out, struct slice key)
{
    buffer_put_char(out, '/');
    for (size_t i = 0; i < key.size; i++) {
        char c = key.data[i];
        if (c == '~' || c == '/')
            buffer_put_text(out, c == '~' ? "~0" : "~1");
        else
            buffer_put_char(out, c);
    }
}

void json_put_base64_field(struct buffer *out, const char *name, struct slice bytes)
{
    buffer_printf(out, "\"%s_encoding\":\"base64\",\"%s\":\"", name, name);
    base64_encode(out, bytes);
    buffer_put_char(out, '"');
}
