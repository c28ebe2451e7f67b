/* Reading and writing routes: their one spelling, their faults and their limits. */
#include "routing/filter.h"
#include "routing/route.h"
#include "support/assert_slice.h"
#include "support/route_text.h"

#define CLONE "{'from':'a','mode':'clone','ports':"
#define TWO_PORTS "{'p':{'to':'b'},'q':{'to':'c'}},"
#define SORT "{'from':'a','mode':'conditional','field':'f','fallback':'z','ports':{'z':{'to':'b'},"
#define PORT(members) CLONE "{'p':{'to':'b'," members "}}}"
#define WHEN(filter) PORT("'when':" filter)
#define FIELD(text) WHEN("{'op':'exists','field':'" text "'}")

/* A line for each fault: "pointer: problem (fix)". */
struct transcript {
    struct fault_sink sink;
    struct buffer lines;
    size_t count;
};

static void record_fault(struct fault_sink *sink, const struct fault *fault)
{
    struct transcript *transcript = CONTAINER_OF(sink, struct transcript, sink);
    assert_true(*fault->fix);
    buffer_printf(&transcript->lines, "%s: %s (%s)\n", fault->pointer, fault->problem, fault->fix);
    transcript->count++;
}

/* Empties `text`. Its faults must hold `words`, in which ^ stands for the start of the first. */
static void assert_faults(struct buffer *text, size_t count, const char *words)
{
    struct transcript transcript = {.sink = {record_fault}};
    struct buffer wanted = {0};
    buffer_put_text(&wanted, words);
    with_double_quotes(&wanted);
    buffer_put_char(&transcript.lines, '^');
    struct route *route = route_parse(with_double_quotes(text), &transcript.sink);
    if (transcript.count != count || !strstr(buffer_text(&transcript.lines), buffer_text(&wanted)))
        fail_msg("%.200s\nwanted %zu with %s, got\n%.600s", buffer_text(text), count, words,
                 buffer_text(&transcript.lines));
    assert_int_equal(route == NULL, count > 0);
    route_free(route);
    route = route_parse(buffer_slice(text), NULL);
    assert_int_equal(route == NULL, count > 0);
    route_free(route);
    buffer_free(&transcript.lines);
    buffer_free(&wanted);
    buffer_reset(text, 0);
}

TEST(a_route_is_written_in_one_way)
{
    static const char *const cases[][2] = {
        {"\xef\xbb\xbf {'ports': {'z': {'carry': 'payload', 'delay_ms': 0, 'to': '\\u0062'},\r\n"
         "'p': {'when': null, 'carry': 'signal', 'delay_ms': 31536000000, 'to': 'c'}}, 'start': "
         "null, 'mode': 'round-robin', 'from': 'a', 'name': 'r', 'paused': true, 'accounts': {}}",
         "{'from':'a','mode':'round-robin','start':'latest','ports':{'z':{'to':'b'},"
         "'p':{'to':'c','delay_ms':31536000000,'carry':'signal'}}}"},
        {SORT "'p':{'match':['y',1.0,null,'x',1,true],'to':'c'}},'start':'earliest'}",
         "{'from':'a','mode':'conditional','field':'f','fallback':'z','start':'earliest','ports':"
         "{'z':{'to':'b'},'p':{'to':'c','match':['y',1,null,'x',true]}}}"},
        {WHEN("{'all':[{'not':{'op':'exists','field':'/a~1b','value':true}},{'any':[{'value':"
              "[2,1],'op':'in','field':'n'}]},{'field':'$key','op':'exists','value':false}]}"),
         "{'from':'a','mode':'clone','start':'latest','ports':{'p':{'to':'b','when':{'all':[{'not':"
         "{'field':'/a~1b','op':'exists'}},{'any':[{'field':'n','op':'in','value':[2,1]}]},"
         "{'field':'$key','op':'exists','value':false}]}}}}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t source = 0; source < 2; source++) {
            struct buffer text = {0};
            struct buffer out = {0};
            buffer_put_text(&text, cases[i][source]);
            struct route *route = route_parse(with_double_quotes(&text), NULL);
            assert_non_null(route);
            buffer_reset(&text, 0);
            buffer_put_text(&text, cases[i][1]);
            route_put(&out, route);
            ASSERT_SLICE(buffer_slice(&out), with_double_quotes(&text));
            route_free(route);
            buffer_free(&out);
            buffer_free(&text);
        }
    }
}

