/* test_properties.c: what holds for any schema and payload, over seeded ones. */
#include "schema/compatibility.h"
#include "support/assert_slice.h"
#include "support/property.h"
#include "unit/schema/verdicts.h"

#define PICK(prng, choices) (choices)[prng_below(prng, COUNT_OF(choices))]
#define PAYLOADS_PER_SCHEMA 60

/* In a piece, @ stands for a subschema, ? for a value and % for a small number. What follows a
 * semicolon is another keyword, which an edit may leave out by itself. */
static const char *const keywords[] = {
    "'type':'integer'",
    "'type':'number'",
    "'type':['string','array','object']",
    "'const':?",
    "'enum':[?,?,?]",
    "'minimum':%",
    "'exclusiveMaximum':%",
    "'multipleOf':%.5",
    "'minLength':%",
    "'maxLength':%",
    "'pattern':'^a'",
    "'minItems':%",
    "'maxItems':%",
    "'uniqueItems':true",
    "'items':@",
    "'items':@",
    "'items':@;'prefixItems':[@]",
    "'contains':@;'minContains':%",
    "'contains':@;'maxContains':%",
    "'unevaluatedItems':@;'prefixItems':[@]",
    "'required':['a']",
    "'required':['a','b']",
    "'maxProperties':%",
    "'properties':{'a':@}",
    "'properties':{'a':@,'b':@}",
    "'patternProperties':{'^a':@}",
    "'propertyNames':@",
    "'dependentRequired':{'a':['b']}",
    "'dependentSchemas':{'a':@}",
    "'unevaluatedProperties':@",
    "'allOf':[@,@]",
    "'anyOf':[@,@]",
    "'anyOf':[@,@,@]",
    "'oneOf':[@,@]",
    "'not':@",
    "'if':@;'then':@;'else':@",
    "'title':'%'",
};
static const char *const scalars[] = {"null", "true", "%",    "%",    "%.5",
                                      "''",   "'a'",  "'ab'", "'bbb'"};
static const char *const containers[] = {"[]",      "[?]",     "[?,?]",         "[?,?,?]", "{}",
                                         "{'a':?}", "{'b':?}", "{'a':?,'b':?}", "{'ab':?}"};
static const char *const leaves[] = {"false", "{'$ref':'#'}", "{'$ref':'#/$defs/x'}",
                                     "{'$ref':'#/$defs/x'}"};

/* Each part of a text grows from a seed of its own. So two texts from one seed are alike, but for
 * the parts that `edits` changes or leaves out. */
struct writer {
    struct buffer out;
    struct prng *edits; /* Or NULL. */
};

static bool is_edited(struct writer *writer)
{
    return writer->edits && prng_one_in(writer->edits, 16);
}

static struct prng branch_off(struct writer *writer, struct prng *prng)
{
    uint64_t seed = prng_next(prng);
    return (struct prng){is_edited(writer) ? prng_next(writer->edits) : seed};
}

/* NOLINTBEGIN(misc-no-recursion): `depth` falls. */
static void put_subschema(struct writer *writer, struct prng *prng, unsigned depth);

static void put_piece(struct writer *writer, struct slice piece, struct prng *prng, unsigned depth)
{
    for (size_t i = 0; i < piece.size; i++) {
        char c = piece.data[i];
        if (!strchr("@?%", c)) {
            buffer_put_char(&writer->out, c);
            continue;
        }
        struct prng own = branch_off(writer, prng);
        if (c == '@')
            put_subschema(writer, &own, depth);
        else if (c == '%')
            buffer_put_decimal(&writer->out, prng_below(&own, 4));
        else if (depth && prng_one_in(&own, 2))
            put_piece(writer, slice_of(PICK(&own, containers)), &own, depth - 1);
        else
            put_piece(writer, slice_of(PICK(&own, scalars)), &own, 0);
    }
}

/* Without edits no object is open, which keeps clear of the one hole in the rules. */
static void put_keywords(struct writer *writer, struct prng *prng, unsigned depth)
{
    for (uint64_t count = 1 + prng_below(prng, 2); count; count--) {
        struct prng own = branch_off(writer, prng);
        for (struct slice rest = slice_of(PICK(&own, keywords)); rest.size;) {
            size_t start = writer->out.size;
            put_piece(writer, slice_cut(&rest, ';'), &own, depth);
            buffer_put_char(&writer->out, ',');
            if (is_edited(writer))
                writer->out.size = start;
        }
    }
    const char *closing =
        prng_one_in(prng, 3) ? "'additionalProperties':@" : "'additionalProperties':false";
    put_piece(writer, slice_of(is_edited(writer) ? "'title':''" : closing), prng, depth);
}

static void put_subschema(struct writer *writer, struct prng *prng, unsigned depth)
{
    if (is_edited(writer)) {
        buffer_put_text(&writer->out, "true");
    } else if (depth == 0 || prng_one_in(prng, 8)) {
        buffer_put_text(&writer->out, PICK(prng, leaves));
    } else {
        buffer_put_char(&writer->out, '{');
        put_keywords(writer, prng, depth - 1);
        buffer_put_char(&writer->out, '}');
    }
}
/* NOLINTEND(misc-no-recursion) */

