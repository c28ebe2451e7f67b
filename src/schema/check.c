/* check.c: applies one subschema to one value. */
#include "schema/checker.h"
#include "schema/decimal.h"
#include "schema/wording.h"

#define INDENT_MAX 16

struct buffer *check_report(const struct visit *visit)
{
    struct schema_checker *checker = visit->checker;
    struct buffer *out = checker->reason;
    if (!out || !check_is_listing(checker))
        return NULL;
    buffer_printf(out, "%s%*s- ", out->size > checker->reason_start ? "\n" : "",
                  2 * (int)MIN(checker->indent, INDENT_MAX), "");
    check_spend(visit, 500 + 4 * wording_put_place(out, checker->tape.values.items, visit->value));
    return out;
}

bool check_fail(const struct visit *visit, const char *words, const struct value *first,
                const struct value *second)
{
    struct buffer *out = check_report(visit);
    for (; out && *words; words++) {
        if (*words == '$') {
            wording_put_value(out, first);
            first = second;
        } else {
            buffer_put_char(out, *words);
        }
    }
    return false;
}

bool check_size(const struct visit *visit, const struct rule *rule, uint64_t size, bool is_minimum)
{
    if (is_minimum ? size >= rule->count : size <= rule->count)
        return true;
    struct buffer *out = check_report(visit);
    if (out) {
        buffer_printf(out, "%s: got %zu, want ", keyword_facts[rule->keyword].name, (size_t)size);
        wording_put_value(out, rule->source);
    }
    return false;
}

static bool has_type(const struct visit *visit)
{
    const struct value *value = visit->value;
    if (visit->schema->types & TYPE_BIT(value->kind))
        return true;
    if (value->kind != JSON_KIND_NUMBER || !(visit->schema->types & TYPE_INTEGER))
        return false;
    if (value->is_digits)
        return true;
    struct scalar number = value_scalar(value);
    return check_spend(visit, 20 + 2 * value->text.size) && decimal_is_integer(&number);
}

static bool fail_loop(const struct visit *visit)
{
    return check_fail(visit, "the schema refers to itself in a loop", NULL, NULL);
}

__attribute__((cold)) static bool fail_type(const struct visit *visit)
{
    const struct rule *rule = subschema_rule(visit->schema, KEYWORD_TYPE);
    if (visit->schema == &visit->checker->graph->loop)
        return fail_loop(visit);
    if (!rule)
        return check_fail(visit, "false schema", NULL, NULL);
    struct buffer *out = check_report(visit);
    if (!out)
        return false;
    buffer_printf(out, "got %s, want ", keyword_type_name(visit->value->kind));
    if (rule->source->kind == JSON_KIND_STRING)
        buffer_put(out, rule->source->text);
    VALUE_EACH (name, rule->source)
        buffer_printf(out, "%s%.*s", name == rule->source + 1 ? "" : " or ",
                      SLICE_PRINT(name->text));
    return false;
}

static bool is_looping(const struct visit *visit)
{
    for (const struct visit *outer = visit->outer; outer && outer->value == visit->value;
         outer = outer->outer)
        if (!check_spend(visit, 3) || outer->schema == visit->schema)
            return true;
    return false;
}

static size_t open_marks(struct schema_checker *checker, const struct value *container)
{
    size_t start = checker->marks.size;
    steps_spend(&checker->steps, 10 + container->count);
    memset(buffer_extend(&checker->marks, container->count), 0, container->count);
    return start;
}

/* Adds the run at `start` to the one at `outer`, if there is one, and drops it. */
static void close_marks(struct schema_checker *checker, size_t start, size_t outer)
{
    char *marks = checker->marks.data;
    for (size_t i = 0; outer != NO_MARKS && start + i < checker->marks.size; i++)
        marks[outer + i] = (char)(marks[outer + i] | marks[start + i]);
    checker->marks.size = start;
}

/* NOLINTBEGIN(misc-no-recursion): GRAPH_NESTING_MAX bounds it. */
static bool check_unevaluated(const struct visit *visit, const struct rule *rule)
{
    bool is_valid = true;
    size_t index = 0;
    VALUE_EACH (child, visit->value) {
        if (!check_goes_on(visit, is_valid))
            return false;
        if (!visit->checker->marks.data[visit->marks + index])
            is_valid &= check_apply(
                visit, rule->children[0],
                rule->keyword == KEYWORD_UNEVALUATED_ITEMS ? child : value_named(child), NO_MARKS);
        check_mark(visit, index++);
    }
    return is_valid;
}

static bool check_rule(const struct visit *visit, const struct rule *rule)
{
    if (rule->keyword <= KEYWORD_ENUM)
        return check_choices(visit, rule);
    if (rule->keyword <= KEYWORD_MULTIPLE_OF)
        return check_number(visit, rule);
    if (rule->keyword <= KEYWORD_PATTERN)
        return check_string(visit, rule);
    if (rule->keyword <= KEYWORD_UNIQUE_ITEMS)
        return check_array(visit, rule);
    if (rule->keyword <= KEYWORD_DEPENDENT_SCHEMAS)
        return check_object(visit, rule);
    if (rule->keyword <= KEYWORD_ELSE)
        return check_in_place(visit, rule);
    return check_unevaluated(visit, rule);
}

static bool check_rules(struct visit *visit)
{
    const struct subschema *schema = visit->schema;
    size_t outer_marks = visit->marks;
    /* It must not see what its neighbours evaluated. */
    bool has_own_marks =
        schema->keywords & KEYWORDS_OF_UNEVALUATED && value_is_container(visit->value);
    if (has_own_marks)
        visit->marks = open_marks(visit->checker, visit->value);
    bool is_valid = check_spend(visit, 10 + 5 * schema->rule_count);
    RULES_EACH (rule, schema) {
        if (rule->types & TYPE_BIT(visit->value->kind) && check_goes_on(visit, is_valid))
            is_valid &= check_rule(visit, rule);
    }
    if (has_own_marks)
        close_marks(visit->checker, visit->marks, outer_marks);
    return is_valid;
}

bool check_apply(const struct visit *outer, const struct subschema *schema,
                 const struct value *value, size_t marks)
{
    struct schema_checker *checker = outer->checker;
    struct visit visit = {checker, schema->resolved, value, outer, marks};
    if (!check_spend(&visit, 10))
        return false;
    if (!has_type(&visit))
        return fail_type(&visit);
    if (!(visit.schema->types_with_rules & TYPE_BIT(value->kind)))
        return true;
    if (visit.schema->may_loop && is_looping(&visit))
        return fail_loop(&visit);
    if (checker->nesting == GRAPH_NESTING_MAX) {
        checker->is_nested_too_deep = true;
        checker->steps = -1;
        return false;
    }
    checker->nesting++;
    bool is_valid = check_rules(&visit);
    checker->nesting--;
    return is_valid;
}

bool check_try(const struct visit *outer, const struct subschema *schema, const struct value *value,
               size_t marks)
{
    struct schema_checker *checker = outer->checker;
    struct buffer *reason = checker->reason;
    size_t own_marks = marks == NO_MARKS ? NO_MARKS : open_marks(checker, value);
    checker->reason = NULL;
    bool is_valid = check_apply(outer, schema, value, own_marks);
    checker->reason = reason;
    if (own_marks != NO_MARKS)
        close_marks(checker, own_marks, is_valid ? marks : NO_MARKS);
    return is_valid;
}
/* NOLINTEND(misc-no-recursion) */
