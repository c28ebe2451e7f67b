/* check_in_place.c: the keywords that apply other subschemas to the same value. */
#include "schema/checker.h"

/* Of a dynamic reference's targets, the one in the outermost resource that is under way. */
static const struct subschema *target_of(const struct visit *visit, const struct rule *rule)
{
    const struct subschema *target = rule->children[0];
    for (const struct visit *at = visit; rule->child_count > 1 && at->schema; at = at->outer) {
        if (!check_spend(visit, 3 * rule->child_count))
            break;
        for (size_t i = 0; i < rule->child_count; i++)
            if (rule->children[i]->resource == at->schema->resource)
                target = rule->children[i];
    }
    return target;
}

static bool apply_all(const struct visit *visit, const struct rule *rule, size_t marks)
{
    bool is_valid = true;
    for (size_t i = 0; i < rule->child_count && check_goes_on(visit, is_valid); i++)
        is_valid &= check_apply(visit, rule->children[i], visit->value, marks);
    return is_valid;
}

/* Lists why each branch failed, under `heading`. */
static bool fail_branches(const struct visit *visit, const struct rule *rule, const char *heading)
{
    check_fail(visit, heading, NULL, NULL);
    if (check_is_listing(visit->checker)) {
        visit->checker->indent++;
        apply_all(visit, rule, NO_MARKS);
        visit->checker->indent--;
    }
    return false;
}

static bool check_any_of(const struct visit *visit, const struct rule *rule)
{
    bool is_valid = false;
    for (size_t i = 0; i < rule->child_count && check_goes_on(visit, true); i++) {
        is_valid |= check_try(visit, rule->children[i], visit->value, visit->marks);
        if (is_valid && visit->marks == NO_MARKS)
            break;
    }
    return is_valid || fail_branches(visit, rule, "'anyOf' failed");
}

static bool check_one_of(const struct visit *visit, const struct rule *rule)
{
    size_t first = SIZE_MAX;
    for (size_t i = 0; i < rule->child_count && check_goes_on(visit, true); i++) {
        if (!check_try(visit, rule->children[i], visit->value, visit->marks))
            continue;
        if (first != SIZE_MAX) {
            struct buffer *out = check_report(visit);
            if (out)
                buffer_printf(out, "'oneOf' failed, subschemas %zu, %zu matched", first, i);
            return false;
        }
        first = i;
    }
    return first != SIZE_MAX || fail_branches(visit, rule, "'oneOf' failed, none matched");
}

static bool check_condition(const struct visit *visit, const struct rule *rule)
{
    bool holds = check_try(visit, rule->children[0], visit->value, visit->marks);
    const struct subschema *branch =
        subschema_child(visit->schema, holds ? KEYWORD_THEN : KEYWORD_ELSE);
    return !branch || check_apply(visit, branch, visit->value, visit->marks);
}

bool check_in_place(const struct visit *visit, const struct rule *rule)
{
    switch (rule->keyword) {
    case KEYWORD_ALL_OF:
        return apply_all(visit, rule, visit->marks);
    case KEYWORD_ANY_OF:
        return check_any_of(visit, rule);
    case KEYWORD_ONE_OF:
        return check_one_of(visit, rule);
    case KEYWORD_NOT:
        return !check_try(visit, rule->children[0], visit->value, NO_MARKS) ||
               check_fail(visit, "'not' failed", NULL, NULL);
    case KEYWORD_IF:
        return check_condition(visit, rule);
    default:
        return check_apply(visit, target_of(visit, rule), visit->value, visit->marks);
    }
}
