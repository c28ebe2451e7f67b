/* sim_disk_tree.h: a simulated disk's names. What is durable is the tree as the last power cut
 * left it, plus those moves since then that were synced. */
#ifndef LEAT_TESTS_SIM_DISK_TREE_H
#define LEAT_TESTS_SIM_DISK_TREE_H
#include "support/sim_disk_file.h"

#define SIM_NAME_MAX 255

struct sim_entry {
    const char *name; /* Borrowed from the tree's `names`. */
    struct sim_node *node;
};

struct sim_entries {
    ARRAY(struct sim_entry) all;
};

struct sim_node {
    bool is_directory;
    struct sim_file file;
    struct sim_entries entries;
    struct sim_entries entries_at_boot;
    struct sim_node *parent; /* NULL for a node without a name. The root is its own parent. */
    unsigned open_count;
    bool is_locked;
};

/* A name in a directory. */
struct sim_place {
    struct sim_node *directory; /* NULL for nowhere. */
    struct slice name;
    bool is_synced;
};

#define SIM_NOWHERE ((struct sim_place){.is_synced = true})

/* A create is a move from nowhere, and a remove is a move to nowhere. */
struct sim_move {
    struct sim_node *node;
    struct sim_place from;
    struct sim_place to;
    bool survives;
};

struct sim_tree {
    struct sim_node *root;
    ARRAY(struct sim_node *) nodes; /* Nameless ones too, which a power cut may bring back. */
    ARRAY(struct sim_move) moves;   /* Since the last power cut, oldest first. */
    size_t sure_moves;              /* At least this many of the first ones are synced. */
    ARRAY(char *) names;            /* Every name that was ever given. */
};

void sim_tree_init(struct sim_tree *tree);
void sim_tree_free(struct sim_tree *tree);

/* Finds the place that `path` names, which borrows from it, and the node there or NULL. The
 * root's place is nowhere. Returns 0, or an errno value if the way there is barred. */
int sim_tree_find(const struct sim_tree *tree, const char *path, struct sim_place *place,
                  struct sim_node **node);
struct sim_node *sim_tree_create(struct sim_tree *tree, struct sim_place place, bool is_directory);
/* Takes the name from whatever is at `to`. */
void sim_tree_move(struct sim_tree *tree, struct sim_node *node, struct sim_place from,
                   struct sim_place to);
void sim_tree_sync(struct sim_tree *tree, const struct sim_node *directory);
/* Cuts the files too. Nothing may be open. */
void sim_tree_power_cut(struct sim_tree *tree, struct sim_luck luck);
/* Of the files that have a name or are open. */
size_t sim_tree_taken_blocks(const struct sim_tree *tree);
#endif
