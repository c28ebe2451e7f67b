/* equality.h: values as JSON Schema tells them apart. The order of members, escapes and the
 * spelling of a number do not matter. */
#ifndef LEAT_SCHEMA_EQUALITY_H
#define LEAT_SCHEMA_EQUALITY_H
#include "schema/tape.h"

/* Values in order. An array or an object is a scalar whose text is its canonical bytes. A zeroed
 * one is empty. It borrows from the tape of its values. */
struct value_set {
    ARRAY(struct scalar_entry) entries; /* The tag is a value's index in its array. */
    struct buffer canonical;
    struct name_stack stack;
};

/* Appends bytes that are equal for equal values, and for no others. Stored fingerprints are
 * made from them, so they must never change. */
void equality_put_canonical(struct buffer *out, const struct value *value,
                            struct name_stack *stack);
/* What it costs to make a set from `value`, or its canonical bytes. */
uint64_t equality_steps(const struct value *value);

/* Each replaces what the set held. */
void value_set_of_items(struct value_set *set, const struct value *array);
void value_set_of_one(struct value_set *set, const struct value *value);

bool value_set_has(const struct value_set *set, const struct scalar *value);
/* The first of two neighbouring entries that are equal, or NULL. */
const struct scalar_entry *value_set_repeat(const struct value_set *set);
void value_set_free(struct value_set *set);

/* For any value but an array or an object. */
static inline struct scalar value_scalar(const struct value *value)
{
    return value->kind == JSON_KIND_NUMBER
               ? scalar_of_json(value->text, NULL)
               : (struct scalar){.kind = value->kind, .text = value->text};
}
#endif
