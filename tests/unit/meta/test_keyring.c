#include "meta/keyring.h"
#include "support/property.h"

#define NAMES 60
#define RINGS 3
#define MASTER_ID 77

/* By name. An absent one has the id 0. */
struct model {
    struct data_key keys[NAMES + 1];
    uint64_t last_id;
    uint64_t additions;
    uint64_t erasures;
};

static void add_some(struct prng *prng, struct keyring *keyring, struct model *model)
{
    struct buffer list = {0};
    for (uint64_t count = 1 + prng_below(prng, 8); count > 0; count--) {
        uint64_t name = 1 + prng_below(prng, NAMES);
        struct data_key key = {++model->last_id, 1 + name % RINGS, .name = name};
        prng_fill(prng, key.wrapped, sizeof key.wrapped);
        keyring_put_key(&list, &key);
        if (!model->keys[name].id)
            model->keys[name] = key;
    }
    model->additions++;
    keyring_apply(keyring, &(struct meta_command){
                               META_ADD_KEYS, .keys = {MASTER_ID, .list = buffer_slice(&list)}});
    buffer_free(&list);
}

static void erase_some(struct prng *prng, struct keyring *keyring, struct model *model)
{
    uint64_t name = prng_one_in(prng, 10) ? 0 : 1 + prng_below(prng, NAMES);
    uint64_t ring = 1 + (name ? name : prng_next(prng)) % RINGS;
    size_t erased = 0;
    for (struct data_key *key = model->keys; key <= model->keys + NAMES; key++) {
        if (key->id && (name ? key->name == name : key->ring == ring)) {
            *key = (struct data_key){0};
            erased++;
        }
    }
    model->erasures += erased > 0;
    keyring_apply(keyring,
                  &(struct meta_command){META_ERASE_KEYS, .keys = {.ring = ring, .name = name}});
    assert_int_equal(keyring->last_erased, erased);
}

static void expect_model(const struct keyring *keyring, const struct model *model)
{
    size_t count = 0;
    for (uint64_t name = 0; name <= NAMES; name++) {
        const struct data_key *wanted = &model->keys[name];
        const struct data_key *key = keyring_find(keyring, name);
        assert_int_equal(key ? key->id : 0, wanted->id);
        if (!key)
            continue;
        assert_ptr_equal(keyring_get(keyring, wanted->id), key);
        assert_memory_equal(key, wanted, offsetof(struct data_key, secret));
        count++;
    }
    assert_int_equal(keyring->keys.count, count);
    for (uint64_t id = 0; id <= model->last_id; id++)
        count -= keyring_get(keyring, id) != NULL;
    assert_int_equal(count, 0);
    assert_int_equal(keyring->serial, model->additions);
    assert_int_equal(keyring->erasures, model->erasures);
}

static void apply_stored(void *keyring, const struct meta_command *command)
{
    struct buffer bytes = {0};
    struct meta_command parsed;
    meta_command_put(&bytes, command);
    assert_true(meta_command_parse(buffer_slice(&bytes), &parsed));
    keyring_apply(keyring, &parsed);
    buffer_free(&bytes);
}

PROPERTY(it_and_its_snapshots_follow_a_plain_model)
{
    struct model model = {0};
    struct keyring keyring = {0};
    for (int step = 0; step < 100; step++) {
        struct keyring rebuilt = {0};
        (prng_one_in(prng, 3) ? add_some : erase_some)(prng, &keyring, &model);
        expect_model(&keyring, &model);
        keyring_snapshot(&keyring, apply_stored, &rebuilt);
        expect_model(&rebuilt, &model);
        assert_int_equal(rebuilt.master_id, keyring.master_id);
        keyring_free(&rebuilt);
    }
    keyring_free(&keyring);
}

TEST(another_master_key_is_refused_only_while_there_are_keys)
{
    const struct meta_command other = {META_ADD_KEYS, .keys.master_id = MASTER_ID + 1};
    struct keyring keyring = {0};
    struct meta_refusal refusal;
    add_some(&(struct prng){1}, &keyring, &(struct model){0});
    assert_false(keyring_check(&keyring, &other, &refusal));
    assert_int_equal(refusal.result, META_CONFLICT);
    for (uint64_t ring = 1; ring <= RINGS; ring++)
        keyring_apply(&keyring, &(struct meta_command){META_ERASE_KEYS, .keys.ring = ring});
    assert_true(keyring_check(&keyring, &other, &refusal));
    keyring_free(&keyring);
}

TEST(the_limit_counts_the_keys_that_would_be_added)
{
    struct keyring nearly_full = {.keys.count = KEYRING_KEYS_MAX - 1};
    struct buffer list = {0};
    struct meta_refusal refusal;
    for (int count = 1; count <= 2; count++) {
        keyring_put_key(&list, &(struct data_key){0});
        struct meta_command command = {META_ADD_KEYS, .keys.list = buffer_slice(&list)};
        assert_int_equal(keyring_check(&nearly_full, &command, &refusal), count == 1);
    }
    assert_int_equal(refusal.result, META_LIMIT);
    buffer_free(&list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(it_and_its_snapshots_follow_a_plain_model, 40),
        cmocka_unit_test(another_master_key_is_refused_only_while_there_are_keys),
        cmocka_unit_test(the_limit_counts_the_keys_that_would_be_added),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
