/* test_checking.c: verdicts and reasons. The official suite has many more: make conformance. */
#include "support/assert_slice.h"
#include "unit/schema/verdicts.h"

TEST(a_payload_is_one_json_value)
{
    struct buffer text = {0};
    assert_valid("true", " null ");
    assert_verdict("true", "", "not valid JSON");
    assert_verdict("{}", "1 2", "after the value");
    assert_verdict("{}", "\xef\xbb\xbf{}", "byte-order mark");
    assert_verdict("{}", "'a\nb'", "control character");
    assert_verdict("{}", "'\xff'", "invalid UTF-8");
    assert_verdict("{}", "{'a':1,'a':", "unexpected end");
    assert_valid("{}", "[1e1000,1E-0001000]");
    assert_verdict("{}", "[0e-1001]", "exponent beyond");
    assert_valid("{'items':{'$ref':'#'}}", nested(&text, "[", "", "]", 256));
    assert_verdict("{}", nested(&text, "[", "", "]", 257), "payload nests deeper than 256 levels");
    buffer_free(&text);
}

TEST(of_repeated_keys_the_last_counts)
{
    const char *const one_integer = "{'properties':{'a':{'type':'integer'}},'maxProperties':1}";
    struct buffer text = {0};
    assert_valid(one_integer, "{'a':['x'],'a':{},'\\u0061':1}");
    assert_verdict(one_integer, "{'a':1,'a':'x'}", "at '/a': got string");
    assert_valid(one_integer, repeated(&text, "{", "'a':'@',", 100, "'a':1}"));
    assert_verdict("{'required':['a','b']}", "{'a':1,'a':1}", "missing property 'b'");
    assert_valid("{'const':{'a':2,'b':3}}", "{'b':3,'a':1,'a':2}");
    assert_valid("{'type':'null','type':'integer'}", "1");
    buffer_free(&text);
}

TEST(numbers_are_exact)
{
    assert_verdict("{'multipleOf':2}", "9007199254740993", "multipleOf");
    assert_verdict("{'maximum':9007199254740992}", "9007199254740993", "maximum");
    assert_verdict("{'exclusiveMinimum':1e400}", "10e399", "exclusiveMinimum");
    assert_valid("{'items':{'type':'integer'}}", "[3.0,2e3,1e400,-0.0,1.25e2,100e-2]");
    assert_verdict("{'type':'integer'}", "1.0000000000000000000001", "got number, want integer");
    assert_valid("{'items':{'multipleOf':0.01}}", "[19.99,0,-0.07,1e1000]");
    assert_verdict("{'multipleOf':3}", "1e1000", "multipleOf");
    assert_valid("{'multipleOf':1267650600228229401496703205376}", "1e100"); /* 2^100 */
    assert_verdict("{'multipleOf':1267650600228229401496703205376}", "1e99", "multipleOf");
    assert_valid("{'enum':[10,[{'a':0}]]}", "[{'a':-0.0}]");
    assert_verdict("{'uniqueItems':true}", "[1,'1',true,[10],[1e1]]", "items at 3 and 4 are equal");
    assert_verdict("{" DRAFT_04 ",'minimum':1,'exclusiveMinimum':true}", "1", "exclusiveMinimum");
}

TEST(lengths_count_code_points)
{
    assert_valid("{'minLength':3,'maxLength':3}", "'é😀\\ud83d\\ude00'");
    assert_verdict("{'minLength':2}", "'😀'", "minLength: got 1, want 2");
}

TEST(a_reason_has_a_line_for_each_violation)
{
    struct schema *schema =
        vetted("{'properties':{'lux':{'type':'integer'},'a/"
               "b':{'items':{'anyOf':[{'type':['null','array']},{'enum':['x',2]}]}}},"
               "'required':['id'],'additionalProperties':false}");
    struct schema_checker *checker = schema_checker_new();
    struct buffer reason = {0};
    assert_false(
        schema_check(schema, checker, SLICE("{\"lux\":\"7\",\"a/b\":[2,3],\"x\\ny\":0}"), &reason));
    ASSERT_TEXT(buffer_slice(&reason), "- at '/lux': got string, want integer\n"
                                       "- at '/a~1b/1': 'anyOf' failed\n"
                                       "  - at '/a~1b/1': got number, want null or array\n"
                                       "  - at '/a~1b/1': value must be one of 'x', 2\n"
                                       "- at '': additional properties 'x\\x0ay' not allowed\n"
                                       "- at '': missing property 'id'");
    buffer_free(&reason);
    schema_checker_free(checker);
    schema_release(schema);
}

