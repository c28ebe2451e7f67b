/* user_config.h: what a user is, and a token that stands for one. */
#ifndef LEAT_MODEL_USER_CONFIG_H
#define LEAT_MODEL_USER_CONFIG_H
#include "model/grants.h"
#include "model/quota.h"

#define USER_NAME_MAX 64 /* And a token's. */
#define PASSWORD_BYTES_MAX 72
#define TOKEN_PATTERNS_MAX 64
#define TOKEN_TTL_MS_MAX (INT64_C(3653) * 24 * 60 * 60 * 1000) /* Ten years. */

struct user_config {
    uint64_t id; /* One life of the name. Never 0. */
    struct slice name;
    bool is_root;
    uint64_t created_at_ms;
    uint64_t updated_at_ms;
    struct slice password_hash;
    struct slice grants;
    struct quota quota;
};

struct token_config {
    uint64_t id;
    struct slice name;
    struct slice digest; /* Of the whole token, which is not kept. */
    uint64_t created_at_ms;
    uint64_t expires_at_ms; /* 0 if it does not. */
    bool is_limited;        /* To `grants`, as well as to its user's. */
    struct slice grants;
};
#endif
