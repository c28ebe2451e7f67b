#include "api/guard/browser.h"

static bool is_from_browser(const struct http_request *request)
{
    const struct slice *agent = http_find_header(request, SLICE("user-agent"));
    return http_find_header(request, SLICE("origin")) ||
           http_find_header(request, SLICE("sec-fetch-site")) ||
           (agent && slice_starts_with(*agent, SLICE("Mozilla/")));
}

static bool has_value(const struct http_request *request, struct slice name)
{
    const struct slice *value = http_find_header(request, name);
    return value && value->size;
}

static bool has_guarded_type(const struct http_request *request)
{
    const struct slice *header = http_find_header(request, SLICE("content-type"));
    struct slice rest = header ? *header : SLICE("");
    struct slice type = slice_trim(slice_cut(&rest, ';'));
    return slice_equal_folded(type, SLICE("application/json")) ||
           slice_equal_folded(type, SLICE("application/octet-stream"));
}

bool browser_may_consume_batch(const struct http_request *request)
{
    return !is_from_browser(request) || has_value(request, SLICE("x-leat-client")) ||
           has_value(request, SLICE("x-narad-client"));
}

bool browser_may_change_state(const struct http_request *request)
{
    bool changes = slice_is(request->method, "POST") || slice_is(request->method, "PUT") ||
                   slice_is(request->method, "PATCH");
    return !changes || browser_may_consume_batch(request) || has_guarded_type(request);
}
