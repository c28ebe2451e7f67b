/* test_compatibility.c: each row of the table of changes. */
#include "schema/compatibility.h"
#include "unit/schema/verdicts.h"

#define TREE(value_type)                                                                           \
    "{'$ref':'#/$defs/t','$defs':{'t':{'properties':{'v':{'type':'" value_type                     \
    "'},'next':{'$ref':'#/$defs/t'}}}}}"

static void assert_change(const char *last, const char *next, enum schema_change expected,
                          const char *words)
{
    struct error error = {0};
    struct schema *before = vetted(last);
    struct schema *after = vetted(next);
    enum schema_change change = schema_compare(schema_text(before), schema_text(after), &error);
    if (change != expected || !strstr(error.text, words))
        fail_msg("%.200s to %.200s gave %d: %s", last, next, change, error.text);
    schema_release(before);
    schema_release(after);
}

static void assert_widens(const char *last, const char *next)
{
    assert_change(last, next, SCHEMA_WIDENED, "");
}

static void assert_narrows(const char *last, const char *next, const char *words)
{
    assert_change(last, next, SCHEMA_INCOMPATIBLE, words);
}

/* `words` are in the refusal of the way back. */
static void assert_one_way(const char *narrow, const char *wide, const char *words)
{
    assert_widens(narrow, wide);
    assert_narrows(wide, narrow, words);
}

static bool have_same_fingerprint(const char *a, const char *b)
{
    struct slice texts[] = {json_of(a), json_of(b)};
    struct schema_fingerprint prints[] = {schema_fingerprint(texts[0]),
                                          schema_fingerprint(texts[1])};
    slice_free(texts[0]);
    slice_free(texts[1]);
    return memcmp(prints[0].bytes, prints[1].bytes, sizeof prints[0].bytes) == 0;
}

TEST(fingerprints_are_of_json_values)
{
    assert_true(have_same_fingerprint("{'a':10,'b':['é']}", "{'b':['\\u00e9'],'a':1,'a':1.0e1}"));
    assert_false(have_same_fingerprint("{'title':'a'}", "{'title':'b'}"));
    assert_false(have_same_fingerprint("{'a':[[1],2]}", "{'a':[[1,2]]}"));
    assert_false(have_same_fingerprint("{'a':1}", "{'a':'1'}"));
}

TEST(fingerprints_are_stored_so_they_never_change)
{
    struct schema_fingerprint print =
        schema_fingerprint(SLICE("{\"enum\":[null,true,-1.5,\"a\",[],{}],\"x\":0.01}"));
    assert_memory_equal(print.bytes,
                        "\x0e\x60\x5c\x55\xa5\x6d\xcf\xd8\x23\x98\x52\x8a\x59\x5e\x88\xf9",
                        sizeof print.bytes);
}

TEST(annotations_make_no_new_version)
{
    assert_change("{'minimum':10,'type':'number'}", "{'type':'number','minimum':1e1}",
                  SCHEMA_UNCHANGED, "");
    assert_change("{'title':'a','not':{'default':1},'$defs':{'a':{}},'unevaluatedItems':{}}",
                  "{'not':{'examples':[]},'$defs':{'a':{'readOnly':true}},'unevaluatedItems':{'$"
                  "comment':''}}",
                  SCHEMA_UNCHANGED, "");
    assert_widens("{'properties':{}}", "{'properties':{'title':{}}}");
    assert_narrows("{'const':{'title':'a'}}", "{'const':{'title':'b'}}", "const");
    assert_narrows("{'$ref':'#/default','default':{}}", "{'$ref':'#/default','default':false}",
                   "false");
    assert_widens("{'$defs':{'a':{}},'mine':1}", "{'$defs':{'b':false},'mine':2}");
    assert_widens("{" DRAFT_07 "}", "{" DRAFT_07 ",'dependentRequired':{'a':['b']}}");
}

TEST(types_and_values_may_be_gained)
{
    assert_one_way("{'type':'null'}", "{'type':['array','null']}", "at '': type must still allow");
    assert_one_way("{'type':'integer'}", "{'type':'number'}", "type");
    assert_one_way("{'type':'integer'}", "true", "type cannot be added");
    assert_one_way("{'enum':[1,{}]}", "{'enum':[{},'a',1.0]}", "enum no longer allows 'a'");
    assert_one_way("{'const':1}", "{'enum':[1]}", "const cannot be added");
    assert_one_way("{'const':1,'enum':[1,2]}", "{'enum':[1,3]}", "no longer allows 3");
    assert_narrows("{'const':1}", "{'const':2}", "const no longer allows 1");
}

