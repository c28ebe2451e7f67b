/* Random routes on random payloads, against a model that walks jansson's trees. */
#include <jansson.h>

#include "routing/route.h"
#include "routing/subject.h"
#include "support/property.h"
#include "support/route_text.h"

#define PICK(prng, words) ((words)[prng_below(prng, COUNT_OF(words))])

/* Few enough that paths and values meet often. Doubles hold all of these numbers. */
static const char *const steps[] = {"a", "bb", "0", "1"};
static const char *const names[] = {"a", "\\u0061", "bb", "0", "1", "c"};
static const char *const strings[] = {"''", "'1'", "'x'", "'\\u0078'", "'x.y'", "'x\\u002ez'"};
static const char *const numbers[] = {"0", "-0.0", "1", "1.0", "10e-1", "-2.5", "12", "0.5"};
static const char *const words[] = {"true", "false", "null"};
static const char *const orders[] = {"<", "<=", ">", ">="};

static const char *ordered_value(struct prng *prng)
{
    return prng_one_in(prng, 2) ? PICK(prng, strings) : PICK(prng, numbers);
}

static const char *any_value(struct prng *prng)
{
    return prng_one_in(prng, 5) ? PICK(prng, words) : ordered_value(prng);
}

/* NOLINTBEGIN(misc-no-recursion): a few levels */
static void put_document(struct prng *prng, struct buffer *out, size_t depth)
{
    if (prng_below(prng, 3) < depth) {
        buffer_put_text(out, any_value(prng));
        return;
    }
    bool is_object = !prng_one_in(prng, 3);
    buffer_put_text(out, is_object ? "{ " : "[");
    for (size_t i = 0, count = prng_below(prng, 7); i < count; i++) {
        buffer_put_text(out, i ? ", " : "");
        if (is_object)
            buffer_printf(out, "'%s' : ", PICK(prng, names));
        put_document(prng, out, depth + 1);
    }
    buffer_put_text(out, is_object ? "}" : " ]");
}

static void put_field(struct prng *prng, struct buffer *out)
{
    bool is_pointer = prng_one_in(prng, 2);
    buffer_printf(out, "'field':'%s%s", is_pointer ? "/" : "", PICK(prng, steps));
    for (size_t more = prng_below(prng, 5) / 2; more; more--)
        buffer_printf(out, "%c%s", is_pointer ? '/' : '.', PICK(prng, steps));
    buffer_put_text(out, "',");
}

static void put_test(struct prng *prng, struct buffer *out)
{
    put_field(prng, out);
    uint64_t kind = prng_below(prng, 8);
    if (kind < 2) {
        buffer_printf(out, "'op':'%s','value':%s", kind ? "==" : "!=", any_value(prng));
    } else if (kind < 4) {
        buffer_printf(out, "'op':'%s',", PICK(prng, orders));
        buffer_printf(out, "'value':%s", ordered_value(prng));
    } else if (kind == 4) {
        buffer_put_text(out, "'op':'in','value':");
        for (size_t i = 0; i < 4; i++)
            buffer_printf(out, "%c%s", i ? ',' : '[', any_value(prng));
        buffer_put_char(out, ']');
    } else if (kind == 5) {
        buffer_printf(out, "'op':'prefix','value':%s", PICK(prng, strings));
    } else if (kind == 6) {
        buffer_printf(out, "'op':'matches','value':'%s'", prng_one_in(prng, 2) ? "*" : "x.>");
    } else {
        buffer_printf(out, "'op':'exists','value':%s", words[prng_below(prng, 2)]);
    }
}

static void put_filter(struct prng *prng, struct buffer *out, size_t depth)
{
    buffer_put_char(out, '{');
    if (prng_below(prng, 3) <= depth) {
        put_test(prng, out);
    } else if (prng_one_in(prng, 3)) {
        buffer_put_text(out, "'not':");
        put_filter(prng, out, depth + 1);
    } else {
        buffer_put_text(out, prng_one_in(prng, 2) ? "'all':" : "'any':");
        for (size_t i = 0, count = 1 + prng_below(prng, 3); i < count; i++) {
            buffer_put_char(out, i ? ',' : '[');
            put_filter(prng, out, depth + 1);
        }
        buffer_put_char(out, ']');
    }
    buffer_put_char(out, '}');
}

static const json_t *model_field(const json_t *rule, const json_t *value)
{
    struct slice path = slice_of(json_string_value(json_object_get(rule, "field")));
    bool is_pointer = path.data[0] == '/';
    for (path = slice_after(path, is_pointer); path.size;) {
        struct slice step = slice_cut(&path, is_pointer ? '/' : '.');
        value = json_is_array(value) ? json_array_get(value, (size_t)(step.data[0] - '0'))
                                     : json_object_getn(value, step.data, step.size);
    }
    return value;
}

