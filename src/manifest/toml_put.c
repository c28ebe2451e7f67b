#include "manifest/toml_put.h"

#include <inttypes.h>

#include "base/duration.h"
#include "base/json_put.h"

#define DELETE_CHARACTER '\x7f'
#define KEY_SHOWN_MAX 256

/* A JSON string is a TOML string, except that TOML also wants DEL escaped. */
void toml_put_string(struct buffer *out, struct slice text)
{
    struct buffer quoted = {0};
    json_put_string(&quoted, text);
    for (size_t i = 0; i < quoted.size; i++) {
        if (quoted.data[i] == DELETE_CHARACTER)
            buffer_put_text(out, "\\u007f");
        else
            buffer_put_char(out, quoted.data[i]);
    }
    buffer_free(&quoted);
}

void toml_put_key(struct buffer *out, struct slice key)
{
    if (key.size && slice_has_only(key, "_-"))
        buffer_put(out, key);
    else
        toml_put_string(out, key);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most TOML_DEPTH_MAX deep. */
void toml_put_path(struct buffer *out, const struct toml_value *value)
{
    const struct toml_value *parent = value->parent;
    if (!parent)
        return;
    toml_put_path(out, parent);
    if (parent->kind == TOML_KIND_ARRAY) {
        buffer_printf(out, "[%td]", value - parent->items);
        return;
    }
    if (parent->parent)
        buffer_put_char(out, '.');
    toml_put_key(out, slice_prefix(toml_slice(value->key), KEY_SHOWN_MAX));
}

void toml_put_time_field(struct buffer *out, const char *field, uint64_t ms)
{
    if (ms > INT64_MAX / NS_PER_MS) {
        buffer_printf(out, "%s = %" PRIu64, field, ms);
        return;
    }
    buffer_put(out, slice_prefix(slice_of(field), strlen(field) - strlen("_ms")));
    buffer_put_text(out, " = \"");
    duration_put_briefly(out, ms);
    buffer_put_char(out, '"');
}
