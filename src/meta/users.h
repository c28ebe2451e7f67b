/* users.h: the part of the catalogue that says who may log in, and with which rights. */
#ifndef LEAT_META_USERS_H
#define LEAT_META_USERS_H
#include "base/sorted_set.h"
#include "meta/command.h"
#include "meta/refusal.h"

#define ROOT_NAME "admin"
#define USERS_MAX ((size_t)10000)
#define USER_TOKENS_MAX ((size_t)64)

struct token {
    struct token_config config; /* It owns the slices. */
    struct user *user;
};

struct user {
    struct user_config config;    /* It owns the slices. */
    uint64_t password_print;      /* Of its salted hash, so a snapshot gives the same. */
    ARRAY(struct token *) tokens; /* Oldest first. */
};

struct users {
    struct sorted_set by_name; /* Of struct user, in byte order. The key is a slice. */
    struct sorted_set by_id;
    struct sorted_set tokens; /* By id. */
};

void users_init(struct users *users);
void users_free(struct users *users);

/* These two take the commands about users and tokens. One is applied only if it passes. */
bool users_check(const struct users *users, const struct meta_command *command,
                 struct meta_refusal *refusal);
void users_apply(struct users *users, const struct meta_command *command);

static inline struct user *users_find(const struct users *users, struct slice name)
{
    return sorted_set_find(&users->by_name, &name);
}

static inline struct user *users_get(const struct users *users, uint64_t id)
{
    return sorted_set_find(&users->by_id, &id);
}

static inline struct token *users_token(const struct users *users, uint64_t id)
{
    return sorted_set_find(&users->tokens, &id);
}

static inline bool token_has_expired(const struct token_config *token, uint64_t now_ms)
{
    return token->expires_at_ms && now_ms >= token->expires_at_ms;
}
#endif
