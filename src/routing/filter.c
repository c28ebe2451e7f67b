#include "routing/filter.h"

#include "base/json_put.h"
#include "routing/subject.h"

const char *const filter_op_names[FILTER_OP_COUNT] = {
    [FILTER_EQUAL] = "==",        [FILTER_UNEQUAL] = "!=",    [FILTER_LESS] = "<",
    [FILTER_AT_MOST] = "<=",      [FILTER_GREATER] = ">",     [FILTER_AT_LEAST] = ">=",
    [FILTER_IN] = "in",           [FILTER_PREFIX] = "prefix", [FILTER_EXISTS] = "exists",
    [FILTER_MATCHES] = "matches", [FILTER_ALL] = "all",       [FILTER_ANY] = "any",
    [FILTER_NOT] = "not",
};

static bool test_holds(const struct filter_node *test, const struct scalar *value)
{
    if (test->op == FILTER_IN)
        return scalar_set_find(&test->values, value) != NULL;
    const struct scalar *given = &test->values.entries.items[0].value;
    bool exists = value->kind != JSON_KIND_NONE;
    if (test->op == FILTER_EXISTS)
        return exists == slice_is(given->text, "true");
    if (value->kind != given->kind)
        return exists && test->op == FILTER_UNEQUAL;

    switch (test->op) {
    case FILTER_PREFIX:
        return slice_starts_with(value->text, given->text);
    case FILTER_MATCHES:
        return value->text.size <= SUBJECT_BYTES_MAX && subject_matches(given->text, value->text);
    case FILTER_UNEQUAL:
        return scalar_compare(value, given) != 0;
    case FILTER_LESS:
        return scalar_compare(value, given) < 0;
    case FILTER_AT_MOST:
        return scalar_compare(value, given) <= 0;
    case FILTER_GREATER:
        return scalar_compare(value, given) > 0;
    case FILTER_AT_LEAST:
        return scalar_compare(value, given) >= 0;
    default:
        return scalar_compare(value, given) == 0;
    }
}

void filter_test_field(const struct filter_set *set, size_t field, const struct scalar *value,
                       struct filter_results *results)
{
    ARRAY_EACH (number, &set->tests_of[field])
        results->holds[*number] = test_holds(&set->nodes.items[*number], value);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than FILTER_DEPTH_MAX */
bool filter_passes(const struct filter_set *set, size_t number,
                   const struct filter_results *results)
{
    const struct filter_node *node = &set->nodes.items[number];
    if (node->op < FILTER_ALL)
        return results->holds[number];
    if (node->op == FILTER_NOT)
        return !filter_passes(set, number + 1, results);
    bool decisive = node->op == FILTER_ANY;
    for (size_t part = number + 1; part < node->end; part = set->nodes.items[part].end) {
        if (filter_passes(set, part, results) == decisive)
            return decisive;
    }
    return !decisive;
}

static void put_test(struct buffer *out, const struct filter_node *test)
{
    buffer_put_text(out, "{\"field\":");
    json_put_string(out, slice_of(test->field.text));
    buffer_printf(out, ",\"op\":\"%s\"", filter_op_names[test->op]);
    if (test->op != FILTER_EXISTS || slice_is(test->values.entries.items[0].value.text, "false")) {
        buffer_put_text(out, test->op == FILTER_IN ? ",\"value\":[" : ",\"value\":");
        scalar_set_put(out, &test->values, 0);
    }
    buffer_put_text(out, test->op == FILTER_IN ? "]}" : "}");
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than FILTER_DEPTH_MAX */
void filter_put(struct buffer *out, const struct filter_set *set, size_t number)
{
    const struct filter_node *node = &set->nodes.items[number];
    if (node->op < FILTER_ALL) {
        put_test(out, node);
        return;
    }
    buffer_printf(out, "{\"%s\":%s", filter_op_names[node->op], node->op == FILTER_NOT ? "" : "[");
    for (size_t part = number + 1; part < node->end; part = set->nodes.items[part].end) {
        if (part > number + 1)
            buffer_put_char(out, ',');
        filter_put(out, set, part);
    }
    buffer_put_text(out, node->op == FILTER_NOT ? "}" : "]}");
}

void filter_set_free(struct filter_set *set)
{
    ARRAY_EACH (node, &set->nodes) {
        free(node->field.text);
        scalar_set_free(&node->values);
    }
    ARRAY_FREE(&set->nodes);
    for (size_t field = 0; field < FIELDS_MAX; field++)
        ARRAY_FREE(&set->tests_of[field]);
}
