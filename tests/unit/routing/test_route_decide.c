/* Which ports get a message, by examples. */
#include "routing/route.h"
#include "support/route_text.h"
#include "support/unit.h"

static struct route *route_of(const char *before, const char *middle, const char *after)
{
    struct buffer text = {0};
    buffer_printf(&text, "{'from':'a',%s%s%s}", before, middle, after);
    struct route *route = route_parse(with_double_quotes(&text), NULL);
    if (!route)
        fail_msg("refused: %s", buffer_text(&text));
    buffer_free(&text);
    return route;
}

static struct route *filtering(const char *filter)
{
    return route_of("'mode':'clone','ports':{'all':{'to':'b'},'some':{'to':'c','when':", filter,
                    "}}");
}

static struct route_verdict decide(const struct route *route, const char *payload, uint64_t turn)
{
    struct buffer text = {0};
    struct buffer headers = {0};
    struct buffer scratch = {0};
    buffer_put_text(&text, payload);
    record_put_header(&headers, SLICE("empty"), SLICE(""));
    record_put_header(&headers, SLICE("a.region"), SLICE("eu"));
    struct record record = {.payload = with_double_quotes(&text),
                            .subject = SLICE("orders.7.new"),
                            .headers = buffer_slice(&headers)};
    if (turn)
        record.key = SLICE("user-7");
    struct route_verdict verdict = route_decide(route, &record, turn, &scratch);
    buffer_free(&scratch);
    buffer_free(&headers);
    buffer_free(&text);
    return verdict;
}

#define IS(field, op, value) "{'field':'" field "','op':'" op "','value':" value "}"

static const struct {
    const char *filter;
    const char *payload;
    bool passes;
} filter_cases[] = {
    {IS("a", "==", "1"), "\xef\xbb\xbf {'a' : 1.0}\n", true},
    {IS("a", "==", "1"), "{'a':'1'}", false},
    {IS("a", "==", "1"), "{'a':[1]}", false},
    {IS("a", "==", "1"), "{'a':1,}", false},
    {IS("a", "==", "1"), "{'a':1} x", false},
    {IS("a", "==", "1"), "{'a':1,'b':'\xff'}", false},
    {IS("a", "==", "1"), "", false},
    {IS("a", "==", "null"), "{'a':null}", true},
    {IS("a", "==", "null"), "{}", false},
    {IS("a", "==", "'\xc3\xa9'"), "{'\\u0061':'\\u00e9','\\u0062':0}", true},
    {IS("a", "==", "2"), "{'a':1,'a':2}", true},
    {IS("a.b", "exists", "true"), "{'a':{'b':1},'a':{}}", false},
    {IS("a.b", "exists", "true"), "{'a.b':1}", false},
    {IS("/a.b/c~1~0/", "==", "1"), "{'a.b':{'c/~':{'':1}}}", true},
    {IS("a.1.b", "==", "2"), "{'a':[{'b':1},{'b':2}]}", true},
    {IS("a.1.b", "==", "2"), "{'a':{'1':{'b':2}}}", true},
    {IS("01", "exists", "true"), "[0,1]", false},
    {IS("+1", "exists", "true"), "[0,1]", false},
    {IS("a", "!=", "1"), "{'a':{}}", true},
    {IS("a", "!=", "1"), "{}", false},
    {"{'not':" IS("a", "==", "1") "}", "text", true},
    {IS("a", ">", "9007199254740992"), "{'a':9007199254740993}", true},
    {IS("a", ">=", "100"), "{'a':'200'}", false},
    {IS("a", "<", "'2025-01'"), "{'a':'2024-12-31'}", true},
    {IS("a", "in", "[1,'x',null]"), "{'a':null}", true},
    {IS("a", "in", "[1,'x',null]"), "{}", false},
    {IS("a", "prefix", "'1'"), "{'a':12}", false},
    {IS("a", "exists", "true"), "{'a':null}", true},
    {IS("a", "exists", "false"), "text", true},
    {IS("a", "matches", "'x.>'"), "{'a':'x.y.z'}", true},
    {IS("$subject", "matches", "'orders.*.new'"), "text", true},
    {IS("$subject", "matches", "'orders.*'"), "text", false},
    {IS("$key", "prefix", "'user-'"), "text", true},
    {IS("$header.A.Region", "==", "'eu'"), "text", true},
    {IS("$header.empty", "==", "''"), "text", true},
    {IS("$header.other", "exists", "true"), "text", false},
    {IS("/$key", "==", "1"), "{'$key':1}", true},
    {"{'all':[" IS("a", "==", "'\\t'") "," IS("b", "==", "'\\n'") "]}", "{'a':'\\t','b':'\\n'}",
     true},
};

TEST(a_filter_thins_only_its_own_port)
{
    for (size_t i = 0; i < COUNT_OF(filter_cases); i++) {
        struct route *route = filtering(filter_cases[i].filter);
        struct route_verdict verdict = decide(route, filter_cases[i].payload, 1);
        if (verdict.chosen != 3 || verdict.passed != (filter_cases[i].passes ? 3 : 1))
            fail_msg("%s on %s", filter_cases[i].filter, filter_cases[i].payload);
        route_free(route);
    }
}

TEST(a_message_without_a_key_lacks_that_field)
{
    struct route *route = filtering(IS("$key", "exists", "true"));
    assert_int_equal(decide(route, "{}", 0).passed, 1);
    route_free(route);
}

TEST(only_a_path_reads_the_payload)
{
    struct route *by_key = filtering(IS("$key", "exists", "true"));
    struct route *by_path = filtering(IS("key", "exists", "true"));
    assert_int_equal(by_key->passes, 0);
    assert_true(by_path->passes > 0);
    route_free(by_key);
    route_free(by_path);
}

TEST(the_most_ports_each_get_a_turn_or_a_clone)
{
    struct buffer ports = {0};
    for (size_t port = 0; port < ROUTE_PORTS_MAX; port++)
        buffer_printf(&ports, "%s'p%zu':{'to':'b'}", port ? "," : "", port);
    struct route *clone = route_of("'mode':'clone','ports':{", buffer_text(&ports), "}");
    struct route *turns = route_of("'mode':'round-robin','ports':{", buffer_text(&ports), "}");
    assert_int_equal(decide(clone, "x", 0).passed, UINT64_MAX);
    for (uint64_t turn = 0; turn < 200; turn++) {
        struct route_verdict verdict = decide(turns, "x", turn);
        assert_int_equal(verdict.chosen, (uint64_t)1 << turn % ROUTE_PORTS_MAX);
        assert_int_equal(verdict.passed, verdict.chosen);
    }
    route_free(clone);
    route_free(turns);
    buffer_free(&ports);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_filter_thins_only_its_own_port),
        cmocka_unit_test(a_message_without_a_key_lacks_that_field),
        cmocka_unit_test(only_a_path_reads_the_payload),
        cmocka_unit_test(the_most_ports_each_get_a_turn_or_a_clone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
