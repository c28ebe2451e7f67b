#include "support/sim_objects.h"

#include "base/memory.h"

#define PAGE_NAMES_MAX 4

static struct sim_objects *store_of(struct objects *objects)
{
    return CONTAINER_OF(objects, struct sim_objects, objects);
}

static bool goes_wrong(struct sim_objects *store)
{
    return store->fault_odds && prng_one_in(&store->prng, store->fault_odds);
}

/* For a request on its way there, or its answer. */
static bool arrives(struct sim_objects *store, struct error *error)
{
    return !goes_wrong(store) || error_set(error, "the object store does not answer");
}

/* Gives the index that the name has, or would have. */
static bool find(const struct sim_objects *store, const char *name, size_t *index)
{
    for (*index = 0; *index < store->stored.count; ++*index) {
        int order = strcmp(store->stored.items[*index].name.text, name);
        if (order >= 0)
            return order == 0;
    }
    return false;
}

static bool put(struct objects *objects, const char *name, struct slice bytes, struct error *error)
{
    struct sim_objects *store = store_of(objects);
    size_t index;
    if (!arrives(store, error))
        return false;
    bool is_new = !find(store, name, &index);
    bool lies = is_new && goes_wrong(store);
    store->false_successes += lies;
    if (lies && prng_one_in(&store->prng, 2))
        return true;
    if (is_new) {
        ARRAY_OPEN(&store->stored, index);
        store->stored.items[index] = (struct sim_object){.name = layout_path("%s", name)};
    }
    slice_replace(&store->stored.items[index].bytes, bytes);
    if (lies)
        ((char *)store->stored.items[index].bytes.data)[prng_below(&store->prng, bytes.size)] ^= 1;
    return arrives(store, error);
}

static bool get(struct objects *objects, const char *name, uint64_t position, size_t size,
                struct buffer *out, struct error *error)
{
    struct sim_objects *store = store_of(objects);
    size_t index;
    if (!arrives(store, error))
        return false;
    if (!find(store, name, &index))
        return error_set(error, "there is no object %s", name);
    struct slice bytes = store->stored.items[index].bytes;
    buffer_put(out, slice_prefix(slice_after(bytes, MIN(position, bytes.size)), size));
    return true;
}

/* The token is the last name that was given. */
static bool list(struct objects *objects, struct object_listing *listing, struct error *error)
{
    struct sim_objects *store = store_of(objects);
    struct slice prefix = slice_of(listing->prefix.text);
    uint64_t room = 1 + prng_below(&store->prng, PAGE_NAMES_MAX);
    if (!arrives(store, error))
        return false;
    listing->names.size = 0;
    ARRAY_EACH (object, &store->stored) {
        if (!slice_starts_with(slice_of(object->name.text), prefix))
            continue;
        struct path name = layout_path("%s", object->name.text + prefix.size);
        if (listing->wants_folders)
            name.text[strcspn(name.text, "/")] = '\0';
        if (strcmp(name.text, buffer_text(&listing->token)) <= 0)
            continue;
        if (room-- == 0)
            return true;
        listing->token.size = 0;
        buffer_put_text(&listing->token, name.text);
        buffer_put_text(&listing->names, name.text);
        buffer_put_char(&listing->names, '\0');
    }
    listing->token.size = 0;
    return true;
}

static bool remove_object(struct objects *objects, const char *name, struct error *error)
{
    struct sim_objects *store = store_of(objects);
    size_t index;
    if (!arrives(store, error))
        return false;
    if (find(store, name, &index)) {
        slice_free(store->stored.items[index].bytes);
        ARRAY_REMOVE(&store->stored, index, 1);
    }
    return arrives(store, error);
}

void sim_objects_init(struct sim_objects *store, uint64_t seed)
{
    *store = (struct sim_objects){{put, get, list, remove_object}, .prng = {seed}};
}

void sim_objects_free(struct sim_objects *store)
{
    ARRAY_EACH (object, &store->stored)
        slice_free(object->bytes);
    ARRAY_FREE(&store->stored);
}
