/* fuzz_route.c: a route takes any bytes, and reads back what it writes. What follows the first NUL
 * is a message for it, which must reach its ports in the way that the mode promises. */
#include "base/invariant.h"
#include "fuzz/fuzz.h"
#include "routing/route.h"

static const char sample[] =
    "{\"from\":\"a\",\"mode\":\"clone\",\"ports\":{\"p\":{\"to\":\"b\",\"when\":{\"any\":["
    "{\"field\":\"a.0.b\",\"op\":\">\",\"value\":1.5},{\"field\":\"/a\",\"op\":\"in\",\"value\":"
    "[1,\"x\",null]},{\"field\":\"b\",\"op\":\"matches\",\"value\":\"x.>\"}]}}}}";

struct counter {
    struct fault_sink sink;
    size_t count;
};

static void count_fault(struct fault_sink *sink, const struct fault *fault)
{
    INVARIANT((!*fault->pointer || *fault->pointer == '/') && *fault->problem && *fault->fix);
    CONTAINER_OF(sink, struct counter, sink)->count++;
}

static void check_route(struct slice json, const struct record *record)
{
    struct counter counter = {.sink = {count_fault}};
    struct route *route = route_parse(json, &counter.sink);
    INVARIANT((route == NULL) == (counter.count > 0));
    if (!route)
        return;
    struct buffer written = {0};
    struct buffer scratch = {0};
    route_put(&written, route);
    struct route *again = route_parse(buffer_slice(&written), NULL);
    INVARIANT(again);
    route_put(&scratch, again);
    INVARIANT(slice_equal(buffer_slice(&written), buffer_slice(&scratch)));

    struct route_verdict verdict = route_decide(route, record, json.size, &scratch);
    size_t chosen = (size_t)__builtin_popcountll(verdict.chosen);
    INVARIANT(chosen == (route->mode == ROUTE_CLONE ? route->port_count : 1));
    INVARIANT((verdict.passed & ~verdict.chosen) == 0);
    INVARIANT(verdict.passed == route_decide(again, record, json.size, &scratch).passed);
    buffer_free(&scratch);
    buffer_free(&written);
    route_free(again);
    route_free(route);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice rest = {(const char *)data, size};
    struct slice json = slice_cut(&rest, '\0');
    check_route(json, &(struct record){.payload = rest, .key = rest, .headers = rest});
    check_route(slice_of(sample), &(struct record){.payload = json});

    /* Chance alone would seldom get as far as a filter. */
    struct buffer wrapped = {0};
    buffer_put_text(&wrapped, "{\"from\":\"a\",\"mode\":\"clone\",\"ports\":{\"p\":{\"to\":\"b\","
                              "\"when\":");
    buffer_put(&wrapped, json);
    buffer_put_text(&wrapped, "}}}");
    check_route(buffer_slice(&wrapped), &(struct record){.payload = rest, .subject = rest});
    buffer_free(&wrapped);
    return 0;
}
