/* plan_goal.c: joins a manifest with what it leaves to the server. */
#include "manifest/plan.h"

#include <inttypes.h>

#include "base/memory.h"
#include "manifest/check.h"
#include "manifest/keys.h"

bool plan_keeps_parent(const struct setup_topic *old, const struct setup_topic *next)
{
    const char *before = old ? old->parent : NULL;
    const char *after = next ? next->parent : NULL;
    return before && after ? strcmp(before, after) == 0 && old->delay_ms == next->delay_ms
                           : before == after;
}

void plan_keep(struct plan *plan, const char *kind, const char *name)
{
    *ARRAY_PUSH(&plan->kept) = (struct leftover){kind, name};
}

static void join_settings(struct setup_topic *topic, const struct setup_topic *old,
                          struct diagnostics *all)
{
    /* With both, they were checked as they were read. */
    bool gives_one = topic->knows[TOPIC_REPLICAS] != topic->knows[TOPIC_MIN_IN_SYNC];
    for (int setting = 0; setting < TOPIC_SETTING_COUNT; setting++) {
        bool keeps_default =
            topic_setting_asks_default(setting, (int64_t)topic->settings[setting]) &&
            !(old->own_mask & 1U << setting);
        if (!topic->knows[setting] || keeps_default)
            topic->settings[setting] = old->settings[setting];
        topic->knows[setting] = true;
    }
    if (gives_one)
        check_floor(topic, all);
    uint64_t partitions = old->settings[TOPIC_PARTITIONS];
    if (topic->settings[TOPIC_PARTITIONS] < partitions) {
        diagnostics_fault(all, toml_get(topic->source, "partitions"),
                          "the topic has %" PRIu64 " partitions, and they can only grow",
                          partitions);
        diagnostics_fix(all, "write %" PRIu64 " or more, or declare a topic of another name",
                        partitions);
    }
}

/* Like a server, it objects only to a clash that the change brings about: a namespace's defaults
 * may have left one. */
static void check_joined_compaction(const struct setup_topic *topic, const struct setup_topic *old,
                                    struct diagnostics *all)
{
    uint32_t changed = 0;
    for (int setting = 0; setting < TOPIC_SETTING_COUNT; setting++)
        changed |= (uint32_t)(topic->settings[setting] != old->settings[setting]) << setting;
    check_compaction(topic, setup_is_compacted(old) ? changed : changed | old->own_mask, all);
    if (setup_is_compacted(old) && setup_is_compacted(topic) &&
        topic->settings[TOPIC_PARTITIONS] > old->settings[TOPIC_PARTITIONS]) {
        diagnostics_fault(all, toml_get(topic->source, "partitions"),
                          "a compacted topic cannot change its partition count");
        diagnostics_fix(all, "remove the key, or declare a topic of another name");
    }
}

static void join_encryption(struct setup_topic *topic, const struct setup_topic *old,
                            struct diagnostics *all)
{
    const struct toml_value *encrypted = toml_get(topic->source, "encrypted");
    if (encrypted && topic->is_encrypted != old->is_encrypted) {
        diagnostics_fault(all, encrypted, "the topic is %sencrypted, and that is fixed",
                          old->is_encrypted ? "" : "not ");
        diagnostics_fix(all, "remove the key, or declare a topic of another name");
    }
    topic->is_encrypted = old->is_encrypted;
}

static void join_links(struct plan *plan, struct setup_topic *topic, const struct setup_topic *old,
                       struct diagnostics *all)
{
    if (old->subject_count && !toml_get(topic->source, "subjects")) {
        topic->subjects = old->subjects;
        topic->subject_count = old->subject_count;
        plan_keep(plan, "subjects", topic->name);
    }
    if (old->parent && !topic->parent) {
        topic->parent = old->parent;
        topic->delay_ms = old->delay_ms;
        plan_keep(plan, "child", topic->name);
    } else if (old->parent && !plan_keeps_parent(old, topic)) {
        const struct toml_value *delay = keys_find(topic->source, "fanout_delay_ms");
        bool is_moved = strcmp(old->parent, topic->parent) != 0;
        diagnostics_fault(all, is_moved || !delay ? toml_get(topic->source, "parent") : delay,
                          "the topic is attached to \"%s\"%s, and that is fixed while attached",
                          old->parent, is_moved ? "" : " with another delay");
        diagnostics_fix(all, "--prune detaches it and attaches it afresh; copies that are not yet "
                             "made are then never made");
    }
}

