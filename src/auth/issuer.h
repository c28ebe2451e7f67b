/* issuer.h: logins with an outside issuer's JWTs. A signature is checked once, off the core thread,
 * and the verdict is kept for as long as the issuer lists the key. */
#ifndef LEAT_AUTH_ISSUER_H
#define LEAT_AUTH_ISSUER_H
#include "auth/jwks_source.h"
#include "auth/login.h"
#include "base/job_queue.h"
#include "meta/users.h"

/* A check, and a fetch of the keys. */
#define ISSUER_JOBS 2

struct issuer_options {
    const char *jwks; /* Empty if there is no issuer. */
    const char *ca_file;
    struct jwt_rules rules;
};

struct issuer {
    struct host *host;
    const struct users *users;
    struct jwt_rules rules;
    struct jwks_source *source; /* NULL if there is no issuer. */
    struct jwt_keys *keys;
    uint64_t key_changes;
    uint64_t fetches;          /* Of the source's, those that were taken up. */
    struct list awaiting_keys; /* Checks that lack their key, until the open fetch ends. */
    struct job_queue checking;
    struct verified_jwt *verified;
};

/* Call issuer_close afterwards, also if it fails. */
bool issuer_open(struct issuer *issuer, const struct issuer_options *options, struct host *host,
                 struct executor *executor, const struct users *users, struct error *error);
/* No attempt may be open, and its source must be idle. */
void issuer_close(struct issuer *issuer);
/* Takes up new keys, and returns when to call again. */
uint64_t issuer_poll(struct issuer *issuer);
bool issuer_has_key(const struct issuer *issuer, uint64_t fingerprint);
/* The token is borrowed until the attempt is done. */
void issuer_check(struct issuer *issuer, struct slice token, struct login_attempt *attempt);
#endif
