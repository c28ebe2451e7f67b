/* plan_queues.c: joins and orders what a manifest says of order, retries, dead letters and groups.
 */
#include "manifest/plan.h"

static const struct setup_group plain_default = {.name = DEFAULT_GROUP_NAME};

static const char *title_of(struct plan *plan, const char *topic, const char *group)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s/%s", topic, group);
    const char *title = setup_keep(&plan->goal, buffer_slice(&text));
    buffer_free(&text);
    return title;
}

static void join_order(struct setup_topic *topic, const struct setup_topic *old,
                       struct diagnostics *all)
{
    const struct toml_value *ordered = toml_get(topic->source, "ordered");
    if (ordered && topic->is_ordered != old->is_ordered) {
        diagnostics_fault(all, ordered, "the topic is %sordered, and that is fixed",
                          old->is_ordered ? "" : "not ");
        diagnostics_fix(all, "remove the key, or declare a topic of another name");
    }
    topic->is_ordered = old->is_ordered;
    if (old->is_ordered && topic->settings[TOPIC_PARTITIONS] > old->settings[TOPIC_PARTITIONS]) {
        diagnostics_fault(all, toml_get(topic->source, "partitions"),
                          "an ordered topic cannot change its partition count");
        diagnostics_fix(all, "remove the key, or declare a topic of another name");
    }
}

static void keep_policy(struct plan *plan, struct setup_topic *topic,
                        const struct setup_policy *old)
{
    if (old->retry.initial_ms && !topic->policy.retry.initial_ms) {
        topic->policy.retry = old->retry;
        plan_keep(plan, "retry", topic->name);
    }
    if (old->dead_letter && !topic->policy.dead_letter) {
        topic->policy.dead_letter = old->dead_letter;
        topic->policy.max_deliveries = old->max_deliveries;
        plan_keep(plan, "dead_letter", topic->name);
    }
}

static void keep_groups(struct plan *plan, struct setup_topic *topic, const struct setup_topic *old)
{
    struct setup_topic declared = *topic;
    topic->groups =
        setup_alloc(&plan->goal, declared.group_count + old->group_count, sizeof *topic->groups);
    for (size_t i = 0; i < declared.group_count; i++)
        topic->groups[i] = declared.groups[i];
    for (size_t i = 0; i < old->group_count; i++) {
        const struct setup_group *group = &old->groups[i];
        if (!setup_group(&declared, group->name)) {
            topic->groups[topic->group_count++] = *group;
            plan_keep(plan, "group", title_of(plan, topic->name, group->name));
        }
    }
    if (topic->lacks_default_group && !old->lacks_default_group &&
        !setup_group(old, DEFAULT_GROUP_NAME))
        plan_keep(plan, "group", title_of(plan, topic->name, DEFAULT_GROUP_NAME));
    topic->lacks_default_group &= old->lacks_default_group;
}

void plan_join_queue(struct plan *plan, struct setup_topic *topic, const struct setup_topic *old,
                     struct diagnostics *all)
{
    join_order(topic, old, all);
    if (old->lacks_default_group && !setup_group(topic, DEFAULT_GROUP_NAME))
        topic->lacks_default_group = true;
    if (!plan->prunes) {
        keep_policy(plan, topic, &old->policy);
        keep_groups(plan, topic, old);
    }
}

/* Unlike setup_group, it also finds a default group that has no settings. */
static const struct setup_group *group_of(const struct setup_topic *topic, const char *name)
{
    const struct setup_group *group = setup_group(topic, name);
    bool is_plain = !group && setup_is_default_group(name) && !topic->lacks_default_group;
    return is_plain ? &plain_default : group;
}

static void plan_group(struct plan *plan, const struct setup_topic *old,
                       const struct setup_topic *next, const char *name)
{
    change_group(&plan->changes, next->name, group_of(old, name), group_of(next, name),
                 title_of(plan, next->name, name));
}

static void plan_topic(struct plan *plan, const struct setup_topic *topic)
{
    static const struct setup_topic fresh;
    const struct setup_topic *live = setup_topic(plan->live, topic->name);
    const struct setup_topic *old = live ? live : &fresh;
    change_policy(&plan->changes, topic->name, &old->policy, &topic->policy);
    for (size_t i = 0; i < topic->group_count; i++)
        if (!setup_is_default_group(topic->groups[i].name))
            plan_group(plan, old, topic, topic->groups[i].name);
    plan_group(plan, old, topic, DEFAULT_GROUP_NAME);
    if (!live && topic->lacks_default_group) /* Nothing is lost, so nobody is asked. */
        plan->changes.list.items[plan->changes.list.count - 1].is_pruning = false;
    for (size_t i = 0; i < old->group_count; i++)
        if (!setup_is_default_group(old->groups[i].name) &&
            !setup_group(topic, old->groups[i].name))
            plan_group(plan, old, topic, old->groups[i].name);
}

/* A topic that takes dead letters can be neither deleted nor made a delay child. */
static bool is_in_the_way(const struct plan *plan, const struct setup_policy *policy)
{
    const struct setup_topic *target = setup_topic(&plan->goal, policy->dead_letter);
    return policy->dead_letter && (!target || target->delay_ms);
}

static void release_doomed(struct plan *plan, const struct setup_topic *topic)
{
    if (is_in_the_way(plan, &topic->policy))
        change_policy(&plan->changes, topic->name, &topic->policy,
                      &(struct setup_policy){.retry = topic->policy.retry});
    for (size_t i = 0; i < topic->group_count; i++)
        if (is_in_the_way(plan, &topic->groups[i].policy))
            change_group(&plan->changes, topic->name, &topic->groups[i], NULL,
                         title_of(plan, topic->name, topic->groups[i].name));
}

void plan_queues(struct plan *plan)
{
    ARRAY_EACH (topic, &plan->goal.topics)
        plan_topic(plan, topic);
    ARRAY_EACH (old, &plan->live->topics)
        if (!setup_topic(&plan->goal, old->name))
            release_doomed(plan, old);
}