TEST(bounds_may_loosen)
{
    assert_one_way("{'minimum':9007199254740993}", "{'minimum':9007199254740992}",
                   "minimum cannot rise");
    assert_one_way("{'exclusiveMaximum':1}", "{'exclusiveMaximum':2}",
                   "exclusiveMaximum cannot fall");
    assert_one_way("{'multipleOf':0.3}", "{'multipleOf':0.1}", "divisor of 0.1");
    assert_one_way("{'minItems':2}", "{'minItems':1}", "minItems");
    assert_one_way("{'maxLength':1e30}", "{'maxLength':1e31}", "maxLength");
    assert_one_way("{'minLength':1}", "{}", "only as 0");
    assert_widens("{}", "{'minProperties':0}");
    assert_one_way("{'uniqueItems':true}", "{'uniqueItems':false}", "uniqueItems");
    assert_narrows("{'exclusiveMinimum':5}", "{'minimum':0}", "minimum cannot be added");
    assert_one_way("{" DRAFT_04 ",'maximum':1,'exclusiveMaximum':true}",
                   "{" DRAFT_04 ",'maximum':1,'exclusiveMaximum':false}", "cannot become true");
}

TEST(properties_may_be_gained_but_not_lost)
{
    assert_one_way("{'required':['a','b']}", "{'required':['b']}", "required cannot gain 'a'");
    assert_one_way("{}", "{'properties':{'a':{'type':'null'}}}", "properties cannot lose 'a'");
    assert_narrows("{'properties':{'a':{}}}", "true", "properties cannot lose 'a'");
    assert_one_way("{'properties':{'a':{'maximum':1}}}", "{'properties':{'a':{'maximum':2}}}",
                   "at '/properties/a': maximum");
    assert_widens("{'items':{'properties':{'a':{}}}}", "{'items':{}}");
    assert_widens("{'additionalProperties':false}",
                  "{'additionalProperties':false,'properties':{'a':{'const':1}}}");
    assert_narrows("{'additionalProperties':{'type':'string'}}",
                   "{'properties':{'a':{'type':'null'}}}", "additionalProperties did for 'a'");
    assert_narrows("{'patternProperties':{'^a':{}}}", "{'properties':{'ab':{'type':'null'}}}",
                   "patternProperties did for 'ab'");
    assert_widens("{'patternProperties':{'^a':{'type':'integer'}}}",
                  "{'properties':{'ab':{'type':'number'}}}");
    assert_one_way("{'additionalProperties':false}", "{'additionalProperties':{'type':'null'}}",
                   "additionalProperties cannot become false");
}

TEST(a_keyword_that_shields_values_goes_only_with_its_sibling)
{
    assert_narrows("{'patternProperties':{'a':{}},'additionalProperties':false}",
                   "{'additionalProperties':false}", "stays open");
    assert_widens("{'patternProperties':{'a':false},'additionalProperties':{}}",
                  "{'additionalProperties':true}");
    assert_narrows("{'prefixItems':[{}],'items':false}", "{'items':false}", "together with items");
    assert_widens("{'prefixItems':[{}],'items':false}", "{}");
    assert_narrows("{'contains':{},'minContains':0}", "{'contains':{}}", "together with contains");
}

TEST(branches_need_partners)
{
    assert_one_way("{'anyOf':[{'const':1},{'type':'integer'}]}",
                   "{'anyOf':[{'type':'null'},{'type':'number'},{'enum':[1]}]}",
                   "anyOf has an old branch");
    assert_one_way("{'allOf':[{'minimum':1},{'maximum':2}]}", "{'allOf':[{'maximum':3}]}",
                   "allOf has a new branch");
}

TEST(other_keywords_are_kept_or_dropped)
{
    const char *const changed = "may be kept or dropped, but not changed";
    assert_one_way("{'pattern':'a','format':'date'}", "{'pattern':'a'}", "format cannot be added");
    assert_narrows("{'pattern':'ab'}", "{'pattern':'a'}", changed);
    assert_narrows("{'oneOf':[{'const':1}]}", "{'oneOf':[{'const':1},{'const':2}]}", changed);
    assert_narrows("{'not':{'const':1}}", "{'not':true}", changed);
    assert_narrows("{'propertyNames':{'maxLength':1}}", "{'propertyNames':{'maxLength':2}}",
                   changed);
    assert_widens("{'propertyNames':{'maxLength':1}}", "{'propertyNames':true}");
    assert_narrows("{'contains':{'const':1},'maxContains':1}", "{'contains':true,'maxContains':1}",
                   changed);
    assert_widens("{'maxItems':1,'dependentSchemas':{'a':{'title':'x'},'b':false}}",
                  "{'dependentSchemas':{'b':false,'a':{}}}");
    assert_narrows("{'not':{'$ref':'#/$defs/a'},'$defs':{'a':{'const':1}}}",
                   "{'not':{'$ref':'#/$defs/a'},'$defs':{'a':{}}}", changed);
    assert_narrows("{" DRAFT_07 "}", "{" DRAFT_2019 "}", "$schema must stay the same");
    assert_narrows("{" DRAFT_07 ",'items':[{'maximum':1}]}",
                   "{" DRAFT_07 ",'items':[{'maximum':2}]}", "tuple");
}

