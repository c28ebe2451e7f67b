#include "routing/mappings.h"

#include "base/json_put.h"
#include "base/json_scan.h"
#include "base/memory.h"

#define EXAMPLE "{\"orders.*\": \"orders.$1.{{partition(3,1)}}\"}"

static bool set_fault(struct fault_sink *sink, const char *problem, const char *fix)
{
    if (sink)
        sink->report(sink, &(struct fault){"", problem, fix});
    return false;
}

static bool add_rule(struct mappings *mappings, struct slice name, struct slice value,
                     struct fault_sink *sink)
{
    struct buffer source_bytes = {0};
    struct buffer destination_bytes = {0};
    struct slice source = json_scan_unquote(name, &source_bytes);
    struct mapping rule;
    bool ok = value.data[0] == '"'
                  ? mapping_parse(&rule, source, json_scan_unquote(value, &destination_bytes), sink)
                  : mapping_fault(sink, source, "the destination must be a string",
                                  "write one destination, and quote a source that holds dots");
    if (ok)
        *ARRAY_PUSH(&mappings->rules) = rule;
    buffer_free(&source_bytes);
    buffer_free(&destination_bytes);
    return ok;
}

static bool read_rules(struct mappings *mappings, struct slice json, struct fault_sink *sink)
{
    struct json_scanner scanner;
    json_scan_start(&scanner, json);
    if (json_scan_peek(&scanner) != JSON_KIND_OBJECT)
        return set_fault(sink, "the mappings must be an object", "write them like " EXAMPLE);
    json_scan_enter(&scanner);

    bool ok = true;
    struct error error;
    struct slice name;
    struct slice value;
    for (size_t count = 1;
         json_scan_next_member(&scanner, &name) && json_scan_value(&scanner, &value); count++) {
        if (count > MAPPINGS_MAX) {
            error_set(&error, "there are more than %d mappings", MAPPINGS_MAX);
            return set_fault(sink, error.text, "let a source with * stand for many");
        }
        ok = add_rule(mappings, name, value, sink) && ok;
    }
    if (json_scan_finish(&scanner))
        return ok;
    error_set(&error, "the mappings are not JSON: %s", scanner.fault);
    return set_fault(sink, error.text, "");
}

static int by_source(const void *a, const void *b)
{
    return strcmp(((const struct mapping *)a)->source, ((const struct mapping *)b)->source);
}

static bool index_rules(struct mappings *mappings, struct fault_sink *sink)
{
    struct mapping *rules = mappings->rules.items;
    if (mappings->rules.count)
        qsort(rules, mappings->rules.count, sizeof *rules, by_source);
    bool ok = true;
    for (size_t i = 0; i < mappings->rules.count; i++) {
        struct slice source = slice_of(rules[i].source);
        if (i && slice_is(source, rules[i - 1].source))
            ok = mapping_fault(sink, source, "this source is given twice", "keep one of the two");
        subject_tree_put(&mappings->sources, source, i + 1);
    }
    if (subject_tree_steps(&mappings->sources) <= SUBJECT_TREE_STEPS_MAX)
        return ok;
    struct error error;
    error_set(&error, "finding one subject's mapping could take %zu steps, and the limit is %d",
              subject_tree_steps(&mappings->sources), SUBJECT_TREE_STEPS_MAX);
    return set_fault(sink, error.text, "let the sources have their * in fewer different places");
}

struct mappings *mappings_parse(struct slice json, struct fault_sink *sink)
{
    struct mappings *mappings = NEW(struct mappings);
    bool is_read = read_rules(mappings, json, sink);
    if (index_rules(mappings, sink) && is_read)
        return mappings;
    mappings_free(mappings);
    return NULL;
}

void mappings_free(struct mappings *mappings)
{
    if (!mappings)
        return;
    ARRAY_EACH (rule, &mappings->rules)
        mapping_free(rule);
    ARRAY_FREE(&mappings->rules);
    subject_tree_free(&mappings->sources);
    free(mappings);
}

void mappings_put(struct buffer *out, const struct mappings *mappings)
{
    buffer_put_char(out, '{');
    for (size_t i = 0; mappings && i < mappings->rules.count; i++) {
        if (i)
            buffer_put_char(out, ',');
        json_put_string(out, slice_of(mappings->rules.items[i].source));
        buffer_put_char(out, ':');
        json_put_string(out, slice_of(mappings->rules.items[i].destination));
    }
    buffer_put_char(out, '}');
}

bool mappings_apply(const struct mappings *mappings, struct slice subject, uint64_t random,
                    struct buffer *out, struct error *error)
{
    uint64_t number = mappings ? subject_tree_find(&mappings->sources, subject) : 0;
    if (number)
        return mapping_apply(&mappings->rules.items[number - 1], subject, random, out, error);
    buffer_put(out, subject);
    return true;
}
