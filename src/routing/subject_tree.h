/* subject_tree.h: valid patterns, each with a number. A look-up follows the subject's tokens. */
#ifndef LEAT_ROUTING_SUBJECT_TREE_H
#define LEAT_ROUTING_SUBJECT_TREE_H
#include "routing/subject.h"

/* Patterns that cross each other's literals with `*` make a look-up try many paths. Whoever fills a
 * tree from users' patterns keeps subject_tree_steps within this. */
#define SUBJECT_TREE_STEPS_MAX 1024

/* A zeroed one is empty. It holds copies. */
struct subject_tree {
    struct subject_node *root;
    size_t count;
};

/* `value` is not 0. It replaces the pattern's old one. */
void subject_tree_put(struct subject_tree *tree, struct slice pattern, uint64_t value);
void subject_tree_remove(struct subject_tree *tree, struct slice pattern);
void subject_tree_free(struct subject_tree *tree);

/* The value of this very pattern, or 0. */
uint64_t subject_tree_get(const struct subject_tree *tree, struct slice pattern);
/* The value of the most specific pattern that matches a valid subject, or 0. It allocates nothing.
 */
uint64_t subject_tree_find(const struct subject_tree *tree, struct slice subject);
/* The most nodes that one subject_tree_find can enter. It is kept up to date, so asking is cheap.
 */
size_t subject_tree_steps(const struct subject_tree *tree);
/* The same, if it also held these patterns, which spaces separate. */
size_t subject_tree_steps_with(const struct subject_tree *tree, struct slice patterns);
/* The value of a pattern that overlaps `pattern` and is not `ignored`, or 0. */
uint64_t subject_tree_find_overlap(const struct subject_tree *tree, struct slice pattern,
                                   uint64_t ignored);
#endif
