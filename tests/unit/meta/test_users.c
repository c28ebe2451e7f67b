#include <inttypes.h>
#include <stdio.h>

#include "meta/catalogue.h"
#include "meta/snapshot.h"
#include "support/assert_slice.h"
#include "support/property.h"

#define ID_BOUND 8

static const char *const names[] = {ROOT_NAME, "Admin", "ana", "bo"};
static const char *const texts[] = {"", "aa*", "Bb,c d"};

/* By id. An absent one has the id 0. Their slices are static. */
struct model {
    struct user_config users[ID_BOUND];
    struct token_config tokens[ID_BOUND];
    uint64_t token_owners[ID_BOUND];
};

static enum meta_result apply(struct catalogue *catalogue, const struct meta_command *command)
{
    const struct topic_config *topic;
    return catalogue_apply(catalogue, command, &topic);
}

/* Through its bytes, as on a disk. */
static void restore_one(void *catalogue, const struct meta_command *command)
{
    struct buffer bytes = {0};
    struct meta_command read;
    meta_command_put(&bytes, command);
    assert_true(meta_command_parse(buffer_slice(&bytes), &read));
    assert_int_equal(apply(catalogue, &read), META_OK);
    buffer_free(&bytes);
}

static void replace_by_snapshot(struct catalogue *catalogue)
{
    struct catalogue restored;
    catalogue_init(&restored);
    snapshot_catalogue(catalogue, restore_one, &restored);
    catalogue_free(catalogue);
    *catalogue = restored;
}

static struct slice sample_text(struct prng *prng)
{
    return slice_of(texts[prng_below(prng, COUNT_OF(texts))]);
}

static struct meta_command sample_user_command(struct prng *prng, uint64_t now_ms)
{
    struct meta_command command = {
        .kind = (enum meta_command_kind)(META_CREATE_USER + prng_below(prng, 5))};
    command.mask = (uint32_t)prng_below(prng, 8);
    command.user.id = 1 + prng_below(prng, 4);
    command.user.name = slice_of(names[prng_below(prng, COUNT_OF(names))]);
    command.user.is_root = slice_is(command.user.name, ROOT_NAME) != prng_one_in(prng, 10);
    command.user.created_at_ms = command.user.updated_at_ms = command.token.created_at_ms = now_ms;
    command.user.password_hash = sample_text(prng);
    command.user.grants = sample_text(prng);
    command.user.quota.limits[0] = prng_below(prng, 3);
    command.token.id = 1 + prng_below(prng, ID_BOUND - 1);
    command.token.digest = sample_text(prng);
    command.token.grants = sample_text(prng);
    command.token.is_limited = prng_one_in(prng, 2);
    command.token.expires_at_ms = prng_one_in(prng, 2) ? now_ms + 1 + prng_below(prng, 30) : 0;
    return command;
}

static enum meta_result model_create(struct model *model, const struct user_config *user)
{
    for (size_t id = 1; id < ID_BOUND; id++) {
        if (model->users[id].id &&
            (id == user->id || slice_equal(model->users[id].name, user->name)))
            return META_CONFLICT;
    }
    if (user->is_root != slice_is(user->name, ROOT_NAME))
        return META_CONFLICT;
    model->users[user->id] = *user;
    return META_OK;
}

static void model_update(struct user_config *user, const struct meta_command *command)
{
    user->updated_at_ms = command->user.updated_at_ms;
    if (command->mask & META_PASSWORD)
        user->password_hash = command->user.password_hash;
    if (command->mask & META_GRANTS)
        user->grants = command->user.grants;
    if (command->mask & META_QUOTA)
        user->quota = command->user.quota;
}

static void model_drop_tokens(struct model *model, uint64_t owner, bool all, uint64_t now_ms)
{
    for (size_t id = 1; id < ID_BOUND; id++) {
        uint64_t end_ms = model->tokens[id].expires_at_ms;
        if (model->token_owners[id] == owner && (all || (end_ms && end_ms <= now_ms)))
            model->tokens[id].id = 0;
    }
}

static enum meta_result model_apply(struct model *model, const struct meta_command *command)
{
    struct user_config *user = &model->users[command->user.id];
    struct token_config *token = &model->tokens[command->token.id];
    if (command->kind == META_CREATE_USER)
        return model_create(model, &command->user);
    if (!user->id)
        return META_ABSENT;
    if (command->kind == META_UPDATE_USER) {
        model_update(user, command);
    } else if (command->kind == META_DELETE_USER) {
        model_drop_tokens(model, user->id, true, 0);
        user->id = 0;
    } else if (command->kind == META_ADD_TOKEN) {
        if (token->id)
            return META_CONFLICT;
        model_drop_tokens(model, user->id, false, command->token.created_at_ms);
        *token = command->token;
        model->token_owners[token->id] = user->id;
    } else if (token->id && model->token_owners[token->id] == user->id) {
        token->id = 0;
    } else {
        return META_ABSENT;
    }
    return META_OK;
}

static void expect_user(const struct users *users, uint64_t id, const struct user_config *expected)
{
    const struct user *user = users_get(users, id);
    assert_int_equal(user ? user->config.id : 0, expected->id);
    if (!user)
        return;
    assert_ptr_equal(users_find(users, expected->name), user);
    assert_int_equal(user->config.is_root, expected->is_root);
    assert_int_equal(user->config.created_at_ms, expected->created_at_ms);
    assert_int_equal(user->config.updated_at_ms, expected->updated_at_ms);
    ASSERT_SLICE(user->config.password_hash, expected->password_hash);
    ASSERT_SLICE(user->config.grants, expected->grants);
    assert_memory_equal(&user->config.quota, &expected->quota, sizeof expected->quota);
}

