/* sim_disk_path_calls.c: the calls of struct fs that take a path. */
#include "support/sim_disk_state.h"

#include <errno.h>

struct target {
    struct sim_place place;
    struct sim_node *node; /* NULL if the name is free. */
};

static int find(const struct sim_disk *disk, const char *path, struct target *target)
{
    int code = sim_tree_find(&disk->tree, path, &target->place, &target->node);
    return disk->is_stopped ? EIO : code;
}

static int open_directory(struct sim_disk *disk, const char *path, struct sim_node **directory)
{
    struct target target;
    int code = sim_disk_begin_open(disk);
    if (!code)
        code = find(disk, path, &target);
    if (code)
        return code;
    if (!target.node)
        return ENOENT;
    *directory = target.node;
    return target.node->is_directory ? 0 : ENOTDIR;
}

static int create_or_truncate(struct sim_disk *disk, struct target *target)
{
    int code = sim_disk_begin_mutation(disk);
    if (code)
        return code;
    if (target->node)
        sim_file_truncate(&target->node->file);
    else
        target->node = sim_tree_create(&disk->tree, target->place, false);
    return 0;
}

static int path_open(struct fs *fs, const char *path, unsigned flags, int *file)
{
    sim_disk_yield(fs);
    struct sim_disk *disk = sim_disk_of(fs);
    struct target target;
    int code = sim_disk_begin_open(disk);
    if (!code)
        code = find(disk, path, &target);
    if (code)
        return code;
    if (!target.node && !(flags & FS_CREATE))
        return ENOENT;
    if (target.node && target.node->is_directory)
        return EISDIR;
    if (!target.node || (flags & FS_TRUNCATE))
        code = create_or_truncate(disk, &target);
    if (code)
        return code;

    target.node->open_count++;
    *file = disk->first_handle + (int)disk->handles.count;
    *ARRAY_PUSH(&disk->handles) = (struct sim_handle){.node = target.node, .flags = flags};
    return 0;
}

static int path_make_directory(struct fs *fs, const char *path)
{
    struct sim_disk *disk = sim_disk_of(fs);
    struct target target;
    int code = find(disk, path, &target);
    if (!code)
        code = target.node ? EEXIST : sim_disk_begin_mutation(disk);
    if (!code)
        sim_tree_create(&disk->tree, target.place, true);
    return code;
}

static int path_sync_directory(struct fs *fs, const char *path)
{
    sim_disk_yield(fs);
    struct sim_disk *disk = sim_disk_of(fs);
    struct sim_node *directory = NULL;
    int code = open_directory(disk, path, &directory);
    if (!code)
        code = sim_disk_begin_mutation(disk);
    if (!code)
        code = sim_disk_begin_sync(disk);
    if (!code)
        sim_tree_sync(&disk->tree, directory);
    return code;
}

static int path_list(struct fs *fs, const char *path, struct buffer *names)
{
    struct sim_disk *disk = sim_disk_of(fs);
    struct sim_node *directory = NULL;
    int code = open_directory(disk, path, &directory);
    if (code)
        return code;
    /* From a random start, since callers must not count on the order of creation. */
    size_t count = directory->entries.all.count;
    size_t start = count ? prng_below(&disk->prng, count) : 0;
    for (size_t i = 0; i < count; i++) {
        buffer_put_text(names, directory->entries.all.items[(start + i) % count].name);
        buffer_put_char(names, '\0');
    }
    return 0;
}

static bool is_within(const struct sim_node *node, const struct sim_node *ancestor)
{
    while (node != ancestor && node->parent != node)
        node = node->parent;
    return node == ancestor;
}

static int check_rename(const struct target *from, const struct target *to)
{
    if (!from->node)
        return ENOENT;
    if (!from->place.directory || !to->place.directory)
        return EBUSY;
    if (is_within(to->place.directory, from->node))
        return EINVAL;
    if (!to->node || to->node == from->node)
        return 0;
    if (from->node->is_directory != to->node->is_directory)
        return to->node->is_directory ? EISDIR : ENOTDIR;
    return to->node->entries.all.count ? ENOTEMPTY : 0;
}

static int path_rename(struct fs *fs, const char *from_path, const char *to_path)
{
    sim_disk_yield(fs);
    struct sim_disk *disk = sim_disk_of(fs);
    struct target from;
    struct target to;
    int code = find(disk, from_path, &from);
    if (!code)
        code = find(disk, to_path, &to);
    if (!code)
        code = check_rename(&from, &to);
    if (!code)
        code = sim_disk_begin_mutation(disk);
    if (!code && from.node != to.node)
        sim_tree_move(&disk->tree, from.node, from.place, to.place);
    return code;
}

static int path_remove(struct fs *fs, const char *path)
{
    sim_disk_yield(fs);
    struct sim_disk *disk = sim_disk_of(fs);
    struct target target;
    int code = find(disk, path, &target);
    if (code)
        return code;
    if (!target.node)
        return ENOENT;
    if (!target.place.directory)
        return EINVAL;
    code = target.node->entries.all.count ? ENOTEMPTY : sim_disk_begin_mutation(disk);
    if (!code)
        sim_tree_move(&disk->tree, target.node, target.place, SIM_NOWHERE);
    return code;
}

void sim_disk_set_path_calls(struct fs *fs)
{
    fs->open = path_open;
    fs->make_directory = path_make_directory;
    fs->sync_directory = path_sync_directory;
    fs->list = path_list;
    fs->rename = path_rename;
    fs->remove = path_remove;
}
