#include "server/settings_comments.h"

#include "base/slice.h"

/* `text` starts with the opening quote. An unclosed string takes all of it. */
static size_t string_size(struct slice text)
{
    for (size_t i = 1; i < text.size; i++) {
        if (text.data[i] == '"')
            return i + 1;
        if (text.data[i] == '\\')
            i++;
    }
    return text.size;
}

static size_t line_size(struct slice text)
{
    size_t size = 0;
    while (size < text.size && text.data[size] != '\n' && text.data[size] != '\r')
        size++;
    return size;
}

/* 0 if it never ends. */
static size_t block_comment_size(struct slice text)
{
    const char *end = memmem(text.data + 2, text.size - 2, "*/", 2);
    return end ? (size_t)(end + 2 - text.data) : 0;
}

const char *settings_comments_blank(char *text, size_t size)
{
    char *comma = NULL; /* One that follows a value, with no token after it so far. */
    bool after_value = false;
    for (size_t i = 0; i < size;) {
        struct slice rest = {text + i, size - i};
        char c = text[i];
        size_t step = 1;
        if (slice_starts_with(rest, SLICE("//")) || slice_starts_with(rest, SLICE("/*"))) {
            step = rest.data[1] == '/' ? line_size(rest) : block_comment_size(rest);
            if (step == 0)
                return rest.data;
            memset(text + i, ' ', step);
        } else if (c != ' ' && c != '\t' && c != '\r' && c != '\n') {
            if (comma && (c == '}' || c == ']'))
                *comma = ' ';
            comma = c == ',' && after_value ? text + i : NULL;
            after_value = c != '{' && c != '[' && c != ',' && c != ':';
            if (c == '"')
                step = string_size(rest);
        }
        i += step;
    }
    return NULL;
}
