#include "routing/route_reader.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/json_put.h"
#include "base/nearest.h"

size_t route_reader_enter(struct route_reader *reader, struct slice key)
{
    size_t mark = reader->pointer.size;
    json_put_pointer_step(&reader->pointer, key);
    return mark;
}

size_t route_reader_enter_element(struct route_reader *reader, size_t index)
{
    size_t mark = route_reader_enter(reader, SLICE(""));
    buffer_put_decimal(&reader->pointer, index);
    return mark;
}

void route_reader_leave(struct route_reader *reader, size_t mark)
{
    reader->pointer.size = mark;
}

static bool is_heard(const struct route_reader *reader)
{
    return reader->sink && reader->fault_count < ROUTE_FAULTS_MAX;
}

bool route_reader_fault(struct route_reader *reader, const char *key, const char *fix,
                        const char *format, ...)
{
    if (is_heard(reader)) {
        char problem[ERROR_TEXT_MAX];
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(problem, sizeof problem, format, arguments);
        va_end(arguments);

        size_t mark = key ? route_reader_enter(reader, slice_of(key)) : reader->pointer.size;
        reader->sink->report(reader->sink,
                             &(struct fault){buffer_text(&reader->pointer), problem, fix});
        route_reader_leave(reader, mark);
    }
    reader->fault_count++;
    return false;
}

/* The word that was probably meant, or else all of them. */
static void put_offer(struct buffer *out, struct slice word, const char *const *words, size_t count)
{
    struct nearest nearest = {.word = word};
    for (size_t i = 0; i < count; i++) {
        if (word.size > 2 && slice_starts_with(slice_of(words[i]), word))
            nearest = (struct nearest){word, words[i], 0};
        nearest_offer(&nearest, words[i]);
    }
    if (nearest.best && nearest.distance <= (strlen(nearest.best) + 1) / 3) {
        buffer_printf(out, "did you mean \"%s\"?", nearest.best);
        return;
    }
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, "%s\"%s\"", i == 0 ? "use " : i + 1 < count ? ", " : " or ", words[i]);
}

void route_reader_unknown(struct route_reader *reader, const char *key, const char *problem,
                          struct slice word, const char *const *words, size_t count)
{
    struct buffer fix = {0};
    if (is_heard(reader))
        put_offer(&fix, word, words, count);
    route_reader_fault(reader, key, buffer_text(&fix), "%s", problem);
    buffer_free(&fix);
}

bool route_member_is_set(struct route_member member)
{
    return member.source.size && !slice_is(member.source, "null");
}

bool route_reader_require(struct route_reader *reader, struct route_member member, const char *fix)
{
    return route_member_is_set(member) ||
           route_reader_fault(reader, NULL, fix, "\"%s\" is required", member.key);
}

bool route_reader_open(struct route_reader *reader, struct slice source, enum json_kind kind,
                       const char *fix, struct json_scanner *scanner)
{
    json_scan_start(scanner, source);
    if (json_scan_peek(scanner) != kind)
        return route_reader_fault(reader, NULL, fix, "must be an %s",
                                  kind == JSON_KIND_ARRAY ? "array" : "object");
    json_scan_enter(scanner);
    return true;
}

static size_t index_of(struct slice word, const char *const *words, size_t count)
{
    size_t index = 0;
    while (index < count && !slice_is(word, words[index]))
        index++;
    return index;
}

void route_reader_members(struct route_reader *reader, struct json_scanner *scanner,
                          const char *const *keys, size_t count, struct route_member *members)
{
    for (size_t i = 0; i < count; i++)
        members[i] = (struct route_member){.key = keys[i]};
    struct slice name;
    struct slice source;
    while (json_scan_next_member(scanner, &name) && json_scan_value(scanner, &source)) {
        struct slice key = json_scan_unquote(name, &reader->scratch);
        size_t index = index_of(key, keys, count);
        size_t mark = route_reader_enter(reader, key);
        if (index == count)
            route_reader_unknown(reader, NULL, "unknown key", key, keys, count);
        else if (members[index].source.size)
            route_reader_fault(reader, NULL, "keep one of them", "the key is given twice");
        else
            members[index].source = source;
        route_reader_leave(reader, mark);
    }
}

bool route_reader_string(struct route_reader *reader, struct route_member member,
                         struct slice *text)
{
    if (!route_member_is_set(member))
        return false;
    if (member.source.data[0] != '"')
        return route_reader_fault(reader, member.key, "write one text in double quotes",
                                  "must be a string");
    *text = json_scan_unquote(member.source, &reader->scratch);
    return true;
}

bool route_reader_choice(struct route_reader *reader, struct route_member member,
                         const char *const *words, size_t count, size_t *choice)
{
    struct slice word = {0};
    if (!route_reader_string(reader, member, &word))
        return false;
    size_t index = index_of(word, words, count);
    if (index < count)
        *choice = index;
    else
        route_reader_unknown(reader, member.key, "unknown value", word, words, count);
    return index < count;
}

bool route_reader_value(struct route_reader *reader, struct slice source, bool needs_string,
                        struct scalar *value)
{
    if (++reader->value_count == ROUTE_VALUES_MAX + 1)
        route_reader_fault(reader, NULL, "share them out over a chain of routes",
                           "a route has at most %d values", ROUTE_VALUES_MAX);
    if (reader->value_count > ROUTE_VALUES_MAX)
        return false;
    *value = scalar_of_json(source, &reader->scratch);
    if (value->kind == JSON_KIND_ARRAY || value->kind == JSON_KIND_OBJECT)
        return route_reader_fault(reader, NULL,
                                  "test a field inside it, or use \"in\" for one of several values",
                                  "must be a string, a number, true, false or null");
    if (needs_string && value->kind != JSON_KIND_STRING)
        return route_reader_fault(reader, NULL, "put it in double quotes",
                                  "must be a string, since it is compared with text");
    if (value->scale > SCALAR_SCALE_MAX || value->scale < -SCALAR_SCALE_MAX)
        return route_reader_fault(reader, NULL, "keep it to 14 digits",
                                  "the exponent is out of range");
    return true;
}
