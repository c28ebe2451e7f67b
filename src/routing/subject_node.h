/* subject_node.h: the inside of a subject tree, for those who walk it. */
#ifndef LEAT_ROUTING_SUBJECT_NODE_H
#define LEAT_ROUTING_SUBJECT_NODE_H
#include "base/array.h"
#include "base/slice.h"

struct subject_edge {
    struct slice token; /* Its bytes lie in the node. */
    struct subject_node *node;
};

/* Stands for the tokens that lead to it. Every node has a pattern at or below it. */
struct subject_node {
    uint64_t value;                      /* Of the pattern that ends here, or 0. */
    ARRAY(struct subject_edge) literals; /* In byte order. */
    struct subject_node *any;            /* After `*`. */
    struct subject_node *rest;           /* After `>`. */
    uint32_t literal_steps; /* The most nodes that one look-up can enter below a literal. */
    char token[];
};

/* The child after a literal token, or NULL. */
struct subject_node *subject_node_literal(const struct subject_node *node, struct slice token);
#endif