static bool model_lists(const json_t *list, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (json_equal(json_array_get(list, i), value))
            return true;
    }
    return false;
}

static bool model_test(const char *op, const json_t *value, const json_t *given)
{
    if (strcmp(op, "exists") == 0)
        return (value != NULL) == json_is_true(given);
    if (strcmp(op, "in") == 0)
        return model_lists(given, value);
    if (!value || op[0] == '=' || op[0] == '!')
        return value && json_equal(value, given) == (op[0] == '=');
    if (json_typeof(value) != json_typeof(given))
        return false;
    const char *text = json_string_value(value);
    if (strcmp(op, "prefix") == 0)
        return strncmp(text, json_string_value(given), json_string_length(given)) == 0;
    if (strcmp(op, "matches") == 0)
        return subject_matches(slice_of(json_string_value(given)), slice_of(text));
    double order = text ? slice_compare(slice_of(text), slice_of(json_string_value(given)))
                        : json_real_value(value) - json_real_value(given);
    return order == 0 ? op[1] == '=' : (order < 0) == (op[0] == '<');
}

static bool model_passes(const json_t *filter, const json_t *payload)
{
    const char *op = json_string_value(json_object_get(filter, "op"));
    if (op)
        return model_test(op, model_field(filter, payload), json_object_get(filter, "value"));
    if (json_object_get(filter, "not"))
        return !model_passes(json_object_get(filter, "not"), payload);
    const json_t *all = json_object_get(filter, "all");
    const json_t *parts = all ? all : json_object_get(filter, "any");
    size_t passing = 0;
    for (size_t i = 0; i < json_array_size(parts); i++)
        passing += model_passes(json_array_get(parts, i), payload);
    return all ? passing == json_array_size(parts) : passing > 0;
}
/* NOLINTEND(misc-no-recursion) */

static uint64_t model_ports(const json_t *rules, const json_t *payload)
{
    uint64_t ports = 0;
    uint64_t bit = 1;
    const char *name = NULL;
    json_t *port = NULL;
    json_object_foreach(json_object_get(rules, "ports"), name, port)
    {
        const json_t *when = json_object_get(port, "when");
        if (when ? model_passes(when, payload)
                 : model_lists(json_object_get(port, "match"), model_field(rules, payload)))
            ports |= bit;
        bit <<= 1;
    }
    return ports || !json_object_get(rules, "fallback") ? ports : 2;
}

static json_t *load(struct slice json)
{
    return json_loadb(json.data, json.size, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
}

/* Tries the route as it reads back from route_put, and frees `text`. */
static void check_against_model(struct prng *prng, struct buffer *text)
{
    json_t *rules = load(with_double_quotes(text));
    struct route *route = route_parse(buffer_slice(text), NULL);
    assert_non_null(route);
    text->size = 0;
    route_put(text, route);
    route_free(route);
    route = route_parse(buffer_slice(text), NULL);
    assert_non_null(route);

    struct buffer scratch = {0};
    for (size_t i = 0; i < 50; i++) {
        text->size = 0;
        put_document(prng, text, 0);
        if (prng_one_in(prng, 8))
            text->data[prng_below(prng, text->size)] = ',';
        struct record record = {.payload = with_double_quotes(text)};
        json_t *payload = load(record.payload);
        assert_int_equal(route_decide(route, &record, i, &scratch).passed,
                         model_ports(rules, payload));
        json_decref(payload);
    }
    buffer_free(&scratch);
    buffer_free(text);
    route_free(route);
    json_decref(rules);
}

PROPERTY(filters_agree_with_the_model)
{
    struct buffer text = {0};
    buffer_put_text(&text, "{'from':'a','mode':'clone','ports':");
    for (size_t port = 0; port < 6; port++) {
        buffer_printf(&text, "%c'p%zu':{'to':'b','when':", port ? ',' : '{', port);
        put_filter(prng, &text, 0);
        buffer_put_char(&text, '}');
    }
    buffer_put_text(&text, "}}");
    check_against_model(prng, &text);
}

PROPERTY(matches_agree_with_the_model)
{
    struct buffer text = {0};
    buffer_put_text(&text, "{'from':'a','mode':'conditional','fallback':'q',");
    put_field(prng, &text);
    buffer_put_text(&text, "'ports':{'p':{'to':'b','match':[1,'x',null]},'q':{'to':'b','match':[12]"
                           "},'r':{'to':'b','match':['1',false,0,'x.z','']}}}");
    check_against_model(prng, &text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(filters_agree_with_the_model, 400),
        PROPERTY_TEST(matches_agree_with_the_model, 200),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