/* NULL if it came out as one that is refused. */
static struct schema *random_schema(struct prng seed, struct prng *edits)
{
    struct writer writer = {.edits = edits};
    struct error error;
    put_piece(&writer, SLICE("{'$defs':{'x':@},"), &seed, 1);
    put_keywords(&writer, &seed, 2);
    buffer_put_char(&writer.out, '}');
    struct schema *schema = try_vet(buffer_text(&writer.out), &error);
    if (!schema && !strstr(error.text, "paths") && !strstr(error.text, "cycle"))
        fail_msg("%s: %s", writer.out.data, error.text);
    buffer_free(&writer.out);
    return schema;
}

static struct slice random_payload(struct prng *prng)
{
    struct writer writer = {0};
    put_piece(&writer, SLICE("?"), prng, 3);
    struct slice payload = json_of(buffer_text(&writer.out));
    buffer_free(&writer.out);
    return payload;
}

static void assert_accepts_as_much(struct schema *narrow, struct schema *wide, struct prng *prng)
{
    struct schema_checker *checker = schema_checker_new();
    for (int i = 0; i < PAYLOADS_PER_SCHEMA; i++) {
        struct slice payload = random_payload(prng);
        if (schema_check(narrow, checker, payload, NULL) &&
            !schema_check(wide, checker, payload, NULL))
            fail_msg("%.*s\nto %.*s\nloses %.*s", SLICE_PRINT(schema_text(narrow)),
                     SLICE_PRINT(schema_text(wide)), SLICE_PRINT(payload));
        slice_free(payload);
    }
    schema_checker_free(checker);
}

PROPERTY(a_widening_accepts_what_the_last_version_did)
{
    /* Goes on until it has found one, so that no seed passes for want of a case. */
    for (enum schema_change change = SCHEMA_INCOMPATIBLE; change != SCHEMA_WIDENED;) {
        struct prng seed = {prng_next(prng)};
        struct schema *last = random_schema(seed, NULL);
        struct schema *next = random_schema(seed, prng);
        struct error error = {0};
        if (last && next) {
            change = schema_compare(schema_text(last), schema_text(next), &error);
            if (change == SCHEMA_INCOMPATIBLE)
                assert_memory_equal(error.text, "at '", 4);
            else
                assert_accepts_as_much(last, next, prng);
            if (change == SCHEMA_UNCHANGED)
                assert_accepts_as_much(next, last, prng);
        }
        schema_release(last);
        schema_release(next);
    }
}

static void assert_checks_agree(struct schema *schema, struct schema_checker *checker,
                                struct slice payload)
{
    struct buffer full = {0};
    struct buffer quick = {0};
    bool is_valid = schema_check(schema, checker, payload, &full);
    assert_int_equal(schema_check(schema, checker, payload, NULL), is_valid);
    assert_true(is_valid ? full.size == 0
                         : slice_starts_with(buffer_slice(&full), SLICE("- at '")));

    enum schema_verdict verdict = SCHEMA_UNDECIDED;
    for (uint64_t allowance = 0; verdict == SCHEMA_UNDECIDED; allowance += 7 + allowance / 2) {
        uint64_t steps = allowance;
        assert_int_equal(quick.size, 0);
        verdict = schema_check_quickly(schema, checker, payload, &steps, &quick);
        assert_true(steps <= allowance);
    }
    assert_int_equal(verdict, is_valid ? SCHEMA_VALID : SCHEMA_INVALID);
    ASSERT_SLICE(buffer_slice(&quick), buffer_slice(&full));
    buffer_free(&full);
    buffer_free(&quick);
}

PROPERTY(a_quick_check_gives_the_full_answer_or_none)
{
    struct schema *schema = NULL;
    while (!schema)
        schema = random_schema((struct prng){prng_next(prng)}, prng);
    struct schema_checker *checker = schema_checker_new();
    for (int i = 0; i < PAYLOADS_PER_SCHEMA; i++) {
        struct slice payload = random_payload(prng);
        assert_checks_agree(schema, checker, payload);
        slice_free(payload);
    }
    schema_checker_free(checker);
    schema_release(schema);
}

static void put_long(struct buffer *out, unsigned __int128 number)
{
    const uint64_t base = UINT64_C(10000000000000000000);
    if (number >= base)
        buffer_printf(out, "%llu%019llu", (unsigned long long)(number / base),
                      (unsigned long long)(number % base));
    else
        buffer_put_decimal(out, (uint64_t)number);
}

PROPERTY(multiples_agree_with_integer_division)
{
    unsigned __int128 divisor =
        (unsigned __int128)prng_next(prng) << 26 | prng_below(prng, 1 << 26);
    divisor = (divisor >> prng_below(prng, 90)) + 1;
    unsigned __int128 number =
        divisor * prng_below(prng, 1 << 30) + prng_below(prng, 2) * prng_below(prng, 50);
    int exponent = (int)prng_below(prng, 2001) - 1000;
    struct buffer document = {0};
    struct buffer payload = {0};
    buffer_put_text(&document, "{'multipleOf':");
    put_long(&document, divisor);
    buffer_printf(&document, "e%d}", exponent);
    put_long(&payload, number);
    buffer_printf(&payload, ".0e%d", exponent);
    assert_verdict(buffer_text(&document), buffer_text(&payload),
                   number % divisor ? "multipleOf" : NULL);
    buffer_free(&document);
    buffer_free(&payload);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(a_widening_accepts_what_the_last_version_did, 2000),
        PROPERTY_TEST(a_quick_check_gives_the_full_answer_or_none, 200),
        PROPERTY_TEST(multiples_agree_with_integer_division, 1000),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
