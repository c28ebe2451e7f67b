/* test_documents.c: which documents are schemas. */
#include "support/assert_slice.h"
#include "unit/schema/verdicts.h"

TEST(a_document_is_an_object_or_true)
{
    assert_allowed("true");
    assert_allowed("{}");
    const char *others[] = {"false", "null", "1", "'a'", "[]"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_refused(others[i], "must be an object or true");
    assert_refused("", "not valid JSON");
    assert_refused("{'type':}", "not valid JSON: expected a value at byte 8");
    assert_refused("{'const':1e1001}", "exponent beyond");
}

TEST(only_white_space_outside_strings_is_dropped)
{
    struct schema *schema = vetted(" { 'title' : 'a \\' \\\\' ,\n\t'const' : 1.0e1 } ");
    ASSERT_TEXT(schema_text(schema), "{\"title\":\"a \\\" \\\\\",\"const\":1.0e1}");
    schema_release(schema);
}

TEST(size_and_depth_are_limited)
{
    struct buffer text = {0};
    size_t room = SCHEMA_DOCUMENT_BYTES_MAX - strlen("{'title':''}");
    assert_allowed(repeated(&text, "{ 'title' : '", "a", room, "'}"));
    assert_refused(repeated(&text, "{'title':'", "a", room + 1, "'}"), "256 KiB");
    assert_allowed(nested(&text, "{'items':", "true", "}", 64));
    assert_refused(nested(&text, "{'items':", "true", "}", 65), "deeper than 64 levels");
    buffer_free(&text);
}

TEST(keywords_have_the_form_that_their_draft_asks)
{
    assert_refused("{'properties':{'a/b':{'type':'text'}}}",
                   "at '/properties/a~1b/type': type must");
    assert_refused("{'type':['null','null']}", "repeat");
    assert_refused("{'type':[]}", "type must");
    assert_refused("{'minLength':-1}", "whole number");
    assert_refused("{'maxItems':1.5}", "whole number");
    assert_refused("{'multipleOf':0}", "above 0");
    assert_refused("{'multipleOf':'2'}", "above 0");
    assert_refused("{'required':['a','a']}", "repeat");
    assert_refused("{'required':true}", "array of strings");
    assert_refused("{'dependentRequired':{'a':[1]}}", "array of strings");
    assert_refused("{'anyOf':[]}", "not empty");
    assert_refused("{'$defs':{'unused':3}}", "a schema must be");
    assert_refused("{'items':[{}]}", "prefixItems");
    assert_refused("{'title':1}", "must be a string");
    assert_refused("{'$anchor':'1a'}", "plain name");
    assert_refused("{'$id':'a#b'}", "no fragment");
    assert_refused("{'exclusiveMinimum':true}", "must be a number");
    assert_refused("{'$schema':'http://json-schema.org/draft-03/schema#'}", "must name draft");
    assert_refused("{" DRAFT_04 ",'exclusiveMinimum':true}", "needs minimum");
    assert_refused("{" DRAFT_04 ",'not':true}", "draft 04");
    assert_refused("{" DRAFT_04 ",'required':[]}", "at least one");
    assert_refused("{" DRAFT_07 ",'$ref':'#','minimum':'a'}", "must be a number");
    assert_allowed("{" DRAFT_04 ",'additionalProperties':false,'contains':3}");
    assert_allowed("{" DRAFT_07 ",'items':[{}],'prefixItems':3}");
    assert_allowed("{'minLength':2.0,'maxLength':1e400,'mine':{'type':3}}");
}

TEST(references_stay_inside_and_are_not_echoed)
{
    const char *documents[] = {
        "{'$ref':'file:///secret'}",
        "{'$ref':'secret.json'}",
        "{'$ref':''}",
        "{'$id':'urn:secret','items':{'$ref':'urn:secret'}}",
        "{'$defs':{'unused':{'$ref':'https://secret.example/a#'}}}",
        "{'$dynamicRef':'secret#a'}",
        ("{" DRAFT_07 ",'$defs':{'unused':{'$ref':'secret'}}}"),
        "{'$ref':'#/mine','mine':{'$ref':'secret'}}",
        "{'$ref':'#/secret'}",
        "{'$ref':'#secret'}",
    };
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        struct error error;
        assert_null(try_vet(documents[i], &error));
        assert_non_null(strstr(error.text, "reference"));
        assert_null(strstr(error.text, "secret"));
    }
    assert_allowed("{'properties':{'$ref':{}},'const':{'$ref':'a'},'default':{'$ref':'a'}}");
    assert_refused("{'$ref':'#/title','title':'a'}", "a schema must be");
    assert_refused("{'$defs':{'a':{'$anchor':'x'},'b':{'$anchor':'x'}}}", "same name");
    assert_refused("{'$ref':'#x','$defs':{'a':{'$id':'a','$anchor':'x'}}}", "no anchor");
}

