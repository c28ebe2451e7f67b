#include "support/sim_disk_tree.h"

#include <errno.h>

#include "base/memory.h"

static struct sim_node *node_new(struct sim_tree *tree, bool is_directory)
{
    struct sim_node *node = NEW(struct sim_node);
    node->is_directory = is_directory;
    *ARRAY_PUSH(&tree->nodes) = node;
    return node;
}

static void node_free(struct sim_node *node)
{
    sim_file_free(&node->file);
    ARRAY_FREE(&node->entries.all);
    ARRAY_FREE(&node->entries_at_boot.all);
    free(node);
}

void sim_tree_init(struct sim_tree *tree)
{
    *tree = (struct sim_tree){0};
    tree->root = node_new(tree, true);
    tree->root->parent = tree->root;
}

void sim_tree_free(struct sim_tree *tree)
{
    ARRAY_EACH (node, &tree->nodes)
        node_free(*node);
    ARRAY_EACH (name, &tree->names)
        free(*name);
    ARRAY_FREE(&tree->nodes);
    ARRAY_FREE(&tree->moves);
    ARRAY_FREE(&tree->names);
}

static struct sim_entry *entry_at(struct sim_place place)
{
    ARRAY_EACH (entry, &place.directory->entries.all) {
        if (slice_is(place.name, entry->name))
            return entry;
    }
    return NULL;
}

int sim_tree_find(const struct sim_tree *tree, const char *path, struct sim_place *place,
                  struct sim_node **node)
{
    *place = SIM_NOWHERE;
    *node = tree->root;
    for (struct slice rest = slice_of(path); rest.size;) {
        struct slice name = slice_cut(&rest, '/');
        if (!*node)
            return ENOENT;
        if (!(*node)->is_directory)
            return ENOTDIR;
        if (name.size > SIM_NAME_MAX)
            return ENAMETOOLONG;
        if (name.size == 0 || slice_is(name, "."))
            continue;
        *place = (struct sim_place){.directory = *node, .name = name};
        const struct sim_entry *entry = entry_at(*place);
        *node = entry ? entry->node : NULL;
    }
    return *path ? 0 : ENOENT;
}

static void clear(struct sim_place place)
{
    struct sim_entry *entry = place.directory ? entry_at(place) : NULL;
    if (!entry)
        return;
    entry->node->parent = NULL;
    struct sim_entries *entries = &place.directory->entries;
    /* The last one fills the gap, so that nobody can rely on the order of a listing. */
    *entry = entries->all.items[--entries->all.count];
}

static void apply(const struct sim_move *move)
{
    clear(move->from);
    clear(move->to);
    move->node->parent = move->to.directory;
    if (move->to.directory)
        *ARRAY_PUSH(&move->to.directory->entries.all) =
            (struct sim_entry){move->to.name.data, move->node};
}

static struct sim_place with_own_name(struct sim_tree *tree, struct sim_place place)
{
    if (place.directory) {
        char *name = slice_duplicate(place.name);
        *ARRAY_PUSH(&tree->names) = name;
        place.name.data = name;
    }
    return place;
}

void sim_tree_move(struct sim_tree *tree, struct sim_node *node, struct sim_place from,
                   struct sim_place to)
{
    struct sim_move move = {.node = node};
    move.from = with_own_name(tree, from);
    move.to = with_own_name(tree, to);
    apply(&move);
    *ARRAY_PUSH(&tree->moves) = move;
}

struct sim_node *sim_tree_create(struct sim_tree *tree, struct sim_place place, bool is_directory)
{
    struct sim_node *node = node_new(tree, is_directory);
    sim_tree_move(tree, node, SIM_NOWHERE, place);
    return node;
}

static bool is_sure(const struct sim_move *move)
{
    return move->from.is_synced && move->to.is_synced;
}

void sim_tree_sync(struct sim_tree *tree, const struct sim_node *directory)
{
    for (size_t i = tree->sure_moves; i < tree->moves.count; i++) {
        struct sim_move *move = &tree->moves.items[i];
        move->from.is_synced |= move->from.directory == directory;
        move->to.is_synced |= move->to.directory == directory;
        if (i == tree->sure_moves && is_sure(move))
            tree->sure_moves++;
    }
}

static bool same_place(struct sim_place a, struct sim_place b)
{
    return a.directory && a.directory == b.directory && slice_equal(a.name, b.name);
}

/* A name has one slot on the medium, so a change to it cannot land without those before it.
 * Otherwise a lost rename and a later create of the old name would destroy a file. */
static bool is_needed_later(const struct sim_tree *tree, const struct sim_move *move)
{
    for (const struct sim_move *later = move + 1; later <= ARRAY_LAST(&tree->moves); later++) {
        if (later->survives &&
            (same_place(move->from, later->from) || same_place(move->from, later->to) ||
             same_place(move->to, later->from) || same_place(move->to, later->to)))
            return true;
    }
    return false;
}

static void copy_entries(struct sim_entries *to, const struct sim_entries *from)
{
    to->all.count = 0;
    ARRAY_EACH (entry, &from->all)
        *ARRAY_PUSH(&to->all) = *entry;
}

static void replay_surviving_moves(struct sim_tree *tree, struct sim_luck luck)
{
    for (size_t i = tree->moves.count; i > 0; i--) {
        struct sim_move *move = &tree->moves.items[i - 1];
        move->survives = is_sure(move) || sim_luck_keeps(luck) || is_needed_later(tree, move);
    }
    ARRAY_EACH (node, &tree->nodes)
        copy_entries(&(*node)->entries, &(*node)->entries_at_boot);
    ARRAY_EACH (move, &tree->moves) {
        if (move->survives)
            apply(move);
    }
    tree->moves.count = tree->sure_moves = 0;
}

static void drop_unreachable_nodes(struct sim_tree *tree)
{
    __typeof__(tree->nodes) old = tree->nodes;
    ARRAY_EACH (node, &old)
        (*node)->parent = NULL;

    tree->nodes = (__typeof__(old)){0};
    *ARRAY_PUSH(&tree->nodes) = tree->root->parent = tree->root;
    for (size_t i = 0; i < tree->nodes.count; i++) {
        struct sim_node *directory = tree->nodes.items[i];
        ARRAY_EACH (entry, &directory->entries.all) {
            entry->node->parent = directory;
            *ARRAY_PUSH(&tree->nodes) = entry->node;
        }
    }

    ARRAY_EACH (node, &old) {
        if (!(*node)->parent)
            node_free(*node);
    }
    ARRAY_FREE(&old);
}

void sim_tree_power_cut(struct sim_tree *tree, struct sim_luck luck)
{
    replay_surviving_moves(tree, luck);
    drop_unreachable_nodes(tree);
    ARRAY_EACH (node, &tree->nodes) {
        if ((*node)->is_directory)
            copy_entries(&(*node)->entries_at_boot, &(*node)->entries);
        else
            sim_file_power_cut(&(*node)->file, luck);
    }
}

size_t sim_tree_taken_blocks(const struct sim_tree *tree)
{
    size_t blocks = 0;
    ARRAY_EACH (node, &tree->nodes) {
        if ((*node)->parent || (*node)->open_count)
            blocks += (*node)->file.taken_blocks;
    }
    return blocks;
}
