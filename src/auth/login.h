/* login.h: a proof of who a caller is, and an attempt to give one. */
#ifndef LEAT_AUTH_LOGIN_H
#define LEAT_AUTH_LOGIN_H
#include <stdint.h>

#include "base/list.h"

enum login_kind { LOGIN_NONE, LOGIN_PASSWORD, LOGIN_TOKEN, LOGIN_JWT, LOGIN_CERTIFICATE };

/* It holds no rights, only what is needed to look them up. So it may be kept, and ends by itself
 * when what it rests on changes. */
struct login {
    enum login_kind kind;
    uint64_t user_id;
    /* The print of the user's password, the token's id, or the fingerprint of a JWT's key. */
    uint64_t basis;
    uint64_t expires_at_ms; /* Unix time, or 0. */
};

enum login_result { LOGIN_OK, LOGIN_REFUSED, LOGIN_THROTTLED };

/* It is borrowed until its `done`, which is called exactly once: at once, or later. */
struct login_attempt {
    void (*done)(struct login_attempt *attempt, enum login_result result);
    struct login login; /* Of a failed one, only `user_id` is set, and only if it is known. */
    const char *cause;  /* Static words for the log, if it failed. */
    struct list link;
};

static inline void login_attempt_fail(struct login_attempt *attempt, enum login_result result,
                                      const char *cause)
{
    attempt->login.kind = LOGIN_NONE;
    attempt->cause = cause;
    attempt->done(attempt, result);
}

static inline void login_attempt_pass(struct login_attempt *attempt, struct login login)
{
    attempt->login = login;
    attempt->done(attempt, LOGIN_OK);
}
#endif
