#include "schema/wording.h"

#include "base/utf8.h"

#define VALUE_BYTES_MAX 80
#define PLACE_BYTES_MAX 600
#define DOCUMENT_PLACE_BYTES_MAX 240

static void put_cut(struct buffer *out, struct slice text, size_t size_max)
{
    struct slice shown = utf8_prefix(text, size_max);
    for (size_t i = 0; i < shown.size; i++) {
        unsigned char c = (unsigned char)shown.data[i];
        if (c < ' ' || c == 0x7f)
            buffer_printf(out, "\\x%02x", c);
        else
            buffer_put_char(out, (char)c);
    }
    if (shown.size < text.size)
        buffer_put_text(out, "…");
}

void wording_put_value(struct buffer *out, const struct value *value)
{
    const char *quote = value->kind == JSON_KIND_STRING ? "'" : "";
    buffer_put_text(out, quote);
    put_cut(out, value->text, VALUE_BYTES_MAX);
    buffer_put_text(out, quote);
}

size_t wording_put_place(struct buffer *out, const struct value *root, const struct value *value)
{
    struct buffer pointer = {0};
    size_t passed = value_put_pointer(&pointer, root, value) + pointer.size;
    buffer_put_text(out, "at '");
    put_cut(out, buffer_slice(&pointer), PLACE_BYTES_MAX);
    buffer_put_text(out, "': ");
    buffer_free(&pointer);
    return passed;
}

bool wording_refuse(struct error *error, const struct value *root, const struct value *value,
                    const char *why)
{
    struct buffer pointer = {0};
    struct buffer place = {0};
    value_put_pointer(&pointer, root, value);
    put_cut(&place, buffer_slice(&pointer), DOCUMENT_PLACE_BYTES_MAX);
    /* Escapes may have made it longer again, and `why` must still fit. */
    struct slice shown = utf8_prefix(buffer_slice(&place), DOCUMENT_PLACE_BYTES_MAX + strlen("…"));
    error_set(error, "at '%.*s': %s", SLICE_PRINT(shown), why);
    buffer_free(&pointer);
    buffer_free(&place);
    return false;
}
