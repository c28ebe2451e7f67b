#include "manifest/manifest.h"

#include "base/nearest.h"
#include "manifest/check.h"
#include "manifest/keys.h"
#include "manifest/toml_put.h"
#include "manifest/toml_read.h"
#include "routing/mapping.h"

/* Each suggestion looks at every topic, so a large and very faulty file gets only the first. */
#define NAMES_COMPARED_MAX 100000
#define NEAR_ENOUGH 2

struct mapping_sink {
    struct fault_sink sink;
    const struct toml_value *rule;
    struct diagnostics *all;
};

static void report_mapping_fault(struct fault_sink *sink, const struct fault *fault)
{
    struct mapping_sink *reader = CONTAINER_OF(sink, struct mapping_sink, sink);
    diagnostics_fault(reader->all, reader->rule, "%s", fault->problem);
    diagnostics_fix(reader->all, "%s", *fault->fix ? fault->fix : "correct the rule");
}

static void read_mapping(struct setup *setup, const struct toml_value *rule,
                         struct diagnostics *all)
{
    if (!keys_expect(rule, TOML_KIND_STRING, all)) {
        if (rule->kind == TOML_KIND_TABLE)
            diagnostics_fix(all, "quote a source that holds dots: \"a.b\" = \"c.d\"");
        return;
    }
    struct mapping_sink reader = {{report_mapping_fault}, rule, all};
    struct mapping mapping;
    if (!mapping_parse(&mapping, toml_slice(rule->key), toml_string(rule), &reader.sink))
        return;
    mapping_free(&mapping);
    *ARRAY_PUSH(&setup->mappings) = (struct setup_mapping){rule->key.data, rule, rule->string.data};
}

static void check_declared(const struct setup *setup, const char *name,
                           const struct toml_value *source, size_t *compared,
                           struct diagnostics *all)
{
    if (!name || setup_topic(setup, name))
        return;
    struct nearest nearest = {.word = slice_of(name)};
    for (size_t i = 0; i < setup->topics.count && *compared < NAMES_COMPARED_MAX; i++)
        nearest_offer(&nearest, setup->topics.items[i].name);
    *compared += setup->topics.count;

    struct buffer key = {0};
    toml_put_key(&key, nearest.word);
    diagnostics_fault(all, source, "the topic \"%s\" is not declared", name);
    if (nearest.best && nearest.distance <= MIN(NEAR_ENOUGH, nearest.word.size / 2))
        diagnostics_fix(all, "did you mean \"%s\"? If not, add [topics.%s]", nearest.best,
                        buffer_text(&key));
    else
        diagnostics_fix(all, "add [topics.%s]", buffer_text(&key));
    buffer_free(&key);
}

static void check_references(const struct setup *setup, struct diagnostics *all)
{
    size_t compared = 0;
    ARRAY_EACH (topic, &setup->topics) {
        check_declared(setup, topic->parent, toml_get(topic->source, "parent"), &compared, all);
        for (size_t i = 0; i <= topic->group_count; i++) {
            const struct setup_policy *policy = i ? &topic->groups[i - 1].policy : &topic->policy;
            check_declared(setup, policy->dead_letter, policy->dead_letter_source, &compared, all);
        }
    }
    ARRAY_EACH (step, &setup->steps) {
        check_declared(setup, step->from, toml_get(step->source, "from"), &compared, all);
        for (const struct setup_port *port = step->ports; port < step->ports + step->port_count;
             port++)
            check_declared(setup, port->to, toml_get(port->source, "to"), &compared, all);
    }
}

void manifest_read(struct setup *setup, struct slice text, struct diagnostics *all)
{
    const struct toml_value *root = setup->document = toml_read(text, all);
    if (!root)
        return;
    keys_check(root, (const char *[]){"topics", "steps", "mappings", NULL}, all);
    const struct toml_value *topics = keys_expect(toml_get(root, "topics"), TOML_KIND_TABLE, all);
    const struct toml_value *steps = keys_expect(toml_get(root, "steps"), TOML_KIND_TABLE, all);
    const struct toml_value *rules = keys_expect(toml_get(root, "mappings"), TOML_KIND_TABLE, all);
    TOML_EACH (topic, topics)
        manifest_read_topic(setup, topic, all);
    TOML_EACH (step, steps)
        manifest_read_step(setup, step, all);
    TOML_EACH (rule, rules)
        read_mapping(setup, rule, all);
    setup_sort(setup);

    if (!(topics ? topics : root)->may_lack_keys)
        check_references(setup, all);
    check_topics(setup, all);
    check_links(setup, all);
    check_filters(setup, all);
}