static void keep_undeclared(struct plan *plan, const struct setup *wanted)
{
    ARRAY_EACH (topic, &plan->live->topics) {
        if (!setup_topic(wanted, topic->name)) {
            *ARRAY_PUSH(&plan->goal.topics) = *topic;
            plan_keep(plan, "topic", topic->name);
        }
    }
    ARRAY_EACH (step, &plan->live->steps) {
        if (!setup_step(wanted, step->name)) {
            *ARRAY_PUSH(&plan->goal.steps) = *step;
            plan_keep(plan, "step", step->name);
        }
    }
    ARRAY_EACH (mapping, &plan->live->mappings) {
        if (!setup_mapping(wanted, mapping->pattern)) {
            *ARRAY_PUSH(&plan->goal.mappings) = *mapping;
            plan_keep(plan, "mapping", mapping->pattern);
        }
    }
}

static int by_folded_name(const void *a, const void *b)
{
    return slice_compare_folded(slice_of(*(const char *const *)a),
                                slice_of(*(const char *const *)b));
}

/* Topics are deleted last, so not even --prune makes way for such a name. */
static void check_case(const struct setup *wanted, const struct setup *live,
                       struct diagnostics *all)
{
    const char **names = memory_zeroed(live->topics.count + 1, sizeof *names);
    for (size_t i = 0; i < live->topics.count; i++)
        names[i] = live->topics.items[i].name;
    qsort(names, live->topics.count, sizeof *names, by_folded_name);
    ARRAY_EACH (topic, &wanted->topics) {
        const char **twin =
            bsearch(&topic->name, names, live->topics.count, sizeof *names, by_folded_name);
        if (twin && strcmp(*twin, topic->name) != 0) {
            diagnostics_fault(all, topic->source,
                              "differs only in letter case from the server's topic \"%s\"", *twin);
            diagnostics_fix(all, "use that name, or delete that topic first");
        }
    }
    free(names);
}

void plan_goal(struct plan *plan, const struct setup *wanted, struct diagnostics *all)
{
    if (plan->prunes) /* Else both topics are in the goal, whose own check finds them. */
        check_case(wanted, plan->live, all);
    ARRAY_EACH (declared, &wanted->topics) {
        struct setup_topic topic = *declared;
        const struct setup_topic *old = setup_topic(plan->live, topic.name);
        if (old) {
            join_settings(&topic, old, all);
            check_joined_compaction(&topic, old, all);
            join_encryption(&topic, old, all);
            plan_join_queue(plan, &topic, old, all);
        }
        if (old && !plan->prunes)
            join_links(plan, &topic, old, all);
        *ARRAY_PUSH(&plan->goal.topics) = topic;
    }
    ARRAY_EACH (step, &wanted->steps)
        *ARRAY_PUSH(&plan->goal.steps) = *step;
    ARRAY_EACH (mapping, &wanted->mappings)
        *ARRAY_PUSH(&plan->goal.mappings) = *mapping;
    if (!plan->prunes)
        keep_undeclared(plan, wanted);
    setup_sort(&plan->goal);

    /* As when a server creates a child: keyless messages then keep their partition. */
    ARRAY_EACH (topic, &plan->goal.topics) {
        const struct setup_topic *parent = setup_topic(&plan->goal, topic->parent);
        if (parent && !topic->knows[TOPIC_PARTITIONS]) {
            topic->settings[TOPIC_PARTITIONS] = parent->settings[TOPIC_PARTITIONS];
            topic->knows[TOPIC_PARTITIONS] = parent->knows[TOPIC_PARTITIONS];
        }
    }
}