static const char *const single_faults[][2] = {
    {"", "^: invalid JSON at line 1, column 1: unexpected end"},
    {"{\n 'from' 'a'}", "^: invalid JSON at line 2, column 9"},
    {"[]", "^: must be an object"},
    {"{'mode':'clone','ports':{'p':{'to':'b'}}}", "^: 'from' is required"},
    {"{'from':'a b','mode':'clone','ports':{'p':{'to':'b'}}}", "^/from: not a topic"},
    {"{'from':'a','ports':{'p':{'to':'b','match':[1]}}}", "^: 'mode' is required"},
    {"{'from':'a','mode':'round_robin','ports':{'p':{'to':'b'}}}", "mean 'round-robin'?"},
    {"{'from':'a','mode':'x','field':'f','fallback':'p','ports':{'p':{'to':'b'},'q':{'to':'b'}}}",
     "^/mode: unknown value (use 'clone', 'round-robin' or 'conditional')"},
    {"{'from':'a','mode':'clone'}", "^: 'ports' is required"},
    {CLONE "[]}", "^/ports: must be an object"},
    {CLONE "{}}", "^/ports: a route needs at least one port"},
    {CLONE "{'p':{'to':'b'}},'strat':1}", "^/strat: unknown key (did you mean 'start'?)"},
    {CLONE "{'p':{'to':'b'}},'from':'a'}", "^/from: the key is given twice"},
    {CLONE "{'p':{'to':'b'}},'start':0}", "^/start: must be a string"},
    {CLONE TWO_PORTS "'validate':[]}", "^/validate: must be an object"},
    {CLONE TWO_PORTS "'validate':{'invalid':'q'}}", "^/validate: 'schema' is required"},
    {CLONE TWO_PORTS "'validate':{'schema':{}}}", "^/validate: 'invalid' is required"},
    {CLONE TWO_PORTS "'validate':{'schema':false,'invalid':'q'}}", "^/validate/schema: "},
    {CLONE TWO_PORTS "'validate':{'schema':{},'invalid':'x'}}",
     "^/validate/invalid: no port has this name"},
    {CLONE "{'p':{'to':'b'}},'validate':{'schema':{},'invalid':'p'}}",
     "^/validate/invalid: this is the only port"},
    {CLONE "{'p':{'to':'b'},'q':{'to':'c','when':{'field':'a','op':'exists'}}},"
           "'validate':{'schema':{},'invalid':'q'}}",
     "^/validate/invalid: this port takes all that is invalid"},
    {CLONE "{'p':{'to':'b'}},'field':'f'}", "^/field: only a conditional route"},
    {CLONE "{'p':{'to':'b'}},'fallback':'p'}", "^/fallback: only a conditional route"},
    {CLONE "{'p':{'to':'b'},'\\u0070':{'to':'c'}}}", "^/ports/p: two ports have this name"},
    {CLONE "{'a/~':{'to':'b'}}}", "^/ports/a~1~0: not a port"},
    {CLONE "{'':{'to':'b'}}}", "^/ports/: not a port"},
    {CLONE "{'p':'b'}}", "^/ports/p: must be an object"},
    {CLONE "{'p':{}}}", "^/ports/p: 'to' is required"},
    {CLONE "{'p':{'to':'b\\u0000'}}}", "^/ports/p/to: not a topic"},
    {PORT("'delay':1"), "^/ports/p/delay: unknown key (did you mean 'delay_ms'?)"},
    {PORT("'delay_ms':-1"), "^/ports/p/delay_ms: must be a whole number from 0 to 31536000000"},
    {PORT("'delay_ms':31536000001"), "^/ports/p/delay_ms: "},
    {PORT("'delay_ms':'1h'"), "^/ports/p/delay_ms: "},
    {PORT("'carry':'signals'"), "^/ports/p/carry: unknown value (did you mean 'signal'?)"},
    {PORT("'match':[1]"), "^/ports/p/match: only a conditional route"},
    {"{'from':'a','mode':'conditional','field':'f','ports':{'p':{'to':'b'}}}",
     "^: 'fallback' is required"},
    {"{'from':'a','mode':'conditional','fallback':'p','ports':{'p':{'to':'b'}}}",
     "^: 'field' is required"},
    {"{'from':'a','mode':'conditional','field':'f','fallback':'rst','ports':{'rest':{'to':'b'}}}",
     "^/fallback: no port has this name (did you mean 'rest'?)"},
    {SORT "'p':{'to':'b'}}}", "^/ports/p: no message can reach"},
    {SORT "'p':{'to':'b','match':[]}}}", "^/ports/p: no message can reach"},
    {SORT "'p':{'to':'b','match':'x'}}}", "^/ports/p/match: must be an array"},
    {SORT "'p':{'to':'b','match':[[1]]}}}", "^/ports/p/match/0: must be a string, a number"},
    {SORT "'p':{'to':'b','match':[1e1000000000000000]}}}", "0: the exponent is out of range"},
    {SORT "'p':{'to':'b','match':[1]},'q':{'to':'b','match':['1',1.0]}}}",
     "^/ports/q/match/1: the port 'p' matches this value too"},
    {SORT "'p':{'to':'b','match':[1],'when':{}}}}", "^/ports/p/when: only a clone route"},
    {WHEN("'x'"), "^/ports/p/when: must be an object"},
    {WHEN("{'field':'f','value':1}"), "^/ports/p/when: 'op' is required"},
    {WHEN("{'field':'f','op':'=='}"), "^/ports/p/when: 'value' is required"},
    {WHEN("{'field':'f','op':'=','value':1}"), "/op: unknown value (did you mean '=='?)"},
    {WHEN("{'field':'f','op':'all','value':1}"), "/op: unknown value"},
    {WHEN("{'field':'f','op':'<','value':null}"), "/value: only numbers and strings"},
    {WHEN("{'field':'f','op':'in','value':1}"), "/value: must be an array"},
    {WHEN("{'field':'f','op':'in','value':[]}"), "/value: the list is empty"},
    {WHEN("{'field':'f','op':'prefix','value':1}"), "/value: must be a string"},
    {WHEN("{'field':'f','op':'exists','value':1}"), "/value: 'exists' takes only"},
    {WHEN("{'field':'f','op':'matches','value':'>.a'}"), "/value: not a subject pattern"},
    {WHEN("{'field':'$key','op':'in','value':['1',1]}"), "/value/1: must be a string"},
    {WHEN("{'any':[]}"), "^/ports/p/when/any: the list is empty"},
    {WHEN("{'all':[{'not':[]}]}"), "^/ports/p/when/all/0/not: must be an object"},
    {WHEN("{'op':'==','not':{'field':'f','op':'exists'}}"), "/op: cannot stand beside 'not'"},
    {FIELD(""), "^/ports/p/when/field: a field is 1 to 256 bytes"},
    {FIELD("a\\u0000"), "without NUL"},
    {FIELD("a..b"), "an empty step"},
    {FIELD("a."), "an empty step"},
    {FIELD("a[0]"), "no brackets"},
    {FIELD("/a~"), "starts an escape"},
    {FIELD("/a~2"), "starts an escape"},
    {FIELD("$.a"), "only $key, $subject and $header"},
    {FIELD("$header."), "only $key, $subject and $header"},
};

