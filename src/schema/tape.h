/* tape.h: a JSON text as one array of values, each before those inside it.
 *
 *     {"a":[1,2],"b":null}     object  "a"  array  1  2  "b"  null
 *                      span    7       4    3      1  1  2    1
 *
 * A name's span covers its member, so adding a span always leads to the next sibling. */
#ifndef LEAT_SCHEMA_TAPE_H
#define LEAT_SCHEMA_TAPE_H
#include "base/error.h"
#include "base/scalar.h"

#define TAPE_EXPONENT_MAX 1000

struct value {
    struct slice text; /* A string's content, and the source of anything else. */
    uint32_t span;
    union {
        uint32_t count; /* Of an array's items or an object's members. */
        uint32_t hash;  /* Of a string. It only makes most comparisons short. */
    };
    enum json_kind kind;
    bool is_hidden; /* Of a name: its member does not count, as when the name comes again. */
    bool is_digits; /* Of a number: it has neither fraction nor exponent. */
};

/* Used as a stack: take `count` back to what it was. */
struct name_stack {
    ARRAY(const struct value *) names;
};

/* A zeroed one is ready. It keeps its memory from one text to the next. */
struct tape {
    ARRAY(struct value) values;
    struct buffer strings; /* The content of those with escapes. */
    struct buffer scratch;
    struct name_stack sorted;
};

/* The root, which borrows from `text` and `tape`. For NULL, `error` starts with `subject`. */
const struct value *tape_read(struct tape *tape, struct slice text, unsigned depth_max,
                              const char *subject, struct error *error);
/* Hides each member of `object`, which is on `tape`, whose name has `is_hidden` set. */
void tape_drop_hidden(struct tape *tape, const struct value *object);
void tape_free(struct tape *tape);

static inline const struct value *value_first(const struct value *container)
{
    const struct value *first = container + 1;
    return container->span > 1 && first->is_hidden ? first + first->span : first;
}

/* Declares `child` as each item of an array, or each name of an object. */
#define VALUE_EACH(child, container)                                                               \
    for (const struct value *(child) = value_first(container);                                     \
         (child) < (container) + (container)->span; (child) += (child)->span)

static inline const struct value *value_named(const struct value *name)
{
    return name + 1;
}

static inline bool value_is_container(const struct value *value)
{
    return value->kind == JSON_KIND_ARRAY || value->kind == JSON_KIND_OBJECT;
}

static inline bool value_is_true(const struct value *value)
{
    return value->kind == JSON_KIND_BOOLEAN && value->text.data[0] == 't';
}

/* A total order of strings, but not the alphabet's. */
static inline int value_compare_names(const struct value *a, const struct value *b)
{
    return a->hash != b->hash ? COMPARE(a->hash, b->hash) : slice_compare(a->text, b->text);
}

/* NULL if there is none. It reads every name. */
const struct value *value_member(const struct value *object, const char *name);
/* Appends the JSON Pointer from `root` to `value`. Returns how many values it passed over. */
size_t value_put_pointer(struct buffer *out, const struct value *root, const struct value *value);

/* Pushes the names of an object, or the strings of an array, in order. Returns where they start. */
size_t name_stack_push(struct name_stack *stack, const struct value *container);
/* Looks among the names from `start` to the top. NULL if it is not there. */
const struct value *name_stack_find(const struct name_stack *stack, size_t start,
                                    const struct value *name);
#endif