TEST(each_keyword_can_pass_and_fail)
{
    const char *cases[][4] = {
        {"{'oneOf':[{'minimum':1},{'minimum':2}]}", "1", "2", "subschemas 0, 1 matched"},
        {"{'not':{'const':1}}", "2", "1", "'not' failed"},
        {"{'if':{'minimum':5},'then':{'const':7},'else':{'const':1}}", "1", "6", "must be 7"},
        {"{'pattern':'b+$'}", "'abb'", "'ba'", "'ba' does not match pattern 'b+$'"},
        {"{'prefixItems':[true],'items':false}", "[1]", "[1,2]", "at '/1': false schema"},
        {("{" DRAFT_07 ",'items':[true],'additionalItems':false}"), "[1]", "[1,2]", "at '/1'"},
        {"{'contains':{'const':1}}", "[0,1]", "[0]", "no items match"},
        {"{'contains':true,'minContains':0,'maxContains':1}", "[]", "[1,2]", "maxContains: got 2"},
        {"{'minItems':1}", "[0]", "[]", "minItems: got 0, want 1"},
        {"{'propertyNames':{'maxLength':1}}", "{'a':1}", "{'ab':1}", "propertyName 'ab'"},
        {"{'patternProperties':{'^a':false}}", "{'ba':1}", "{'ab':1}", "at '/ab'"},
        {"{'dependentRequired':{'a':['b']}}", "{'b':1}", "{'a':1}", "'b', required if 'a' exists"},
        {"{'dependentSchemas':{'a':{'minProperties':2}}}", "{'b':1}", "{'a':1}", "minProperties"},
        {("{" DRAFT_07 ",'dependencies':{'a':['b'],'c':false}}"), "{'a':1,'b':1}", "{'c':1}",
         "false"},
        {("{" DRAFT_07 ",'$ref':'#x','const':3,'definitions':{'a':{'$id':'#x','const':1}}}"), "1",
         "3", "must be 1"},
        {"{'anyOf':[{'properties':{'a':{'const':1}}},true],'unevaluatedProperties':false}",
         "{'a':1}", "{'a':2}", "at '/a'"},
        {"{'contains':{'const':1},'unevaluatedItems':{'const':2}}", "[2,1]", "[1,3]", "at '/1'"},
        {"{'$ref':'#/$defs/a~1%25','$defs':{'a/%':{'const':1}}}", "1", "2", "must be 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_valid(cases[i][0], cases[i][1]);
        assert_verdict(cases[i][0], cases[i][2], cases[i][3]);
    }
}

TEST(a_dynamic_reference_takes_the_outermost_anchor_in_scope)
{
    const char *const lists = "{'properties':{'strict':{'$ref':'#/$defs/outer'},'loose':{'$ref':'#/"
                              "$defs/outer/$defs/list'}},"
                              "'$defs':{'outer':{'$id':'outer','$ref':'#/$defs/list','$defs':{"
                              "'item':{'$dynamicAnchor':'item','type':'string'},"
                              "'list':{'$id':'list','items':{'$dynamicRef':'#item'},'$defs':{'item'"
                              ":{'$dynamicAnchor':'item'}}}}}}}";
    assert_valid(lists, "{'strict':['a'],'loose':[1]}");
    assert_verdict(lists, "{'strict':[1]}", "at '/strict/0': got number, want string");
    assert_verdict(
        "{" DRAFT_2019 ",'$recursiveAnchor':true,'maxItems':1,'$ref':'#/$defs/a',"
        "'$defs':{'a':{'$id':'a','$recursiveAnchor':true,'items':{'$recursiveRef':'#'}}}}",
        "[[1,2]]", "at '/0': maxItems");
}

TEST(a_cycle_fails_where_it_loops)
{
    assert_verdict("{'$ref':'#'}", "1", "loop");
    assert_verdict("{'allOf':[{'$ref':'#'}]}", "1", "loop");
    assert_valid("{'anyOf':[{'$ref':'#'},{'type':'null'}]}", "null");
    assert_verdict("{'anyOf':[{'$ref':'#'},{'type':'null'}]}", "1", "loop");
    assert_valid("{'properties':{'a':{'$ref':'#/properties/a'}}}", "{'b':1}");
}

TEST(formats_are_enforced_in_every_draft)
{
    const char *cases[][3] = {
        {"date", "2024-02-29", "2100-02-29"},
        {"time", "15:59:60.5-08:00", "23:59:60+01:00"},
        {"date-time", "2026-01-02T03:04:05Z", "2026-01-02 03:04:05Z"},
        {"duration", "P1M2DT3H", "P1Y2W"},
        {"email", "a.b+c@[IPv6:::1]", "a..b@example.com"},
        {"idn-email", "zoë@bücher.example", "zoë"},
        {"hostname", "xn--bcher-kva.example", "bücher.example"},
        {"idn-hostname", "bücher。example", "bü_cher.example"},
        {"ipv4", "10.0.0.255", "10.0.0.01"},
        {"ipv6", "1::ffff:1.2.3.4", "1::2::3"},
        {"uri", "https://u:p@[::1]:80/a%20b?c#d", "/a"},
        {"uri-reference", "../a?b", "a b"},
        {"iri", "https://bücher.example/ü", "ü"},
        {"iri-reference", "ü#ü", "ü#ü#"},
        {"uri-template", "/a{/b*,c:3}", "/a{b"},
        {"json-pointer", "/a~0/", "/a~2"},
        {"relative-json-pointer", "10#", "01/a"},
        {"regex", "(?<=a)[b-d]{1,2}?", "[d-b]"},
        {"uuid", "123e4567-e89b-12d3-A456-426614174000", "123e4567e89b12d3a456426614174000"},
    };
    struct buffer document = {0};
    struct buffer payload = {0};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        const char **row = cases[i / 2];
        repeated(&document, i % 2 ? "{" DRAFT_04 ",'format':'" : "{'format':'", row[0], 1, "'}");
        payload.size = 0;
        buffer_printf(&payload, "'%s'", row[1]);
        assert_valid(document.data, buffer_text(&payload));
        payload.size = 0;
        buffer_printf(&payload, "'%s'", row[2]);
        assert_verdict(document.data, buffer_text(&payload), row[0]);
    }
    assert_valid("{'format':'colour'}", "'anything'");
    buffer_free(&document);
    buffer_free(&payload);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_payload_is_one_json_value),
        cmocka_unit_test(of_repeated_keys_the_last_counts),
        cmocka_unit_test(numbers_are_exact),
        cmocka_unit_test(lengths_count_code_points),
        cmocka_unit_test(a_reason_has_a_line_for_each_violation),
        cmocka_unit_test(each_keyword_can_pass_and_fail),
        cmocka_unit_test(a_dynamic_reference_takes_the_outermost_anchor_in_scope),
        cmocka_unit_test(a_cycle_fails_where_it_loops),
        cmocka_unit_test(formats_are_enforced_in_every_draft),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
