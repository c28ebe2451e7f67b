/* sim_disk_damage.c: reads and changes a simulated disk behind the program's back. */
#include "support/sim_disk_state.h"

#include "base/invariant.h"
#include "base/memory.h"

/* NULL if there is no such file. */
static struct sim_node *find_file(struct sim_disk *disk, const char *path, struct sim_place *place)
{
    struct sim_node *node = NULL;
    int code = sim_tree_find(&disk->tree, path, place, &node);
    return !code && node && !node->is_directory ? node : NULL;
}

static struct sim_file *existing_file(struct sim_disk *disk, const char *path)
{
    struct sim_place place;
    struct sim_node *node = find_file(disk, path, &place);
    INVARIANT(node != NULL);
    return &node->file;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the test's own directories
static void list_below(const struct sim_node *directory, struct buffer *path, struct buffer *paths)
{
    size_t prefix_size = path->size;
    ARRAY_EACH (entry, &directory->entries.all) {
        path->size = prefix_size;
        buffer_put_text(path, entry->name);
        buffer_put_char(path, entry->node->is_directory ? '/' : '\0');
        if (entry->node->is_directory)
            list_below(entry->node, path, paths);
        else
            buffer_put(paths, buffer_slice(path));
    }
}

void sim_disk_list_files(struct sim_disk *disk, struct buffer *paths)
{
    struct buffer path = {0};
    list_below(disk->tree.root, &path, paths);
    buffer_free(&path);
}

bool sim_disk_read_file(struct sim_disk *disk, const char *path, struct buffer *content)
{
    struct sim_place place;
    const struct sim_node *node = find_file(disk, path, &place);
    content->size = 0;
    if (node)
        buffer_put(content, buffer_slice(&node->file.cached));
    return node != NULL;
}

static struct sim_node *find_or_create(struct sim_disk *disk, const char *path, bool is_directory)
{
    struct sim_place place;
    struct sim_node *node = NULL;
    int code = sim_tree_find(&disk->tree, path, &place, &node);
    INVARIANT(!code && (!node || node->is_directory == is_directory));
    place.is_synced = true;
    return node ? node : sim_tree_create(&disk->tree, place, is_directory);
}

void sim_disk_put_file(struct sim_disk *disk, const char *path, struct slice content)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *directory = slice_duplicate((struct slice){path, (size_t)(slash - path)});
        find_or_create(disk, directory, true);
        free(directory);
    }
    struct sim_file *file = &find_or_create(disk, path, false)->file;
    sim_file_truncate(file);
    sim_file_write(file, 0, content, SIZE_MAX);
    sim_file_sync(file);
}

void sim_disk_flip_byte(struct sim_disk *disk, const char *path, uint64_t position)
{
    struct sim_file *file = existing_file(disk, path);
    INVARIANT(position < file->cached.size);
    char flipped = (char)(file->cached.data[position] ^ (1 + prng_below(&disk->prng, UINT8_MAX)));
    sim_file_damage(file, position, (struct slice){&flipped, 1});
}

void sim_disk_overwrite(struct sim_disk *disk, const char *path, uint64_t position,
                        struct slice bytes)
{
    sim_file_damage(existing_file(disk, path), position, bytes);
}

void sim_disk_truncate(struct sim_disk *disk, const char *path, uint64_t size)
{
    sim_file_cut_short(existing_file(disk, path), size);
}

void sim_disk_delete(struct sim_disk *disk, const char *path)
{
    struct sim_place place;
    struct sim_node *node = find_file(disk, path, &place);
    INVARIANT(node != NULL);
    place.is_synced = true;
    sim_tree_move(&disk->tree, node, place, SIM_NOWHERE);
}
