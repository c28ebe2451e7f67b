#include "routing/mapping_moves.h"

#include "base/memory.h"
#include "routing/mapping_shape.h"

struct finder {
    struct shape_search search;
    const struct mappings *before;
    const struct subject_tree *claims;
    bool *loses_subjects; /* For each rule of `before`. */
    struct moves moves;

    struct slice added_source;
    bool was_all_mapped;
};

static bool same_destination(const struct mapping *a, const struct mapping *b)
{
    if (a->parts.count != b->parts.count)
        return false;
    for (size_t i = 0; i < a->parts.count; i++) {
        const struct mapping_part *of_a = &a->parts.items[i];
        const struct mapping_part *of_b = &b->parts.items[i];
        if (of_a->kind != of_b->kind || of_a->number != of_b->number ||
            !slice_equal(of_a->text, of_b->text) || of_a->input_count != of_b->input_count ||
            memcmp(of_a->inputs, of_b->inputs, of_a->input_count) != 0)
            return false;
    }
    return true;
}

static int breadth(struct slice token)
{
    return slice_is(token, ">") ? 2 : slice_is(token, "*");
}

static bool is_more_specific(struct slice a, struct slice b)
{
    int order = 0;
    while (order == 0 && a.size && b.size)
        order = breadth(slice_cut(&a, '.')) - breadth(slice_cut(&b, '.'));
    return order < 0;
}

static bool includes(struct slice wide, struct slice narrow)
{
    return subject_matches(wide, narrow) &&
           (narrow.data[narrow.size - 1] != '>' || wide.data[wide.size - 1] == '>');
}

static void on_old_source(struct shape_search *search, uint64_t number, const struct shape *met)
{
    struct finder *finder = CONTAINER_OF(search, struct finder, search);
    struct slice source = slice_of(finder->before->rules.items[number - 1].source);
    shape_search_spend(search, met->count);
    if (is_more_specific(finder->added_source, source))
        finder->loses_subjects[number - 1] = true;
    if (includes(source, finder->added_source))
        finder->was_all_mapped = true;
}

static void on_claim(struct shape_search *search, uint64_t topic, UNUSED const struct shape *met)
{
    *ARRAY_PUSH(&CONTAINER_OF(search, struct finder, search)->moves.topics) = topic;
}

static void add_topics(struct finder *finder, const struct shape *shape)
{
    finder->search.visit = on_claim;
    shape_search(&finder->search, finder->claims, shape);
}

/* A new source takes subjects from wider rules, and from the topics that got them unmapped. */
static void add_source(struct finder *finder, struct slice source)
{
    struct shape shape;
    shape_of_pattern(&shape, source);
    finder->added_source = source;
    finder->was_all_mapped = false;
    finder->search.visit = on_old_source;
    shape_search(&finder->search, &finder->before->sources, &shape);
    if (!finder->was_all_mapped)
        add_topics(finder, &shape);
}

static int by_value(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void sort_without_repeats(struct moves *moves)
{
    if (moves->topics.count == 0)
        return;
    uint64_t *topics = moves->topics.items;
    qsort(topics, moves->topics.count, sizeof *topics, by_value);
    size_t kept = 1;
    for (size_t i = 1; i < moves->topics.count; i++)
        if (topics[i] != topics[kept - 1])
            topics[kept++] = topics[i];
    moves->topics.count = kept;
}

struct moves moves_find(const struct mappings *before, const struct mappings *after,
                        const struct subject_tree *claims)
{
    static const struct mappings none;
    before = before ? before : &none;
    struct finder finder = {.before = before, .claims = claims};
    finder.loses_subjects = memory_zeroed(before->rules.count + 1, sizeof(bool));
    ARRAY_EACH (rule, &after->rules)
        if (!subject_tree_get(&before->sources, slice_of(rule->source)))
            add_source(&finder, slice_of(rule->source));

    struct subject_tree seen = {0};
    for (size_t i = 0; i < before->rules.count; i++) {
        const struct mapping *rule = &before->rules.items[i];
        uint64_t number = subject_tree_get(&after->sources, slice_of(rule->source));
        bool is_kept = number && same_destination(rule, &after->rules.items[number - 1]);
        struct shape shape;
        shape_of_destination(&shape, rule);
        if ((!is_kept || finder.loses_subjects[i]) && shape_is_new(&seen, &shape))
            add_topics(&finder, &shape);
    }
    subject_tree_free(&seen);
    free(finder.loses_subjects);
    sort_without_repeats(&finder.moves);
    finder.moves.gave_up = !shape_search_spend(&finder.search, 0);
    return finder.moves;
}
