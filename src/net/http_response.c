#include "net/http_response.h"

#include <stdio.h>

#include "base/invariant.h"

/* The commonest come first. */
static const struct {
    unsigned status;
    const char *reason;
} reasons[] = {
    {202, "Accepted"},
    {200, "OK"},
    {204, "No Content"},
    {201, "Created"},
    {301, "Moved Permanently"},
    {304, "Not Modified"},
    {307, "Temporary Redirect"},
    {308, "Permanent Redirect"},
    {400, "Bad Request"},
    {401, "Unauthorized"},
    {403, "Forbidden"},
    {404, "Not Found"},
    {405, "Method Not Allowed"},
    {408, "Request Timeout"},
    {409, "Conflict"},
    {410, "Gone"},
    {412, "Precondition Failed"},
    {413, "Content Too Large"},
    {415, "Unsupported Media Type"},
    {421, "Misdirected Request"},
    {422, "Unprocessable Content"},
    {429, "Too Many Requests"},
    {431, "Request Header Fields Too Large"},
    {500, "Internal Server Error"},
    {501, "Not Implemented"},
    {502, "Bad Gateway"},
    {503, "Service Unavailable"},
    {504, "Gateway Timeout"},
    {507, "Insufficient Storage"},
};

static const char *reason_of(unsigned status)
{
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        if (reasons[i].status == status)
            return reasons[i].reason;
    }
    return "";
}

/* The names are English, as Leat never sets a locale. */
static void word_date(struct http_date *date, time_t now)
{
    struct tm utc = {0};
    gmtime_r(&now, &utc);
    date->size = strftime(date->line, sizeof date->line, "Date: %a, %d %b %Y %T GMT\r\n", &utc);
    INVARIANT(date->size > 0);
    date->second = now;
}

struct slice http_date_line(struct http_date *date, time_t now)
{
    if (date->second != now || date->size == 0)
        word_date(date, now);
    return (struct slice){date->line, date->size};
}

bool http_status_has_body(unsigned status)
{
    return status != 204 && status != 304;
}

static void put_line(struct buffer *out, struct slice start, const char *rest)
{
    buffer_put(out, start);
    buffer_put_text(out, rest);
    buffer_put(out, SLICE("\r\n"));
}

void http_response_put_head(struct buffer *out, const struct http_response *response)
{
    buffer_put(out, SLICE("HTTP/1.1 "));
    buffer_put_decimal(out, response->status);
    put_line(out, SLICE(" "), reason_of(response->status));
    buffer_put(out, response->date_line);
    buffer_put(out, response->header_lines);
    if (response->connection)
        put_line(out, SLICE("Connection: "), response->connection);
    if (http_status_has_body(response->status)) {
        if (response->content_type)
            put_line(out, SLICE("Content-Type: "), response->content_type);
        buffer_put(out, SLICE("Content-Length: "));
        buffer_put_decimal(out, response->body_bytes);
        buffer_put(out, SLICE("\r\n"));
    }
    buffer_put(out, SLICE("\r\n"));
}
