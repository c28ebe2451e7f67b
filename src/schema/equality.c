#include "schema/equality.h"

#include "base/bytes.h"
#include "schema/steps.h"

static void put_count(struct buffer *out, uint64_t count)
{
    char *at = buffer_reserve(out, VARINT_SIZE_MAX);
    out->size += put_varint(at, count);
}

static void put_number(struct buffer *out, struct scalar number)
{
    put_count(out, (uint64_t)number.sign + 1);
    put_count(out, (uint64_t)number.scale);
    while (number.text.size)
        buffer_put(out, slice_cut(&number.text, '.'));
    buffer_put_char(out, ';');
}

/* NOLINTNEXTLINE(misc-no-recursion): a tape's depth is bounded. */
void equality_put_canonical(struct buffer *out, const struct value *value, struct name_stack *stack)
{
    buffer_put_char(out, (char)value->kind);
    if (value->kind == JSON_KIND_NUMBER) {
        put_number(out, value_scalar(value));
    } else if (value->kind == JSON_KIND_ARRAY) {
        put_count(out, value->count);
        VALUE_EACH (item, value)
            equality_put_canonical(out, item, stack);
    } else if (value->kind == JSON_KIND_OBJECT) {
        put_count(out, value->count);
        size_t start = name_stack_push(stack, value);
        for (size_t i = start; i < start + value->count; i++) {
            equality_put_canonical(out, stack->names.items[i], stack);
            equality_put_canonical(out, value_named(stack->names.items[i]), stack);
        }
        stack->names.count = start;
    } else {
        put_count(out, value->text.size);
        buffer_put(out, value->text);
    }
}

uint64_t equality_steps(const struct value *value)
{
    uint64_t count = value_is_container(value) ? value->span : 1;
    return 2 * value->text.size + count * (20 + 15 * steps_to_search(count));
}

static void add(struct value_set *set, const struct value *value)
{
    struct scalar_entry entry = {.value.kind = value->kind, .tag = set->entries.count};
    if (value_is_container(value)) {
        size_t start = set->canonical.size;
        equality_put_canonical(&set->canonical, value, &set->stack);
        entry.value.text.size = set->canonical.size - start;
    } else {
        entry.value = value_scalar(value);
    }
    *ARRAY_PUSH(&set->entries) = entry;
}

static int compare_entries(const void *a, const void *b)
{
    const struct scalar_entry *first = a;
    const struct scalar_entry *second = b;
    int order = scalar_compare(&first->value, &second->value);
    return order ? order : COMPARE(first->tag, second->tag);
}

/* Only now have the canonical bytes stopped moving. */
static void finish(struct value_set *set)
{
    const char *at = set->canonical.data;
    ARRAY_EACH (entry, &set->entries) {
        if (entry->value.kind == JSON_KIND_ARRAY || entry->value.kind == JSON_KIND_OBJECT) {
            entry->value.text.data = at;
            at += entry->value.text.size;
        }
    }
    if (set->entries.count > 1)
        qsort(set->entries.items, set->entries.count, sizeof *set->entries.items, compare_entries);
}

void value_set_of_items(struct value_set *set, const struct value *array)
{
    set->entries.count = set->canonical.size = 0;
    VALUE_EACH (item, array)
        add(set, item);
    finish(set);
}

void value_set_of_one(struct value_set *set, const struct value *value)
{
    set->entries.count = set->canonical.size = 0;
    add(set, value);
    finish(set);
}

bool value_set_has(const struct value_set *set, const struct scalar *value)
{
    size_t index = 0;
    const struct scalar_entry *entries = set->entries.items;
    ARRAY_SEARCH(index, &set->entries, scalar_compare(&entries[index].value, value) < 0);
    return index < set->entries.count && scalar_compare(&entries[index].value, value) == 0;
}

const struct scalar_entry *value_set_repeat(const struct value_set *set)
{
    const struct scalar_entry *entries = set->entries.items;
    for (size_t i = 1; i < set->entries.count; i++)
        if (scalar_compare(&entries[i - 1].value, &entries[i].value) == 0)
            return &entries[i - 1];
    return NULL;
}

void value_set_free(struct value_set *set)
{
    ARRAY_FREE(&set->entries);
    buffer_free(&set->canonical);
    ARRAY_FREE(&set->stack.names);
}
