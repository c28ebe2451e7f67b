#include "load/http_frame.h"

#define LENGTH_FIELD SLICE("content-length:")

/* False if the line's end has not arrived. */
static bool take_line(struct slice *input, struct slice *line)
{
    size_t available = input->size;
    *line = slice_cut(input, '\n');
    if (line->size == available)
        return false;
    if (line->size && line->data[line->size - 1] == '\r')
        line->size--;
    return true;
}

enum http_frame_result http_frame_find(struct slice input, struct http_frame *frame)
{
    if (!take_line(&input, &frame->start_line))
        return HTTP_FRAME_PARTIAL;

    int64_t body_size = 0;
    struct slice line;
    do {
        if (!take_line(&input, &line))
            return HTTP_FRAME_PARTIAL;
        if (!slice_equal_folded(slice_prefix(line, LENGTH_FIELD.size), LENGTH_FIELD))
            continue;
        struct slice value = slice_trim(slice_after(line, LENGTH_FIELD.size));
        if (!slice_to_int64(value, &body_size) || body_size < 0)
            return HTTP_FRAME_BAD;
    } while (line.size);

    if (input.size < (size_t)body_size)
        return HTTP_FRAME_PARTIAL;
    frame->body = slice_prefix(input, (size_t)body_size);
    frame->rest = slice_after(input, (size_t)body_size);
    return HTTP_FRAME_WHOLE;
}