TEST(unevaluated_keywords_freeze_their_part)
{
    assert_narrows("{'maxItems':1,'unevaluatedItems':false}", "{'unevaluatedItems':false}",
                   "unevaluatedItems may appear only");
    assert_widens("{'maxItems':1,'items':{'unevaluatedItems':false}}",
                  "{'items':{'unevaluatedItems':false}}");
    assert_narrows("{'maxItems':1,'items':{'unevaluatedItems':false}}",
                   "{'items':{'unevaluatedItems':false,'title':''}}", "byte for byte");
    assert_narrows(
        "{'items':{'$ref':'#/$defs/a','unevaluatedItems':false},'$defs':{'a':{'items':true}}}",
        "{'items':{'$ref':'#/$defs/a','unevaluatedItems':false},'$defs':{'a':{}}}", "at '/items'");
}

TEST(references_are_compared_by_their_targets)
{
    assert_one_way(TREE("integer"), TREE("number"), "at '/$defs/t/properties/v': type");
    assert_one_way("{'items':{'maximum':1}}",
                   "{'items':{'$ref':'#/$defs/a','title':''},'$defs':{'a':{'maximum':2}}}",
                   "maximum");
    assert_one_way("{'items':{'$ref':'#/items'}}", "{'items':{'const':1}}",
                   "$ref leads into a loop");
    assert_narrows("{'$ref':'#/$defs/a','minimum':1,'$defs':{'a':{}}}",
                   "{'$ref':'#/$defs/a','minimum':0,'$defs':{'a':{}}}", "$ref with other keywords");
    assert_narrows("{'$ref':'#a','$defs':{'a':{'$anchor':'a','minimum':1}}}",
                   "{'$ref':'#a','$defs':{'a':{'$anchor':'a','minimum':0}}}", "$ref to an anchor");
    assert_widens("{'maxItems':1,'items':{'$ref':'#a'},'$defs':{'a':{'$anchor':'a','minimum':1}}}",
                  "{'items':{'$ref':'#a'},'$defs':{'a':{'$anchor':'a','minimum':1}}}");
}

/* While a is tried in vain for the first branch, b passes on the assumption that a does. */
TEST(what_passed_on_a_false_assumption_is_compared_again)
{
#define TWO_DEFINITIONS(bound)                                                                     \
    "{'items':{'anyOf':[{'$ref':'#/$defs/a'},true]},'additionalProperties':{'$ref':'#/$defs/b'},"  \
    "'$defs':{'a':{'items':{'$ref':'#/$defs/b'},'maxProperties':" bound "},"                       \
    "'b':{'items':{'$ref':'#/$defs/a'}}}}"
    assert_one_way(TWO_DEFINITIONS("1"), TWO_DEFINITIONS("2"), "maxProperties");
}

TEST(a_comparison_that_goes_too_deep_is_refused)
{
    const char *const link = "'@':{'items':{'$ref':'#/$defs/+'}},";
    const char *const start = "{'$ref':'#/$defs/0','$defs':{";
    struct buffer last = {0};
    struct buffer next = {0};
    assert_widens(repeated(&last, start, link, 2000, "'2000':false}}"),
                  repeated(&next, start, link, 2000, "'2000':true}}"));
    assert_narrows(repeated(&last, start, link, 3000, "'3000':false}}"),
                   repeated(&next, start, link, 3000, "'3000':true}}"), "too costly to compare");
    buffer_free(&last);
    buffer_free(&next);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fingerprints_are_of_json_values),
        cmocka_unit_test(fingerprints_are_stored_so_they_never_change),
        cmocka_unit_test(annotations_make_no_new_version),
        cmocka_unit_test(types_and_values_may_be_gained),
        cmocka_unit_test(bounds_may_loosen),
        cmocka_unit_test(properties_may_be_gained_but_not_lost),
        cmocka_unit_test(a_keyword_that_shields_values_goes_only_with_its_sibling),
        cmocka_unit_test(branches_need_partners),
        cmocka_unit_test(other_keywords_are_kept_or_dropped),
        cmocka_unit_test(unevaluated_keywords_freeze_their_part),
        cmocka_unit_test(references_are_compared_by_their_targets),
        cmocka_unit_test(what_passed_on_a_false_assumption_is_compared_again),
        cmocka_unit_test(a_comparison_that_goes_too_deep_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
