/* What adds room comes first, then the links, then what lets messages in, and last what shrinks. */
#include "manifest/plan.h"

#include "manifest/check.h"

/* The topic with a retention that covers both its old delays and its new ones. */
static struct setup_topic before_shrinking(const struct setup_topic *old,
                                           const struct setup_topic *next)
{
    struct setup_topic topic = *next;
    uint64_t *retention_ms = &topic.settings[TOPIC_RETENTION_MS];
    uint64_t old_ms = old ? old->settings[TOPIC_RETENTION_MS] : *retention_ms;
    if (*retention_ms && (old_ms == 0 || old_ms > *retention_ms))
        *retention_ms = old_ms;
    return topic;
}

static void grow_topic(struct plan *plan, const struct setup_topic *topic)
{
    const struct setup_topic *old = setup_topic(plan->live, topic->name);
    struct setup_topic grown = before_shrinking(old, topic);
    struct setup_topic halfway = grown;
    /* A server adds partitions only to a topic that has already stopped compacting. */
    if (old && setup_is_compacted(old))
        halfway.settings[TOPIC_PARTITIONS] = old->settings[TOPIC_PARTITIONS];
    change_topic(&plan->changes, old, &halfway);
    change_topic(&plan->changes, &halfway, &grown);
}

/* The widest goes first: only the server knows its limit, and a refusal then changes nothing. */
static void grow_topics(struct plan *plan)
{
    const struct setup_topic *widest = NULL;
    uint64_t most = 0;
    ARRAY_EACH (topic, &plan->goal.topics) {
        const struct setup_topic *old = setup_topic(plan->live, topic->name);
        uint64_t partitions = topic->settings[TOPIC_PARTITIONS];
        if (partitions > most && (!old || partitions > old->settings[TOPIC_PARTITIONS])) {
            widest = topic;
            most = partitions;
        }
    }
    if (widest)
        grow_topic(plan, widest);
    ARRAY_EACH (topic, &plan->goal.topics)
        if (topic != widest)
            grow_topic(plan, topic);
}

static void shrink_topics(struct plan *plan)
{
    ARRAY_EACH (old, &plan->live->topics) {
        const struct setup_topic *topic = setup_topic(&plan->goal, old->name);
        struct setup_topic grown = topic ? before_shrinking(old, topic) : *old;
        change_topic(&plan->changes, &grown, topic);
    }
}

/* The topic as the server has it, less the subjects that another one is to claim. */
static struct setup_topic after_release(struct plan *plan, const struct setup_topic *old,
                                        const struct subject_tree *claims)
{
    const struct setup_topic *next = setup_topic(&plan->goal, old->name);
    uint64_t own = next ? (uint64_t)(next - plan->goal.topics.items) + 1 : 0;
    struct setup_topic topic = {.name = old->name, .source = next ? next->source : NULL};
    topic.subjects = setup_alloc(&plan->goal, old->subject_count, sizeof *topic.subjects);
    for (size_t i = 0; i < old->subject_count; i++)
        if (!subject_tree_find_overlap(claims, slice_of(old->subjects[i].pattern), own))
            topic.subjects[topic.subject_count++] = old->subjects[i];
    return topic;
}

static bool gains_subjects(const struct setup_topic *old, const struct setup_topic *next)
{
    for (size_t i = 0; i < next->subject_count; i++)
        if (!old || !setup_has_subject(old, next->subjects[i].pattern))
            return true;
    return false;
}

/* New subjects are claimed before a mapping leads to them. A topic that only loses some does so
 * once none leads there any more. */
static void plan_subjects(struct plan *plan, bool force_mappings)
{
    struct subject_tree claims = {0};
    struct setup released = {0};
    check_gather_claims(&claims, &plan->goal);
    ARRAY_EACH (old, &plan->live->topics) {
        struct setup_topic topic = after_release(plan, old, &claims);
        change_subjects(&plan->changes, old, &topic);
        *ARRAY_PUSH(&released.topics) = topic;
    }
    ARRAY_EACH (topic, &plan->goal.topics)
        if (gains_subjects(setup_topic(&released, topic->name), topic))
            change_subjects(&plan->changes, setup_topic(&released, topic->name), topic);
    change_mappings(&plan->changes, plan->live, &plan->goal, force_mappings);
    ARRAY_EACH (topic, &plan->goal.topics)
        if (!gains_subjects(setup_topic(&released, topic->name), topic))
            change_subjects(&plan->changes, setup_topic(&released, topic->name), topic);
    setup_free(&released);
    subject_tree_free(&claims);
}

bool plan_make(struct plan *plan, const struct setup *wanted, const struct setup *live, bool prune,
               struct diagnostics *all)
{
    *plan = (struct plan){.live = live, .prunes = prune};
    size_t fault_count = all->fault_count;
    plan_goal(plan, wanted, all);
    plan_schemas(plan, all);
    plan_check_stubs(plan, all);
    check_topics(&plan->goal, all);
    check_links(&plan->goal, all);
    bool is_covered = check_coverage(&plan->goal, live, all);

    grow_topics(plan);
    plan_links(plan, all);
    plan_subjects(plan, !is_covered);
    shrink_topics(plan);
    /* An empty file is what a failed export leaves. */
    if (wanted->document->count == 0 && plan->changes.list.count) {
        diagnostics_fault(all, NULL,
                          "the file declares nothing, so --prune would remove everything");
        diagnostics_fix(all, "if you mean that, write the line [topics] in it");
    }
    return all->fault_count == fault_count;
}

void plan_free(struct plan *plan)
{
    changes_free(&plan->changes);
    ARRAY_FREE(&plan->kept);
    setup_free(&plan->goal);
}
