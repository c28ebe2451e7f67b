/* test_cost.c: what checks cost, in steps, and how they end when that is too much. */
#include "unit/schema/verdicts.h"

static uint64_t steps_for(const char *document, const char *payload)
{
    struct schema *schema = vetted(document);
    struct schema_checker *checker = schema_checker_new();
    struct slice text = json_of(payload);
    uint64_t steps = UINT64_MAX;
    assert_int_equal(schema_check_quickly(schema, checker, text, &steps, NULL), SCHEMA_VALID);
    slice_free(text);
    schema_checker_free(checker);
    schema_release(schema);
    return UINT64_MAX - steps;
}

/* Each is what comes before the copies, a copy, and what comes after. */
static void assert_not_quadratic(const char *const document[3], const char *const payload[3])
{
    struct buffer texts[2] = {0};
    uint64_t steps[2];
    for (size_t i = 0; i < 2; i++) {
        size_t count = i ? 16000 : 1000;
        steps[i] = steps_for(repeated(&texts[0], document[0], document[1], count, document[2]),
                             repeated(&texts[1], payload[0], payload[1], count, payload[2]));
    }
    assert_in_range(steps[1], 16 * steps[0], 32 * steps[0]);
    buffer_free(&texts[0]);
    buffer_free(&texts[1]);
}

TEST(long_lists_are_not_searched_pair_by_pair)
{
    assert_not_quadratic((const char *[]){"{'uniqueItems':true}", "", ""},
                         (const char *[]){"[", "{'a':[@]},", "0]"});
    assert_not_quadratic((const char *[]){"{'items':{'enum':[", "@,", "0]}}"},
                         (const char *[]){"[", "@,", "0]"});
    assert_not_quadratic((const char *[]){"{'required':[", "'@',", "'']}"},
                         (const char *[]){"{", "'@':0,", "'':0}"});
    assert_not_quadratic((const char *[]){"{'dependentRequired':{'':[", "'@',", "'']}}"},
                         (const char *[]){"{", "'@':0,", "'':0}"});
}

TEST(a_hundred_typical_payloads_fit_the_quick_allowance)
{
    uint64_t steps = steps_for(
        "{'type':'object','required':['id','at'],'additionalProperties':false,'properties':{"
        "'id':{'format':'uuid'},'at':{'format':'date-time'},'sku':{'pattern':'^[A-Z]{3}-[0-9]+$'},"
        "'count':{'type':'integer','minimum':1},'price':{'minimum':0},'paid':{'type':'boolean'},"
        "'unit':{'enum':['EUR','USD']},'city':{'maxLength':40},'note':{'type':'string'},"
        "'tags':{'items':{'type':'string'}}}}",
        "{'id':'123e4567-e89b-12d3-a456-426614174000','at':'2026-01-02T03:04:05Z','sku':'ABC-123',"
        "'count':3,'price':19.99,'paid':true,'unit':'EUR','city':'Lisbon','note':'leave at the "
        "door',"
        "'tags':['a','b']}");
    assert_true(100 * steps <= SCHEMA_QUICK_STEPS);
}

TEST(a_stored_schema_is_compiled_by_its_first_full_check)
{
    struct schema *schema = schema_new(SLICE("{\"type\":\"null\"}"));
    struct schema_checker *checker = schema_checker_new();
    uint64_t steps = SCHEMA_QUICK_STEPS;
    assert_int_equal(schema_check_quickly(schema, checker, SLICE("1"), &steps, NULL),
                     SCHEMA_UNDECIDED);
    assert_true(schema_check(schema, checker, SLICE("null"), NULL));
    assert_int_equal(schema_check_quickly(schema, checker, SLICE("1"), &steps, NULL),
                     SCHEMA_INVALID);
    schema_checker_free(checker);
    schema_release(schema);
}

TEST(running_out_of_steps_is_a_refusal_even_under_not)
{
    struct buffer document = {0};
    struct buffer payload = {0};
    repeated(&document, "{'not':{'multipleOf':", "7", 50000, "}}");
    assert_verdict(document.data, repeated(&payload, "", "3", 100000, ""), "over a billion steps");
    buffer_free(&document);
    buffer_free(&payload);
}

TEST(nesting_of_subschemas_is_bounded)
{
    struct buffer document = {0};
    struct buffer payload = {0};
    nested(&document, "{'allOf':[", "{'items':{'$ref':'#'}}", "]}", 20);
    assert_valid(document.data, nested(&payload, "[", "", "]", 190));
    assert_verdict(document.data, nested(&payload, "[", "", "]", 200), "over 4096 subschemas");
    buffer_free(&document);
    buffer_free(&payload);
}

TEST(listing_violations_is_bounded_in_size_and_in_steps)
{
    struct buffer document = {0};
    struct buffer payload = {0};
    assert_verdict("{'items':false}", repeated(&payload, "[", "0,", 100000, "0]"),
                   "at '/50': false");
    repeated(&document, "{'maximum':1,'multipleOf':", "7", 50000, "}");
    assert_verdict(document.data, repeated(&payload, "", "3", 100000, ""),
                   "listing the violations");
    buffer_free(&document);
    buffer_free(&payload);
}

TEST(patterns_together_have_limits)
{
    struct buffer text = {0};
    assert_allowed(repeated(&text, "{'allOf':[", "{'pattern':'^a'},", 5000, "{}]}"));
    assert_refused(repeated(&text, "{'allOf':[", "{'pattern':'^a@'},", 5000, "{}]}"), "256 MiB");
    assert_refused(repeated(&text, "{'pattern':'", "\\\\pL{0}", 30000, "'}"), "billion steps");
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_lists_are_not_searched_pair_by_pair),
        cmocka_unit_test(a_hundred_typical_payloads_fit_the_quick_allowance),
        cmocka_unit_test(a_stored_schema_is_compiled_by_its_first_full_check),
        cmocka_unit_test(running_out_of_steps_is_a_refusal_even_under_not),
        cmocka_unit_test(nesting_of_subschemas_is_bounded),
        cmocka_unit_test(listing_violations_is_bounded_in_size_and_in_steps),
        cmocka_unit_test(patterns_together_have_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
