/* subject_tree.c: a trie of tokens. */
#include "routing/subject_tree.h"

#include "base/invariant.h"
#include "base/memory.h"
#include "routing/subject_node.h"

/* NOLINTBEGIN(misc-no-recursion): no deeper than a pattern has tokens. */

static size_t edge_position(const struct subject_node *node, struct slice token)
{
    size_t at;
    ARRAY_SEARCH(at, &node->literals, slice_compare(node->literals.items[at].token, token) < 0);
    return at;
}

struct subject_node *subject_node_literal(const struct subject_node *node, struct slice token)
{
    size_t at = edge_position(node, token);
    bool is_there = at < node->literals.count && slice_equal(node->literals.items[at].token, token);
    return is_there ? node->literals.items[at].node : NULL;
}

static struct subject_node *child_of(const struct subject_node *node, struct slice token)
{
    if (slice_is(token, "*"))
        return node->any;
    return slice_is(token, ">") ? node->rest : subject_node_literal(node, token);
}

static struct subject_node *add_child(struct subject_node *node, struct slice token)
{
    struct subject_node *child = memory_zeroed(1, sizeof *child + token.size);
    memcpy(child->token, token.data, token.size);
    if (slice_is(token, "*")) {
        node->any = child;
    } else if (slice_is(token, ">")) {
        node->rest = child;
    } else {
        size_t at = edge_position(node, token);
        ARRAY_OPEN(&node->literals, at);
        node->literals.items[at] = (struct subject_edge){{child->token, token.size}, child};
    }
    return child;
}

/* A look-up may try one literal child, and then the one after `*`. */
static uint32_t steps_from(const struct subject_node *node)
{
    uint32_t steps = 0;
    for (; node; node = node->any)
        steps += 1 + node->literal_steps;
    return steps;
}

size_t subject_tree_steps(const struct subject_tree *tree)
{
    return steps_from(tree->root);
}

static uint32_t steps_from_both(const struct subject_node *node, const struct subject_node *added)
{
    if (!node || !added)
        return steps_from(node ? node : added);
    uint32_t most = node->literal_steps;
    ARRAY_EACH (edge, &added->literals) {
        uint32_t steps = steps_from_both(subject_node_literal(node, edge->token), edge->node);
        most = MAX(most, steps);
    }
    return 1 + most + steps_from_both(node->any, added->any);
}

size_t subject_tree_steps_with(const struct subject_tree *tree, struct slice patterns)
{
    struct subject_tree added = {0};
    while (patterns.size)
        subject_tree_put(&added, slice_cut(&patterns, ' '), 1);
    size_t steps = steps_from_both(tree->root, added.root);
    subject_tree_free(&added);
    return steps;
}

static bool is_literal(struct slice token)
{
    return !slice_is(token, "*") && !slice_is(token, ">");
}

/* Returns the node at which `pattern` ends. */
static struct subject_node *add_below(struct subject_node *node, struct slice pattern)
{
    if (pattern.size == 0)
        return node;
    struct slice token = slice_cut(&pattern, '.');
    struct subject_node *child = child_of(node, token);
    if (!child)
        child = add_child(node, token);
    struct subject_node *end = add_below(child, pattern);
    if (is_literal(token))
        node->literal_steps = MAX(node->literal_steps, steps_from(child));
    return end;
}

void subject_tree_put(struct subject_tree *tree, struct slice pattern, uint64_t value)
{
    INVARIANT(pattern.size && value);
    if (!tree->root)
        tree->root = NEW(struct subject_node);
    struct subject_node *node = add_below(tree->root, pattern);
    tree->count += node->value == 0;
    node->value = value;
}

static void free_node(struct subject_node *node)
{
    if (!node)
        return;
    ARRAY_EACH (edge, &node->literals)
        free_node(edge->node);
    ARRAY_FREE(&node->literals);
    free_node(node->any);
    free_node(node->rest);
    free(node);
}

static void remove_child(struct subject_node *node, struct subject_node *child, struct slice token)
{
    if (child == node->any)
        node->any = NULL;
    else if (child == node->rest)
        node->rest = NULL;
    else
        ARRAY_REMOVE(&node->literals, edge_position(node, token), 1);
    free_node(child);
}

/* After a removal, which can only have lowered the count. */
static void recount_steps(struct subject_node *node)
{
    uint32_t most = 0;
    for (size_t i = node->literals.count; i > 0 && most < node->literal_steps; i--)
        most = MAX(most, steps_from(node->literals.items[i - 1].node));
    node->literal_steps = most;
}

/* Returns whether that leaves `node` without a pattern. */
static bool remove_below(struct subject_node *node, struct slice pattern)
{
    if (pattern.size == 0) {
        node->value = 0;
    } else {
        struct slice token = slice_cut(&pattern, '.');
        struct subject_node *child = child_of(node, token);
        if (child && remove_below(child, pattern))
            remove_child(node, child, token);
        recount_steps(node);
    }
    return !node->value && !node->literals.count && !node->any && !node->rest;
}

void subject_tree_remove(struct subject_tree *tree, struct slice pattern)
{
    if (!subject_tree_get(tree, pattern))
        return;
    tree->count--;
    if (remove_below(tree->root, pattern))
        subject_tree_free(tree);
}

void subject_tree_free(struct subject_tree *tree)
{
    free_node(tree->root);
    *tree = (struct subject_tree){0};
}

uint64_t subject_tree_get(const struct subject_tree *tree, struct slice pattern)
{
    const struct subject_node *node = tree->root;
    while (node && pattern.size)
        node = child_of(node, slice_cut(&pattern, '.'));
    return node ? node->value : 0;
}

static uint64_t find_below(const struct subject_node *node, struct slice subject)
{
    if (subject.size == 0)
        return node->value;
    struct slice token = slice_cut(&subject, '.');
    const struct subject_node *literal = subject_node_literal(node, token);
    uint64_t value = literal ? find_below(literal, subject) : 0;
    if (!value && node->any)
        value = find_below(node->any, subject);
    return !value && node->rest ? node->rest->value : value;
}

uint64_t subject_tree_find(const struct subject_tree *tree, struct slice subject)
{
    return tree->root ? find_below(tree->root, subject) : 0;
}

/* `may_end` says that a `>`, which is all of `pattern`, has had its first token already. */
static uint64_t overlap_below(const struct subject_node *node, struct slice pattern, bool may_end,
                              uint64_t ignored)
{
    if (!node)
        return 0;
    if ((may_end || pattern.size == 0) && node->value && node->value != ignored)
        return node->value;
    if (pattern.size == 0)
        return 0;
    if (node->rest && node->rest->value != ignored)
        return node->rest->value;

    bool is_rest = slice_is(pattern, ">");
    struct slice token = is_rest ? SLICE("*") : slice_cut(&pattern, '.');
    uint64_t value = overlap_below(node->any, pattern, is_rest, ignored);
    if (!value && !slice_is(token, "*"))
        return overlap_below(subject_node_literal(node, token), pattern, false, ignored);
    for (size_t i = 0; !value && i < node->literals.count; i++)
        value = overlap_below(node->literals.items[i].node, pattern, is_rest, ignored);
    return value;
}

uint64_t subject_tree_find_overlap(const struct subject_tree *tree, struct slice pattern,
                                   uint64_t ignored)
{
    return overlap_below(tree->root, pattern, false, ignored);
}

/* NOLINTEND(misc-no-recursion) */
