/* fuzz_schema.c: a document, a payload and a second document, one to a line. Whatever they are,
 * the ways to check agree, and a schema is no change from itself. */
#include "base/invariant.h"
#include "base/utf8.h"
#include "fuzz/fuzz.h"
#include "schema/compatibility.h"
#include "schema/formats.h"
#include "schema/pattern.h"
#include "schema/pattern_cost.h"
#include "schema/schema.h"

/* Far below the real bound, which takes too long to reach under the sanitizers. */
#define STEPS 2000000
#define PATTERN_BYTES_MAX 64

static void check(struct schema *schema, struct slice payload)
{
    struct schema_checker *checker = schema_checker_new();
    struct buffer quick = {0};
    struct buffer full = {0};
    uint64_t steps = STEPS;
    enum schema_verdict verdict = schema_check_quickly(schema, checker, payload, &steps, &quick);
    if (verdict != SCHEMA_UNDECIDED) {
        bool is_valid = schema_check(schema, checker, payload, &full);
        INVARIANT(is_valid == (verdict == SCHEMA_VALID) && is_valid == (full.size == 0));
        INVARIANT(full.size <= SCHEMA_REASON_BYTES_MAX && utf8_is_valid(buffer_slice(&full)));
    }
    INVARIANT(slice_equal(buffer_slice(&quick), buffer_slice(&full)));
    buffer_free(&quick);
    buffer_free(&full);
    schema_checker_free(checker);
}

/* Reaches the readers of strings without the luck that a whole document takes. */
static void read_as_string(struct slice text)
{
    INVARIANT(!is_uri(text) || (is_uri_reference(text) && is_iri(text)));
    INVARIANT(!is_hostname(text) || is_idn_hostname(text));
    INVARIANT(is_idn_email(text) || !is_email(text));
    INVARIANT(is_date(text) + is_date_time(text) + is_iso_duration(text) + is_ipv6(text) <= 1);
    (void)is_idn_hostname(text);
    (void)is_uri_template(text);
    (void)is_ecma_regex(text);

    struct error error;
    struct pattern *pattern = text.size <= PATTERN_BYTES_MAX ? pattern_compile(text, &error) : NULL;
    INVARIANT(!pattern || pattern_cost(text, &(int64_t){STEPS}).width > 0);
    pattern_free(pattern);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice rest = {(const char *)data, size};
    struct slice document = slice_cut(&rest, '\n');
    struct slice payload = slice_cut(&rest, '\n');
    struct error error;
    struct schema *last = schema_vet(document, &error);
    if (!last) {
        if (utf8_is_valid(document))
            read_as_string(document);
        return 0;
    }
    check(last, payload);
    INVARIANT(schema_compare(schema_text(last), schema_text(last), &error) == SCHEMA_UNCHANGED);
    struct schema *next = schema_vet(rest, &error);
    error.text[0] = '\0';
    if (next && schema_compare(schema_text(last), schema_text(next), &error) == SCHEMA_INCOMPATIBLE)
        INVARIANT(error.text[0]);
    schema_release(last);
    schema_release(next);
    return 0;
}
