#include <stdlib.h>
#include <unistd.h>

#include "auth/issuer.h"
#include "auth/secrets.h"
#include "base/memory.h"
#include "support/held_jobs.h"
#include "support/jwt_signer.h"
#include "support/unit.h"

#define PAUSE_MS 5000
#define REFRESH_MS 300000
#define KEY_COUNT 3

struct rig {
    struct host host;
    struct logger logger;
    uint64_t now_ms;
    struct held_jobs jobs;
    struct users users;
    struct issuer issuer;
    char path[sizeof "/tmp/leat-jwks-XXXXXX"];
    int file;
    EVP_PKEY *keys[KEY_COUNT];
    struct buffer tokens[KEY_COUNT];
};

enum outcome { OPEN, PASSED, REFUSED };

struct trial {
    struct login_attempt attempt;
    enum outcome outcome;
};

static uint64_t wall_ms(struct host *host)
{
    return CONTAINER_OF(host, struct rig, host)->now_ms;
}

static uint64_t steady_us(struct host *host)
{
    return wall_ms(host) * 1000;
}

static void ignore(UNUSED struct logger *logger, UNUSED enum log_level level,
                   UNUSED const char *message, UNUSED const struct log_field *fields)
{
}

static void publish(const struct rig *rig, int key)
{
    struct buffer id = {0};
    struct buffer text = {0};
    buffer_printf(&id, ",\"kid\":\"%d\"", key);
    jwks_of(&text, rig->keys[key], buffer_text(&id));
    assert_int_equal(ftruncate(rig->file, 0), 0);
    assert_int_equal(pwrite(rig->file, text.data, text.size, 0), text.size);
    buffer_free(&id);
    buffer_free(&text);
}

static int set_up(void **state)
{
    struct rig *rig = *state = NEW(struct rig);
    *rig = (struct rig){{steady_us, wall_ms, .logger = &rig->logger},
                        {ignore},
                        .now_ms = 1000,
                        .jobs = held_jobs_new(),
                        .path = "/tmp/leat-jwks-XXXXXX"};
    rig->file = mkstemp(rig->path);
    for (int key = 0; key < KEY_COUNT; key++) {
        struct buffer header = {0};
        buffer_printf(&header, "{\"alg\":\"ES256\",\"kid\":\"%d\"}", key);
        rig->keys[key] = EVP_EC_gen("P-256");
        jwt_of(&rig->tokens[key], rig->keys[key], buffer_slice(&header),
               SLICE("{\"iss\":\"i\",\"aud\":\"a\",\"sub\":\"ann\",\"exp\":1e9}"));
        buffer_free(&header);
    }
    users_init(&rig->users);
    users_apply(&rig->users,
                &(struct meta_command){META_CREATE_USER, .user = {.id = 1, .name = SLICE("ann")}});
    publish(rig, 0);
    struct error error;
    assert_true(issuer_open(&rig->issuer, &(struct issuer_options){rig->path, "", {"i", "a"}},
                            &rig->host, &rig->jobs.executor, &rig->users, &error));
    assert_int_equal(issuer_poll(&rig->issuer), rig->now_ms + REFRESH_MS);
    return 0;
}

static int tear_down(void **state)
{
    struct rig *rig = *state;
    issuer_close(&rig->issuer);
    users_free(&rig->users);
    for (int key = 0; key < KEY_COUNT; key++) {
        EVP_PKEY_free(rig->keys[key]);
        buffer_free(&rig->tokens[key]);
    }
    int failed = close(rig->file) || unlink(rig->path);
    free(rig);
    return failed;
}

/* Returns when the issuer wants to be polled again. */
static uint64_t settle(struct rig *rig)
{
    for (;;) {
        uint64_t next_ms = issuer_poll(&rig->issuer);
        if (rig->jobs.count == 0)
            return next_ms;
        held_jobs_finish(&rig->jobs, 0);
    }
}

static void on_done(struct login_attempt *attempt, enum login_result result)
{
    struct trial *trial = CONTAINER_OF(attempt, struct trial, attempt);
    assert_int_equal(trial->outcome, OPEN);
    trial->outcome = result == LOGIN_OK ? PASSED : REFUSED;
}

static void begin(struct rig *rig, int key, struct trial *trial)
{
    *trial = (struct trial){.attempt.done = on_done};
    issuer_check(&rig->issuer, buffer_slice(&rig->tokens[key]), &trial->attempt);
}

static enum outcome log_in(struct rig *rig, int key)
{
    struct trial trial;
    begin(rig, key, &trial);
    settle(rig);
    return trial.outcome;
}

static void a_verdict_is_kept_until_a_refresh_finds_its_key_gone(void **state)
{
    struct rig *rig = *state;
    struct trial again;
    assert_int_equal(log_in(rig, 0), PASSED);
    publish(rig, 1);
    rig->now_ms += REFRESH_MS - 1;
    settle(rig);
    begin(rig, 0, &again);
    assert_int_equal(again.outcome, PASSED);
    assert_true(issuer_has_key(&rig->issuer, again.attempt.login.basis));

    rig->now_ms++;
    assert_int_equal(settle(rig), rig->now_ms + REFRESH_MS);
    assert_false(issuer_has_key(&rig->issuer, again.attempt.login.basis));
    assert_int_equal(log_in(rig, 0), REFUSED);
}

static void unknown_keys_cause_one_fetch_in_each_pause(void **state)
{
    struct rig *rig = *state;
    publish(rig, 1);
    assert_int_equal(log_in(rig, 1), PASSED);
    publish(rig, 2);
    rig->now_ms += PAUSE_MS - 1;
    assert_int_equal(log_in(rig, 2), REFUSED);
    assert_int_equal(settle(rig), rig->now_ms + 1);
    rig->now_ms++;
    assert_int_equal(log_in(rig, 2), PASSED);
}

static void a_check_that_a_withdrawal_overtakes_does_not_pass(void **state)
{
    struct rig *rig = *state;
    struct trial trial;
    begin(rig, 0, &trial);
    publish(rig, 1);
    jwks_source_refresh(rig->issuer.source);
    issuer_poll(&rig->issuer);
    held_jobs_finish(&rig->jobs, 1);
    settle(rig);
    assert_int_equal(trial.outcome, REFUSED);
}

static void a_failed_fetch_leaves_the_keys_and_is_tried_again_soon(void **state)
{
    struct rig *rig = *state;
    assert_int_equal(ftruncate(rig->file, 1), 0);
    assert_int_equal(log_in(rig, 1), REFUSED);
    assert_int_equal(log_in(rig, 0), PASSED);
    assert_int_equal(settle(rig), rig->now_ms + PAUSE_MS);
    publish(rig, 1);
    rig->now_ms += PAUSE_MS;
    assert_int_equal(settle(rig), rig->now_ms + REFRESH_MS);
    assert_int_equal(log_in(rig, 1), PASSED);
}

#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_verdict_is_kept_until_a_refresh_finds_its_key_gone),
        RIG_TEST(unknown_keys_cause_one_fetch_in_each_pause),
        RIG_TEST(a_check_that_a_withdrawal_overtakes_does_not_pass),
        RIG_TEST(a_failed_fetch_leaves_the_keys_and_is_tried_again_soon),
    };
    secrets_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
