/* plan_schemas.c: finds the schemas that change, and refuses what a server would. */
#include "manifest/plan.h"

#include "schema/compatibility.h"

static bool are_equal(const char *a, const char *b)
{
    struct schema_fingerprint first = schema_fingerprint(slice_of(a));
    struct schema_fingerprint second = schema_fingerprint(slice_of(b));
    return memcmp(first.bytes, second.bytes, sizeof first.bytes) == 0;
}

static bool is_new_version(const struct setup_topic *old, const struct setup_topic *topic,
                           struct diagnostics *all)
{
    if (!topic->schema || !old->schema)
        return topic->schema;
    if (are_equal(old->schema, topic->schema))
        return false;
    struct error error;
    enum schema_change change =
        schema_compare(slice_of(old->schema), slice_of(topic->schema), &error);
    if (change == SCHEMA_INCOMPATIBLE) {
        diagnostics_fault(all, toml_get(topic->source, "schema"),
                          "does not accept all that the server's version does: %s", error.text);
        diagnostics_fix(all, "a schema can only widen; for this one, declare a new topic");
    }
    return change == SCHEMA_WIDENED;
}

static void join(struct setup_topic *topic, const struct setup_topic *old, struct diagnostics *all)
{
    bool is_new = is_new_version(old, topic, all);
    topic->schema_version = old->schema_version + is_new;
    if (!is_new) {
        topic->schema = old->schema;
    } else if (topic->parent) {
        diagnostics_fault(all, toml_get(topic->source, "schema"),
                          "the topic is a child of \"%s\", and takes its schema from there",
                          topic->parent);
        diagnostics_fix(all, "give the parent the schema, or detach the child with --prune");
    }
}

/* A server compares the whole histories. Their lengths and last versions are what is known here. */
static void check_attachment(const struct setup_topic *child, const struct setup_topic *parent,
                             struct diagnostics *all)
{
    if (!child->schema || (parent->schema && parent->schema_version == child->schema_version &&
                           are_equal(parent->schema, child->schema)))
        return;
    diagnostics_fault(all, toml_get(child->source, "parent"),
                      "the topic has a schema, and \"%s\" would not have the same versions",
                      parent->name);
    diagnostics_fix(all, "feed it with a step, or declare a child of another name");
}

void plan_schemas(struct plan *plan, struct diagnostics *all)
{
    ARRAY_EACH (topic, &plan->goal.topics) {
        const struct setup_topic *old = setup_topic(plan->live, topic->name);
        if (!old)
            topic->schema_version = topic->schema != NULL;
        else if (topic->source)
            join(topic, old, all);
    }
    ARRAY_EACH (topic, &plan->goal.topics) {
        const struct setup_topic *parent = setup_topic(&plan->goal, topic->parent);
        if (parent && !plan_keeps_parent(setup_topic(plan->live, topic->name), topic))
            check_attachment(topic, parent, all);
    }
}