TEST(one_mistake_is_one_fault)
{
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(single_faults); i++) {
        buffer_put_text(&text, single_faults[i][0]);
        assert_faults(&text, 1, single_faults[i][1]);
    }
}

TEST(no_fault_hides_another)
{
    struct buffer text = {0};
    buffer_put_text(&text, "{'form':'a','mode':'clone','start':'now','ports':{'p q':{'delay_ms':-1,"
                           "'when':{'all':[{'field':'','op':'<','value':true},7]}},'r':{'to':1}}}");
    assert_faults(&text, 10, "^/form: unknown key (did you mean 'from'?)");

    buffer_put_text(&text, CLONE "{'p':{'to':'b'}}");
    for (size_t i = 0; i < 2 * ROUTE_FAULTS_MAX; i++)
        buffer_put_text(&text, ",'x':0");
    buffer_put_char(&text, '}');
    assert_faults(&text, ROUTE_FAULTS_MAX, "^/x: unknown key");
}

/* The text is `before`, `count` items, `middle`, as many closers, and `after`. An item's # is its
 * number. One more than `count` is too many. */
static const struct limit {
    size_t count;
    const char *words;
    const char *before, *item, *middle, *closer, *after;
} limits[] = {
    {ROUTE_PORTS_MAX - 1, "at most 64 ports", CLONE "{", "'p#':{'to':'b'},", "'p':{'to':'b'}", "",
     "}}"},
    {ROUTE_PORT_NAME_MAX, "at most 64 characters", CLONE "{'", "p", "", "", "':{'to':'b'}}}"},
    {ROUTE_VALUES_MAX - 1, "at most 4096 values", SORT "'p':{'to':'b','match':[", "#,", "-1", "",
     "]}}}"},
    {FILTER_DEPTH_MAX - 1, "at most 16 levels",
     CLONE "{'p':{'to':'b','when':", "{'not':", "{'field':'f','op':'exists'}", "}", "}}}"},
    {FILTER_NODES_MAX - 2, "at most 256 parts", CLONE "{'p':{'to':'b','when':{'all':[",
     "{'field':'f','op':'<','value':#},", "{'field':'/f','op':'exists'}", "", "]}}}}"},
    {FIELDS_MAX - 1, "at most 64 different fields", CLONE "{'p':{'to':'b','when':{'all':[",
     "{'field':'f.#','op':'exists'},{'field':'/f/#','op':'exists'},",
     "{'field':'$key','op':'exists'}", "", "]}}}}"},
    {FIELD_DEPTH_MAX, "at most 16 steps", CLONE "{'p':{'to':'b','when':{'op':'exists','field':'",
     "/", "", "", "'}}}}"},
    {FIELD_BYTES_MAX, "1 to 256 bytes", CLONE "{'p':{'to':'b','when':{'op':'exists','field':'", "f",
     "", "", "'}}}}"},
    {ROUTE_BYTES_MAX - sizeof(SORT "'p':{'to':'b','match':['']}},'start':'latest'}") + 1,
     "at most 65536 bytes", SORT "'p':{'to':'b','match':['", "x", "", "", "']}}}"},
    {ROUTE_SOURCE_BYTES_MAX - sizeof(CLONE "{'p':{'to':'b'}}}") + 1, "longer than 262144", CLONE,
     " ", "", "", "{'p':{'to':'b'}}}"},
};

static void put_at_size(struct buffer *text, const struct limit *limit, size_t count)
{
    buffer_put_text(text, limit->before);
    for (size_t number = 0; number < count; number++) {
        for (const char *at = limit->item; *at; at++) {
            if (*at == '#')
                buffer_put_decimal(text, number);
            else
                buffer_put_char(text, *at);
        }
    }
    buffer_put_text(text, limit->middle);
    for (size_t number = 0; number < count; number++)
        buffer_put_text(text, limit->closer);
    buffer_put_text(text, limit->after);
}

TEST(each_limit_is_exact)
{
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        put_at_size(&text, &limits[i], limits[i].count);
        assert_faults(&text, 0, "");
        put_at_size(&text, &limits[i], limits[i].count + 1);
        assert_faults(&text, 1, limits[i].words);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_route_is_written_in_one_way),
        cmocka_unit_test(one_mistake_is_one_fault),
        cmocka_unit_test(no_fault_hides_another),
        cmocka_unit_test(each_limit_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
