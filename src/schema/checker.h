/* checker.h: what the parts of a check share.
 *
 * A check first looks for the verdict alone, and stops at the first failure. Only for an invalid
 * payload does it run again with `reason` set, going on past failures to list them. */
#ifndef LEAT_SCHEMA_CHECKER_H
#define LEAT_SCHEMA_CHECKER_H
#include "schema/graph.h"
#include "schema/schema.h"
#include "schema/steps.h"

#define NO_MARKS SIZE_MAX

struct schema_checker {
    struct tape tape;
    struct value_set set;
    struct name_stack names;
    struct buffer marks; /* A stack of runs: for each item or member, whether it was evaluated. */

    const struct graph *graph;
    int64_t steps; /* Below 0, no result means anything, and everything returns at once. */
    unsigned nesting;
    bool is_nested_too_deep;

    struct buffer *reason; /* NULL while failures are not to be listed. */
    size_t reason_start;
    unsigned indent;
};

/* One subschema being applied to one value. */
struct visit {
    struct schema_checker *checker;
    const struct subschema *schema;
    const struct value *value;
    const struct visit *outer;
    size_t marks; /* Where its run starts, or NO_MARKS if no unevaluated* keyword will ask. */
};

/* Applies `schema` to `value`, on behalf of `outer`. */
bool check_apply(const struct visit *outer, const struct subschema *schema,
                 const struct value *value, size_t marks);
/* The same, where a failure is no violation: it is not listed, and leaves no marks. */
bool check_try(const struct visit *outer, const struct subschema *schema, const struct value *value,
               size_t marks);

bool check_choices(const struct visit *visit, const struct rule *rule);
bool check_number(const struct visit *visit, const struct rule *rule);
bool check_string(const struct visit *visit, const struct rule *rule);
bool check_array(const struct visit *visit, const struct rule *rule);
bool check_object(const struct visit *visit, const struct rule *rule);
bool check_in_place(const struct visit *visit, const struct rule *rule);
/* Holds `size` to a rule such as minItems or maxLength. */
bool check_size(const struct visit *visit, const struct rule *rule, uint64_t size, bool is_minimum);

static inline bool check_is_listing(const struct schema_checker *checker)
{
    return checker->reason && checker->steps >= 0 &&
           checker->reason->size - checker->reason_start < SCHEMA_REASON_BYTES_MAX;
}

/* Whether there is any point in looking further, given how it went so far. */
static inline bool check_goes_on(const struct visit *visit, bool is_valid)
{
    return is_valid ? visit->checker->steps >= 0 : check_is_listing(visit->checker);
}

static inline bool check_spend(const struct visit *visit, uint64_t cost)
{
    return steps_spend(&visit->checker->steps, cost);
}

static inline void check_mark(const struct visit *visit, size_t index)
{
    if (visit->marks != NO_MARKS)
        visit->checker->marks.data[visit->marks + index] = true;
}

/* Starts a line about the visit's value, which the caller ends. NULL if nothing is being listed. */
struct buffer *check_report(const struct visit *visit);
/* Lists a whole line, and returns false. In `words`, each $ stands for the next of two values. */
bool check_fail(const struct visit *visit, const char *words, const struct value *first,
                const struct value *second);
#endif
