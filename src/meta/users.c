#include "meta/users.h"

#include "base/memory.h"
#include "base/mix.h"
#include "model/name.h"

static int compare_name(const void *name, const void *user)
{
    return slice_compare(*(const struct slice *)name, ((const struct user *)user)->config.name);
}

static int compare_id(const void *id, const void *user)
{
    return COMPARE(*(const uint64_t *)id, ((const struct user *)user)->config.id);
}

static int compare_token_id(const void *id, const void *token)
{
    return COMPARE(*(const uint64_t *)id, ((const struct token *)token)->config.id);
}

void users_init(struct users *users)
{
    *users = (struct users){.by_name.compare = compare_name,
                            .by_id.compare = compare_id,
                            .tokens.compare = compare_token_id};
}

static void free_token(struct token *token)
{
    slice_free(token->config.name);
    slice_free(token->config.digest);
    slice_free(token->config.grants);
    free(token);
}

static void free_user(struct user *user)
{
    ARRAY_EACH (token, &user->tokens)
        free_token(*token);
    ARRAY_FREE(&user->tokens);
    slice_free(user->config.name);
    slice_free(user->config.password_hash);
    slice_free(user->config.grants);
    free(user);
}

void users_free(struct users *users)
{
    ARRAY_EACH (user, &users->by_id.members)
        free_user(*user);
    sorted_set_free(&users->by_name);
    sorted_set_free(&users->by_id);
    sorted_set_free(&users->tokens);
}

static bool check_new_user(const struct users *users, const struct user_config *user,
                           struct meta_refusal *refusal)
{
    if (user->id == 0 || !name_check(user->name, "username", USER_NAME_MAX, &refusal->error))
        return meta_refuse(refusal, META_INVALID, "", "invalid argument: no valid username");
    if (users_find(users, user->name) || users_get(users, user->id))
        return meta_refuse(refusal, META_CONFLICT, "choose another name, or change that user",
                           "user already exists");
    if (user->is_root != slice_is(user->name, ROOT_NAME))
        return meta_refuse(refusal, META_CONFLICT, "choose another name",
                           "the name " ROOT_NAME " is kept for the root admin");
    /* Root does not count, so that the order of a snapshot makes no difference. */
    size_t count = users->by_id.members.count - (users_find(users, SLICE(ROOT_NAME)) != NULL);
    return user->is_root || count < USERS_MAX ||
           meta_refuse(refusal, META_LIMIT, "delete users that are not needed",
                       "too many users: there may be %zu", USERS_MAX);
}

static bool check_new_token(const struct users *users, const struct user *user,
                            const struct token_config *token, struct meta_refusal *refusal)
{
    if (users_token(users, token->id))
        return meta_refuse(refusal, META_CONFLICT, "try again", "token already exists");
    size_t live = 0;
    ARRAY_EACH (other, &user->tokens)
        live += !token_has_expired(&(*other)->config, token->created_at_ms);
    return live < USER_TOKENS_MAX ||
           meta_refuse(refusal, META_LIMIT, "revoke tokens that are not needed",
                       "too many tokens: a user may have %zu", USER_TOKENS_MAX);
}

bool users_check(const struct users *users, const struct meta_command *command,
                 struct meta_refusal *refusal)
{
    if (command->kind == META_CREATE_USER)
        return check_new_user(users, &command->user, refusal);
    const struct user *user = users_get(users, command->user.id);
    if (!user)
        return meta_refuse(refusal, META_ABSENT, "it was deleted meanwhile", "user not found");
    if (command->kind == META_ADD_TOKEN)
        return check_new_token(users, user, &command->token, refusal);
    const struct token *token = users_token(users, command->token.id);
    return command->kind != META_REVOKE_TOKEN || (token && token->user == user) ||
           meta_refuse(refusal, META_ABSENT, "GET the user's tokens for their ids",
                       "token not found");
}

static uint64_t print_of(struct slice hash)
{
    uint64_t print = 0;
    for (size_t i = 0; i < hash.size; i++)
        print = mix_bits(print ^ (unsigned char)hash.data[i]);
    return print;
}

static void update_user(struct user *user, const struct user_config *config, uint32_t mask)
{
    user->config.updated_at_ms = config->updated_at_ms;
    if (mask & META_PASSWORD) {
        slice_replace(&user->config.password_hash, config->password_hash);
        user->password_print = print_of(config->password_hash);
    }
    if (mask & META_GRANTS)
        slice_replace(&user->config.grants, config->grants);
    if (mask & META_QUOTA)
        user->config.quota = config->quota;
}

static void create_user(struct users *users, const struct user_config *config)
{
    struct user *user = NEW(struct user);
    user->config = (struct user_config){.id = config->id,
                                        .name = slice_copy(config->name),
                                        .is_root = config->is_root,
                                        .created_at_ms = config->created_at_ms};
    update_user(user, config, META_PASSWORD | META_GRANTS | META_QUOTA);
    sorted_set_put(&users->by_name, &user->config.name, user);
    sorted_set_put(&users->by_id, &user->config.id, user);
}

static void delete_user(struct users *users, struct user *user)
{
    ARRAY_EACH (token, &user->tokens)
        sorted_set_remove(&users->tokens, &(*token)->config.id);
    sorted_set_remove(&users->by_name, &user->config.name);
    sorted_set_remove(&users->by_id, &user->config.id);
    free_user(user);
}

/* Removes the token `id`, and those that had expired by `now_ms`. */
static void remove_tokens(struct users *users, struct user *user, uint64_t id, uint64_t now_ms)
{
    for (size_t i = user->tokens.count; i-- > 0;) {
        struct token *token = user->tokens.items[i];
        if (token->config.id != id && !token_has_expired(&token->config, now_ms))
            continue;
        sorted_set_remove(&users->tokens, &token->config.id);
        ARRAY_REMOVE(&user->tokens, i, 1);
        free_token(token);
    }
}

static void add_token(struct users *users, struct user *user, const struct token_config *config)
{
    remove_tokens(users, user, config->id, config->created_at_ms);
    struct token *token = *ARRAY_PUSH(&user->tokens) = NEW(struct token);
    *token = (struct token){*config, user};
    token->config.name = slice_copy(config->name);
    token->config.digest = slice_copy(config->digest);
    token->config.grants = slice_copy(config->grants);
    sorted_set_put(&users->tokens, &token->config.id, token);
}

void users_apply(struct users *users, const struct meta_command *command)
{
    struct user *user = users_get(users, command->user.id);
    if (command->kind == META_CREATE_USER)
        create_user(users, &command->user);
    else if (command->kind == META_UPDATE_USER)
        update_user(user, &command->user, command->mask);
    else if (command->kind == META_DELETE_USER)
        delete_user(users, user);
    else if (command->kind == META_ADD_TOKEN)
        add_token(users, user, &command->token);
    else
        remove_tokens(users, user, command->token.id, 0);
}
