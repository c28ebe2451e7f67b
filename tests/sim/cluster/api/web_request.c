#include "sim/cluster/api/web_request.h"

#include <stdlib.h>

#include "sim/seeds.h"

#define CHUNK_BYTES 100

static void put_chunks(struct buffer *out, struct slice body)
{
    for (struct slice chunk; (chunk = slice_prefix(body, CHUNK_BYTES)).size;
         body = slice_after(body, chunk.size))
        buffer_printf(out, "%zx\r\n%.*s\r\n", chunk.size, SLICE_PRINT(chunk));
    buffer_put_text(out, "0\r\n\r\n");
}

void web_request_write(struct web_request *request, const char *method, struct slice target,
                       const char *login, struct slice header_lines, struct slice body)
{
    struct buffer *out = &request->bytes;
    buffer_printf(out, "%s %.*s HTTP/1.1\r\nHost: leat\r\n", method, SLICE_PRINT(target));
    if (request->is_chunked)
        buffer_put_text(out, "Transfer-Encoding: chunked\r\n");
    else
        buffer_printf(out, "Content-Length: %zu\r\n", body.size);
    if (request->asks_to_continue)
        buffer_put_text(out, "Expect: 100-continue\r\n");
    if (*login)
        buffer_printf(out, "Authorization: %s\r\n", login);
    buffer_put(out, header_lines);
    buffer_put_text(out, "\r\n");
    (request->is_chunked ? put_chunks : buffer_put)(out, body);
}

bool web_request_take_answer(struct web_request *request, struct slice bytes)
{
    const struct slice length_name = SLICE("Content-Length: ");
    const struct slice go_on = SLICE("HTTP/1.1 100 Continue\r\n\r\n");
    if (request->asks_to_continue && slice_starts_with(bytes, go_on))
        bytes = slice_after(bytes, go_on.size);
    const char *blank = bytes.size ? memmem(bytes.data, bytes.size, "\r\n\r\n", 4) : NULL;
    if (!blank)
        return false;
    struct slice head = slice_prefix(bytes, (size_t)(blank - bytes.data) + 2);
    struct slice body = slice_after(bytes, head.size + 2);
    size_t size = 0;
    for (struct slice rest = head; rest.size;) {
        struct slice line = slice_cut(&rest, '\n');
        if (slice_starts_with(line, length_name))
            size = strtoul(line.data + length_name.size, NULL, 10);
    }
    if (body.size < size)
        return false;
    EXPECT(slice_starts_with(head, SLICE("HTTP/1.1 ")) && body.size == size,
           "an answer is malformed");
    request->status = (unsigned)strtoul(head.data + strlen("HTTP/1.1 "), NULL, 10);
    slice_cut(&head, '\n');
    buffer_put(&request->header_lines, head);
    buffer_put(&request->answer, body);
    (void)buffer_text(&request->answer); /* So that a later call moves no slice of it. */
    return true;
}

bool web_request_says(struct web_request *request, const char *words)
{
    return strstr(buffer_text(&request->answer), words) != NULL;
}

void web_request_free(struct web_request *request)
{
    buffer_free(&request->bytes);
    buffer_free(&request->answer);
    buffer_free(&request->header_lines);
}
