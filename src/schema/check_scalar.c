/* check_scalar.c: the keywords for numbers and strings, and enum and const. */
#include "base/utf8.h"
#include "schema/checker.h"
#include "schema/decimal.h"
#include "schema/wording.h"

#define CHOICES_SHOWN_MAX 10

static bool fail_choices(const struct visit *visit, const struct rule *rule)
{
    if (rule->keyword == KEYWORD_CONST)
        return check_fail(visit, "value must be $", rule->source, NULL);
    struct buffer *out = check_report(visit);
    if (!out)
        return false;
    buffer_put_text(out, rule->source->count ? "value must be one of " : "'enum' has no values");
    size_t shown = 0;
    VALUE_EACH (choice, rule->source) {
        buffer_put_text(out, shown ? ", " : "");
        if (shown++ == CHOICES_SHOWN_MAX) {
            buffer_put_text(out, "…");
            break;
        }
        wording_put_value(out, choice);
    }
    return false;
}

bool check_choices(const struct visit *visit, const struct rule *rule)
{
    const struct value *value = visit->value;
    const struct value_set *choices = rule->choices;
    bool is_container = value_is_container(value);
    if (is_container && choices->canonical.size == 0)
        return fail_choices(visit, rule);
    uint64_t comparisons = 1 + steps_to_search(choices->entries.count);
    if (!check_spend(visit, comparisons * (8 + value->text.size) +
                                (is_container ? equality_steps(value) : 0)))
        return false;
    struct scalar scalar = value_scalar(value);
    if (is_container) {
        value_set_of_one(&visit->checker->set, value);
        scalar = visit->checker->set.entries.items[0].value;
    }
    return value_set_has(choices, &scalar) || fail_choices(visit, rule);
}

/* Draft 04 makes a bound exclusive with a flag beside it. */
static bool has_flag(const struct subschema *schema, enum keyword keyword)
{
    return schema->draft == DRAFT_4 && keyword_is_in(keyword, schema->keywords) &&
           value_is_true(subschema_rule(schema, keyword)->source);
}

bool check_number(const struct visit *visit, const struct rule *rule)
{
    const struct value *value = visit->value;
    if (!check_spend(visit, 15 + 3 * value->text.size))
        return false;
    struct scalar number = value_scalar(value);
    enum keyword keyword = rule->keyword;
    if (keyword == KEYWORD_MULTIPLE_OF)
        return decimal_is_multiple(&number, &rule->number, &visit->checker->steps) ||
               check_fail(visit, "multipleOf: got $, want $", value, rule->source);

    if (keyword == KEYWORD_MINIMUM && has_flag(visit->schema, KEYWORD_EXCLUSIVE_MINIMUM))
        keyword = KEYWORD_EXCLUSIVE_MINIMUM;
    if (keyword == KEYWORD_MAXIMUM && has_flag(visit->schema, KEYWORD_EXCLUSIVE_MAXIMUM))
        keyword = KEYWORD_EXCLUSIVE_MAXIMUM;
    int order = scalar_compare(&number, &rule->number);
    switch (keyword) {
    case KEYWORD_MINIMUM:
        return order >= 0 || check_fail(visit, "minimum: got $, want $", value, rule->source);
    case KEYWORD_MAXIMUM:
        return order <= 0 || check_fail(visit, "maximum: got $, want $", value, rule->source);
    case KEYWORD_EXCLUSIVE_MINIMUM:
        return order > 0 ||
               check_fail(visit, "exclusiveMinimum: got $, want $", value, rule->source);
    default:
        return order < 0 ||
               check_fail(visit, "exclusiveMaximum: got $, want $", value, rule->source);
    }
}

static bool check_length(const struct visit *visit, const struct rule *rule, bool is_minimum)
{
    struct slice text = visit->value->text;
    /* A code point has one to four bytes, which mostly settles it. */
    if (is_minimum ? (text.size + 3) / 4 >= rule->count : text.size <= rule->count)
        return true;
    if (!check_spend(visit, text.size))
        return false;
    size_t length = 0;
    for (size_t i = 0; i < text.size; i++)
        length += !utf8_is_continuation(text.data[i]);
    return check_size(visit, rule, length, is_minimum);
}

bool check_string(const struct visit *visit, const struct rule *rule)
{
    const struct value *value = visit->value;
    switch (rule->keyword) {
    case KEYWORD_FORMAT:
        if (check_spend(visit, string_format_steps(rule->format, value->text)) &&
            rule->format->accepts(value->text))
            return true;
        check_fail(visit, "$ is not valid ", value, NULL);
        if (check_is_listing(visit->checker))
            buffer_put_text(visit->checker->reason, rule->format->name);
        return false;
    case KEYWORD_PATTERN:
        return matcher_finds(rule->matchers[0], value->text, &visit->checker->steps) ||
               check_fail(visit, "$ does not match pattern $", value, rule->source);
    default:
        return check_length(visit, rule, rule->keyword == KEYWORD_MIN_LENGTH);
    }
}
