/* web_request.c: words a request as a client would. */
#include "sim/cluster/api/front.h"

void web_request_write(struct web_request *request, const char *method, struct slice target,
                       const char *login, struct slice header_lines, struct slice body)
{
    struct buffer *out = &request->bytes;
    buffer_printf(out, "%s %.*s HTTP/1.1\r\nHost: leat\r\nContent-Length: %zu\r\n", method,
                  SLICE_PRINT(target), body.size);
    if (*login)
        buffer_printf(out, "Authorization: %s\r\n", login);
    buffer_put(out, header_lines);
    buffer_put_text(out, "\r\n");
    buffer_put(out, body);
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
