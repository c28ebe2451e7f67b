/* check_coverage.c: every number that a mapping can give must reach a topic. */
#include "manifest/check.h"

#include "routing/mapping_coverage.h"

#define SUBJECTS_SHOWN_MAX 8

void check_gather_claims(struct subject_tree *claims, const struct setup *setup)
{
    for (size_t topic = 0; topic < setup->topics.count; topic++)
        for (size_t i = 0; i < setup->topics.items[topic].subject_count; i++)
            subject_tree_put(claims, slice_of(setup->topics.items[topic].subjects[i].pattern),
                             topic + 1);
}

/* If they are not, `gaps`, which may be NULL, is told what is missing. */
static bool are_covered(const struct setup_mapping *rules, size_t count,
                        const struct subject_tree *claims, struct buffer *gaps)
{
    struct buffer json = {0};
    setup_put_mappings(&json, rules, count);
    struct mappings *mappings = mappings_parse(buffer_slice(&json), NULL);
    struct coverage coverage = {0};
    bool is_covered = !mappings || coverage_check(&coverage, mappings, claims);
    if (gaps && coverage.uncovered.count) {
        for (size_t i = 0; i < MIN(coverage.uncovered.count, SUBJECTS_SHOWN_MAX); i++)
            buffer_printf(gaps, "%s%s", i ? ", " : "no topic claims ", coverage.uncovered.items[i]);
        buffer_put_text(gaps, coverage.uncovered.count > SUBJECTS_SHOWN_MAX ? " and more" : "");
    } else if (gaps && !is_covered) {
        buffer_put_text(gaps, "it has too many results to check that topics claim them all");
    }
    coverage_free(&coverage);
    mappings_free(mappings);
    buffer_free(&json);
    return is_covered;
}

static void check_rule(const struct setup_mapping *rule, const struct subject_tree *claims,
                       const struct setup *live, const struct subject_tree *live_claims,
                       struct diagnostics *all)
{
    struct buffer gaps = {0};
    if (!rule->source)
        buffer_printf(&gaps, "the server's mapping of \"%s\": ", rule->pattern);
    if (!are_covered(rule, 1, claims, &gaps)) {
        const struct setup_mapping *running = live ? setup_mapping(live, rule->pattern) : NULL;
        if (running && strcmp(running->destination, rule->destination) == 0 &&
            !are_covered(running, 1, live_claims, NULL))
            diagnostics_warn(all, rule->source, "%s", buffer_text(&gaps));
        else
            diagnostics_fault(all, rule->source, "%s", buffer_text(&gaps));
        diagnostics_fix(all, "add them to the subjects of topics, or lower the count");
    }
    buffer_free(&gaps);
}

bool check_coverage(const struct setup *setup, const struct setup *live, struct diagnostics *all)
{
    const struct toml_value *topics = toml_get(setup->document, "topics");
    if (setup->document && !toml_is_whole(topics ? topics : setup->document))
        return false; /* The subjects may be on a line that could not be read. */
    struct subject_tree claims = {0};
    struct subject_tree live_claims = {0};
    check_gather_claims(&claims, setup);
    bool is_covered = are_covered(setup->mappings.items, setup->mappings.count, &claims, NULL);
    if (!is_covered && live)
        check_gather_claims(&live_claims, live);
    for (size_t i = 0; !is_covered && i < setup->mappings.count; i++)
        check_rule(&setup->mappings.items[i], &claims, live, &live_claims, all);
    subject_tree_free(&claims);
    subject_tree_free(&live_claims);
    return is_covered;
}