static void expect_token(const struct users *users, uint64_t id, const struct model *model)
{
    const struct token_config *expected = &model->tokens[id];
    const struct token *token = users_token(users, id);
    assert_int_equal(token ? token->config.id : 0, expected->id);
    if (!token)
        return;
    assert_ptr_equal(token->user, users_get(users, model->token_owners[id]));
    assert_int_equal(token->config.expires_at_ms, expected->expires_at_ms);
    assert_int_equal(token->config.is_limited, expected->is_limited);
    ASSERT_SLICE(token->config.digest, expected->digest);
    ASSERT_SLICE(token->config.grants, expected->grants);
}

PROPERTY(commands_and_snapshots_leave_what_the_model_has)
{
    struct catalogue catalogue;
    struct model model = {0};
    catalogue_init(&catalogue);
    for (uint64_t now_ms = 1; now_ms < 200; now_ms++) {
        struct meta_command command = sample_user_command(prng, now_ms);
        assert_int_equal(apply(&catalogue, &command), model_apply(&model, &command));
        if (prng_one_in(prng, 20))
            replace_by_snapshot(&catalogue);
        for (uint64_t id = 1; id < ID_BOUND; id++) {
            expect_user(&catalogue.users, id, &model.users[id]);
            expect_token(&catalogue.users, id, &model);
        }
        assert_int_equal(catalogue.users.by_name.members.count,
                         catalogue.users.by_id.members.count);
    }
    catalogue_free(&catalogue);
}

static enum meta_result create(struct catalogue *catalogue, uint64_t id, bool is_root)
{
    char name[32];
    (void)snprintf(name, sizeof name, "user-%05" PRIu64, id);
    struct user_config user = {id, slice_of(is_root ? ROOT_NAME : name), .is_root = is_root};
    return apply(catalogue, &(struct meta_command){META_CREATE_USER, .user = user});
}

/* Root comes last if the others were made with security off, and first in a snapshot. */
TEST(root_has_room_beside_the_most_users)
{
    struct catalogue catalogue;
    catalogue_init(&catalogue);
    for (uint64_t id = 1; id <= USERS_MAX; id++)
        assert_int_equal(create(&catalogue, id, false), META_OK);
    assert_int_equal(create(&catalogue, USERS_MAX + 1, false), META_LIMIT);
    assert_int_equal(create(&catalogue, USERS_MAX + 2, true), META_OK);
    replace_by_snapshot(&catalogue);
    assert_int_equal(create(&catalogue, USERS_MAX + 1, false), META_LIMIT);
    catalogue_free(&catalogue);
}

static enum meta_result add_token(struct catalogue *catalogue, uint64_t id, uint64_t now_ms)
{
    struct token_config token = {id, .created_at_ms = now_ms, .expires_at_ms = 1000 + id};
    return apply(catalogue, &(struct meta_command){META_ADD_TOKEN, .user.id = 1, .token = token});
}

TEST(an_expired_token_makes_room_for_a_new_one)
{
    struct catalogue catalogue;
    catalogue_init(&catalogue);
    assert_int_equal(create(&catalogue, 1, false), META_OK);
    for (uint64_t id = 1; id <= USER_TOKENS_MAX; id++)
        assert_int_equal(add_token(&catalogue, id, 1), META_OK);
    assert_int_equal(add_token(&catalogue, 100, 1000), META_LIMIT);
    assert_int_equal(add_token(&catalogue, 100, 1001), META_OK);
    assert_null(users_token(&catalogue.users, 1));
    assert_int_equal(users_get(&catalogue.users, 1)->tokens.count, USER_TOKENS_MAX);
    catalogue_free(&catalogue);
}

/* Logins rest on the print. A node that installs a snapshot sees the user made, and no change. */
TEST(a_passwords_print_follows_its_hash_alone)
{
    struct catalogue catalogue;
    catalogue_init(&catalogue);
    assert_int_equal(create(&catalogue, 1, false), META_OK);
    const struct user *user = users_get(&catalogue.users, 1);
    for (uint32_t mask = 0; mask < 8; mask++) {
        uint64_t before = user->password_print;
        char hash = (char)('a' + mask);
        apply(&catalogue, &(struct meta_command){META_UPDATE_USER, .mask = mask,
                                                 .user = {.id = 1, .password_hash = {&hash, 1}}});
        assert_int_equal(user->password_print != before, (mask & META_PASSWORD) != 0);
    }
    struct catalogue installed;
    catalogue_init(&installed);
    apply(&installed, &(struct meta_command){META_CREATE_USER, .user = user->config});
    assert_int_equal(users_get(&installed.users, 1)->password_print, user->password_print);
    catalogue_free(&installed);
    catalogue_free(&catalogue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(commands_and_snapshots_leave_what_the_model_has, 200),
        cmocka_unit_test(root_has_room_beside_the_most_users),
        cmocka_unit_test(an_expired_token_makes_room_for_a_new_one),
        cmocka_unit_test(a_passwords_print_follows_its_hash_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
