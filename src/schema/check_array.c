/* check_array.c: the keywords for arrays. */
#include "schema/checker.h"

static bool check_items(const struct visit *visit, const struct rule *rule)
{
    bool is_tuple = rule_is_tuple(rule);
    bool is_valid = true;
    size_t index = 0;
    VALUE_EACH (item, visit->value) {
        if (!check_goes_on(visit, is_valid) || (is_tuple && index == rule->child_count))
            break;
        if (index >= rule->count) {
            is_valid &= check_apply(visit, rule->children[is_tuple ? index : 0], item, NO_MARKS);
            check_mark(visit, index);
        }
        index++;
    }
    return is_valid;
}

static bool check_contains(const struct visit *visit, const struct rule *rule)
{
    const struct rule *min = subschema_rule(visit->schema, KEYWORD_MIN_CONTAINS);
    const struct rule *max = subschema_rule(visit->schema, KEYWORD_MAX_CONTAINS);
    bool marks_items = visit->marks != NO_MARKS && visit->schema->draft == DRAFT_2020;
    uint64_t enough = min ? min->count : 1;
    uint64_t matches = 0;
    size_t index = 0;
    VALUE_EACH (item, visit->value) {
        if (!check_goes_on(visit, true) || (matches >= enough && !max && !marks_items))
            break;
        bool is_match = check_try(visit, rule->children[0], item, NO_MARKS);
        matches += is_match;
        if (is_match && marks_items)
            check_mark(visit, index);
        index++;
    }
    if (!min && matches == 0)
        return check_fail(visit, "no items match contains schema", NULL, NULL);
    return (!min || check_size(visit, min, matches, true)) &&
           (!max || check_size(visit, max, matches, false));
}

static bool check_unique(const struct visit *visit)
{
    if (visit->value->count < 2)
        return true;
    if (!check_spend(visit, equality_steps(visit->value)))
        return false;
    value_set_of_items(&visit->checker->set, visit->value);
    const struct scalar_entry *repeat = value_set_repeat(&visit->checker->set);
    struct buffer *out = repeat ? check_report(visit) : NULL;
    if (out)
        buffer_printf(out, "items at %zu and %zu are equal", repeat[0].tag, repeat[1].tag);
    return !repeat;
}

bool check_array(const struct visit *visit, const struct rule *rule)
{
    switch (rule->keyword) {
    case KEYWORD_MIN_ITEMS:
    case KEYWORD_MAX_ITEMS:
        return check_size(visit, rule, visit->value->count, rule->keyword == KEYWORD_MIN_ITEMS);
    case KEYWORD_CONTAINS:
        return check_contains(visit, rule);
    case KEYWORD_UNIQUE_ITEMS:
        return check_unique(visit);
    default:
        return check_items(visit, rule);
    }
}