TEST(recursion_may_not_fork)
{
    const char *const forks = "two or more paths";
    assert_refused("{'allOf':[{'items':{'$ref':'#'}},{'items':{'$ref':'#'}}]}", forks);
    assert_refused("{'items':{'anyOf':[{'$ref':'#'},{'$ref':'#'}]}}", forks);
    assert_refused("{'items':{'$ref':'#'},'contains':{'$ref':'#'}}", forks);
    /* It forks slowly, among very many ways not to. */
    assert_refused(
        "{'$defs':{'x':{'if':false,'else':{'$ref':'#'},'additionalProperties':{'$ref':'#'}}},"
        "'properties':{'a':{},'b':{'contains':{'$ref':'#/$defs/x'},"
        "'additionalProperties':{'additionalProperties':{'$ref':'#'}}}},"
        "'additionalProperties':{'additionalProperties':{"
        "'additionalProperties':{'$ref':'#/$defs/x'}}}}",
        forks);
    assert_refused("{'properties':{'ab':{'$ref':'#'}},'patternProperties':{'b':{'$ref':'#'}}}",
                   forks);
    assert_refused("{'patternProperties':{'^a':{'$ref':'#'},'^ab':{'$ref':'#'}}}", forks);
    assert_refused(
        "{'properties':{'a':{'$ref':'#'}},'allOf':[{'additionalProperties':{'$ref':'#'}}]}", forks);
    assert_refused("{'$dynamicAnchor':'n','oneOf':[{'items':{'$dynamicRef':'#n'}},{'prefixItems':[{"
                   "'$ref':'#'}]}]}",
                   forks);

    assert_allowed("{'properties':{'l':{'$ref':'#'},'r':{'$ref':'#'}},'items':{'$ref':'#'},'"
                   "additionalProperties':{'$ref':'#'}}");
    assert_allowed(
        "{'anyOf':[{'properties':{'a':{'$ref':'#'}}},{'properties':{'b':{'$ref':'#'}}}]}");
    assert_allowed("{'prefixItems':[{'$ref':'#'},{'$ref':'#'}],'items':{'$ref':'#'}}");
    assert_allowed("{'patternProperties':{'^a':{'$ref':'#'},'^b':{'$ref':'#'}},'"
                   "additionalProperties':{'$ref':'#'}}");
    assert_allowed(
        "{'allOf':[{'properties':{'a':{'$ref':'#'}}}],'unevaluatedProperties':{'$ref':'#'}}");
}

TEST(a_value_is_reached_by_at_most_64_paths)
{
    const char *const start = "{'$ref':'#/$defs/0','$defs':{";
    const char *const twice = "'@':{'allOf':[{'$ref':'#/$defs/+'},{'$ref':'#/$defs/+'}]},";
    const char *const twice_inside =
        "'@':{'allOf':[{'items':{'$ref':'#/$defs/+'}},{'items':{'$ref':'#/$defs/+'}}]},";
    struct buffer text = {0};
    assert_allowed(repeated(&text, start, twice, 6, "'6':{'type':'null'}}}"));
    assert_refused(repeated(&text, start, twice, 7, "'7':{'type':'null'}}}"), "more than 64 paths");
    assert_allowed(repeated(&text, start, twice_inside, 6, "'6':{}}}"));
    assert_refused(repeated(&text, start, twice_inside, 7, "'7':{}}}"), "more than 64 paths");
    assert_allowed(repeated(&text, "{'properties':{", "'@':{'$ref':'#/$defs/a'},", 500,
                            "'':{}},'$defs':{'a':{}}}"));
    buffer_free(&text);
}

TEST(a_cycle_on_one_value_may_not_invert)
{
    const char *const inverts = "not, if or oneOf";
    assert_refused("{'if':{'$ref':'#'}}", inverts);
    assert_refused("{'allOf':[{'not':{'$ref':'#'}}]}", inverts);
    assert_refused("{'items':{'oneOf':[{'$ref':'#/items'}]}}", inverts);
    assert_refused(
        "{'anyOf':[{'items':false},true],'unevaluatedItems':{'not':{'$ref':'#/unevaluatedItems'}}}",
        inverts);
    assert_allowed("{'not':{'items':{'$ref':'#'}}}");
    assert_allowed("{'not':{'allOf':[{'$ref':'#/not'}]}}");
    assert_allowed("{'if':{'type':'null'},'then':{'$ref':'#'}}");
}

TEST(long_chains_do_not_exhaust_the_stack)
{
    const char *const start = "{'$ref':'#/$defs/0','$defs':{";
    struct buffer text = {0};
    assert_verdict(repeated(&text, start, "'@':{'$ref':'#/$defs/+'},", 8000, "'8000':false}}"), "1",
                   "false schema");
    assert_refused(repeated(&text, start, "'@':{'not':{'$ref':'#/$defs/+'}},", 5000, "'5000':{}}}"),
                   "over 4096 subschemas");
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_document_is_an_object_or_true),
        cmocka_unit_test(only_white_space_outside_strings_is_dropped),
        cmocka_unit_test(size_and_depth_are_limited),
        cmocka_unit_test(keywords_have_the_form_that_their_draft_asks),
        cmocka_unit_test(references_stay_inside_and_are_not_echoed),
        cmocka_unit_test(recursion_may_not_fork),
        cmocka_unit_test(a_value_is_reached_by_at_most_64_paths),
        cmocka_unit_test(a_cycle_on_one_value_may_not_invert),
        cmocka_unit_test(long_chains_do_not_exhaust_the_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
