#include "auth/issuer.h"

#include "auth/secrets.h"
#include "base/bytes.h"
#include "base/memory.h"

#define VERIFIED_SLOTS 4096

struct verified_jwt {
    struct digest digest;
    uint64_t key_changes;
    struct jwt_claims claims;
};

struct check {
    struct queued_job job;
    struct issuer *issuer;
    struct login_attempt *attempt;
    struct jwt_keys *keys;
    struct slice token;
    uint64_t now_ms;
    struct verified_jwt verified;
    enum jwt_result result;
    const char *cause;
};

bool issuer_open(struct issuer *issuer, const struct issuer_options *options, struct host *host,
                 struct executor *executor, const struct users *users, struct error *error)
{
    *issuer = (struct issuer){host, users, options->rules, .checking = {executor, 1}};
    if (!*options->jwks)
        return true;
    issuer->verified = memory_zeroed(VERIFIED_SLOTS, sizeof *issuer->verified);
    issuer->source = jwks_source_open(options->jwks, options->ca_file, host, executor, error);
    return issuer->source != NULL;
}

void issuer_close(struct issuer *issuer)
{
    jwt_keys_release(issuer->keys);
    if (issuer->source)
        jwks_source_free(issuer->source);
    job_queue_free(&issuer->checking);
    free(issuer->verified);
}

uint64_t issuer_poll(struct issuer *issuer)
{
    if (!issuer->source)
        return NEVER;
    uint64_t next_ms = jwks_source_poll(issuer->source);
    struct jwt_keys *keys = jwks_source_keys(issuer->source);
    if (keys != issuer->keys) {
        jwt_keys_release(issuer->keys);
        issuer->keys = jwt_keys_retain(keys);
        issuer->key_changes++;
    }
    return next_ms;
}

static struct verified_jwt *slot_of(const struct issuer *issuer, const struct digest *digest)
{
    return &issuer->verified[get_u32(digest_bytes(digest).data) % VERIFIED_SLOTS];
}

static void conclude(const struct issuer *issuer, const struct verified_jwt *verified,
                     struct login_attempt *attempt)
{
    const struct user *user = users_find(issuer->users, slice_of(verified->claims.subject));
    if (user)
        login_attempt_pass(attempt,
                           (struct login){LOGIN_JWT, user->config.id, verified->key_changes,
                                          verified->claims.expires_at_ms});
    else
        login_attempt_fail(attempt, LOGIN_REFUSED, "the JWT's subject is no user");
}

static void run_check(struct queued_job *job)
{
    struct check *check = CONTAINER_OF(job, struct check, job);
    check->result = jwt_verify(check->keys, &check->issuer->rules, check->token, check->now_ms,
                               &check->verified.claims, &check->cause);
}

static void on_checked(struct queued_job *job)
{
    struct check *check = CONTAINER_OF(job, struct check, job);
    struct issuer *issuer = check->issuer;
    if (check->keys != issuer->keys) {
        issuer_check(issuer, check->token, check->attempt);
    } else if (check->result == JWT_OK) {
        *slot_of(issuer, &check->verified.digest) = check->verified;
        conclude(issuer, &check->verified, check->attempt);
    } else {
        if (check->result == JWT_UNKNOWN_KEY)
            jwks_source_refresh(issuer->source, false);
        login_attempt_fail(check->attempt, LOGIN_REFUSED, check->cause);
    }
    jwt_keys_release(check->keys);
    free(check);
}

void issuer_check(struct issuer *issuer, struct slice token, struct login_attempt *attempt)
{
    if (!issuer->keys) {
        login_attempt_fail(attempt, LOGIN_REFUSED,
                           issuer->source ? "the issuer's keys are not fetched yet"
                                          : "not a token, and no JWT issuer is set");
        return;
    }
    struct digest digest = digest_of(token);
    const struct verified_jwt *known = slot_of(issuer, &digest);
    if (known->key_changes == issuer->key_changes &&
        secrets_equal(digest_bytes(&known->digest), digest_bytes(&digest))) {
        conclude(issuer, known, attempt);
        return;
    }
    struct check *check = NEW(struct check);
    *check = (struct check){.job = {run_check, on_checked},
                            .issuer = issuer,
                            .attempt = attempt,
                            .keys = jwt_keys_retain(issuer->keys),
                            .token = token,
                            .now_ms = issuer->host->wall_ms(issuer->host),
                            .verified = {digest, issuer->key_changes}};
    job_queue_add(&issuer->checking, &check->job, NULL);
}
