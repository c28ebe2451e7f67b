#include "meta/keyring.h"

#include <sodium.h>
#include <stdlib.h>

#include "base/bytes.h"

enum { AT_RING = 8, AT_NAME = 16, AT_WRAPPED = 24, LISTED_SIZE = AT_WRAPPED + WRAPPED_KEY_BYTES };

/* Damage to a snapshot costs one command. */
#define KEYS_PER_SNAPSHOT_COMMAND 16

static struct data_key *look_up(const struct keyring *keyring, const struct number_map *map,
                                uint64_t number)
{
    const uint64_t *index = number ? number_map_find(map, number) : NULL;
    return index ? &keyring->keys.items[*index] : NULL;
}

struct data_key *keyring_get(const struct keyring *keyring, uint64_t id)
{
    return look_up(keyring, &keyring->by_id, id);
}

struct data_key *keyring_find(const struct keyring *keyring, uint64_t name)
{
    return look_up(keyring, &keyring->by_name, name);
}

/* Each addition takes a sync, so the serial that was lost has not outrun the clock. */
void keyring_give_up_lost(struct keyring *keyring, uint64_t wall_ms)
{
    keyring->serial = MAX(keyring->serial, wall_ms);
}

void keyring_free(struct keyring *keyring)
{
    ARRAY_EACH (key, &keyring->keys)
        sodium_memzero(key, sizeof *key);
    ARRAY_FREE(&keyring->keys);
    number_map_free(&keyring->by_id);
    number_map_free(&keyring->by_name);
}

void keyring_put_key(struct buffer *list, const struct data_key *key)
{
    char *bytes = buffer_extend(list, LISTED_SIZE);
    put_u64(bytes, key->id);
    put_u64(bytes + AT_RING, key->ring);
    put_u64(bytes + AT_NAME, key->name);
    memcpy(bytes + AT_WRAPPED, key->wrapped, sizeof key->wrapped);
}

bool keyring_check(const struct keyring *keyring, const struct meta_command *command,
                   struct meta_refusal *refusal)
{
    if (keyring->keys.count && command->keys.master_id != keyring->master_id)
        return meta_refuse(refusal, META_CONFLICT, "all nodes need the same LEAT_MASTER_KEY",
                           "wrong master key: the cluster's data keys are wrapped by another");
    return keyring->keys.count + command->keys.list.size / LISTED_SIZE <= KEYRING_KEYS_MAX ||
           meta_refuse(refusal, META_LIMIT, "erase keys that are not needed",
                       "too many data keys: encrypted topics may have %zu message keys in all",
                       KEYRING_KEYS_MAX);
}

/* Of two nodes that make a key for one name, the first wins. */
static void add(struct keyring *keyring, const struct keys_command *command)
{
    for (struct slice rest = command->list; rest.size >= LISTED_SIZE;
         rest = slice_after(rest, LISTED_SIZE)) {
        struct data_key key = {get_u64(rest.data), get_u64(rest.data + AT_RING),
                               .name = get_u64(rest.data + AT_NAME)};
        if (!key.id || !key.name || keyring_get(keyring, key.id) || keyring_find(keyring, key.name))
            continue;
        memcpy(key.wrapped, rest.data + AT_WRAPPED, sizeof key.wrapped);
        number_map_ensure(&keyring->by_id, key.id, keyring->keys.count);
        number_map_ensure(&keyring->by_name, key.name, keyring->keys.count);
        *ARRAY_PUSH(&keyring->keys) = key;
    }
    keyring->master_id = command->master_id;
    keyring->serial = command->serial ? command->serial : keyring->serial + 1;
    keyring->erasures = MAX(keyring->erasures, command->erasures);
}

static void destroy(struct keyring *keyring, struct data_key *key)
{
    struct data_key *last = ARRAY_LAST(&keyring->keys);
    uint64_t index = (uint64_t)(key - keyring->keys.items);
    *number_map_find(&keyring->by_id, last->id) = *number_map_find(&keyring->by_name, last->name) =
        index;
    number_map_remove(&keyring->by_id, key->id);
    number_map_remove(&keyring->by_name, key->name);
    *key = *last;
    sodium_memzero(last, sizeof *last);
    keyring->keys.count--;
    keyring->last_erased++;
}

static void erase(struct keyring *keyring, const struct keys_command *command)
{
    struct data_key *named = keyring_find(keyring, command->name);
    keyring->last_erased = 0;
    if (named)
        destroy(keyring, named);
    for (size_t i = command->name ? 0 : keyring->keys.count; i > 0; i--) {
        if (keyring->keys.items[i - 1].ring == command->ring)
            destroy(keyring, &keyring->keys.items[i - 1]);
    }
    keyring->erasures += keyring->last_erased > 0;
}

void keyring_apply(struct keyring *keyring, const struct meta_command *command)
{
    (command->kind == META_ADD_KEYS ? add : erase)(keyring, &command->keys);
}

void keyring_snapshot(const struct keyring *keyring,
                      void (*emit)(void *context, const struct meta_command *command),
                      void *context)
{
    struct buffer list = {0};
    struct meta_command command = {
        META_ADD_KEYS,
        .keys = {keyring->master_id, .serial = keyring->serial, .erasures = keyring->erasures}};
    for (size_t i = 0; keyring->serial && (i == 0 || i < keyring->keys.count);
         i += KEYS_PER_SNAPSHOT_COMMAND) {
        list.size = 0;
        for (size_t j = i; j < MIN(i + KEYS_PER_SNAPSHOT_COMMAND, keyring->keys.count); j++)
            keyring_put_key(&list, &keyring->keys.items[j]);
        command.keys.list = buffer_slice(&list);
        emit(context, &command);
    }
    buffer_free(&list);
}
