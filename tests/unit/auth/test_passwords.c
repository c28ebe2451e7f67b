#include <sodium.h>
#include <stdio.h>

#include "auth/passwords.h"
#include "auth/secrets.h"
#include "support/property.h"

#define USER_COUNT 10
#define GUESSES 5
#define INTERVAL_MS UINT64_C(12000)
#define WRONG_KEPT 16
#define WRONG_KEPT_MS 60000
/* Passwords are numbers. A user's is at first this one. */
#define RIGHT 0

/* Its clock stands still, and its one hash at a time runs when the test says so. */
struct rig {
    struct host host;
    struct executor executor;
    uint64_t now_ms;
    struct job *running;
    unsigned hashes;
    unsigned last_guess;
    struct passwords passwords;
    struct user users[USER_COUNT];
    struct password_hash stored[USER_COUNT];
};

struct probe {
    struct login_attempt attempt;
    unsigned ends;
    enum login_result result;
};

struct password {
    char text[16];
};

static struct password password_of(unsigned number)
{
    struct password password;
    (void)snprintf(password.text, sizeof password.text, "%u", number);
    return password;
}

static uint64_t steady_us(struct host *host)
{
    return CONTAINER_OF(host, struct rig, host)->now_ms * 1000;
}

static void submit(struct executor *executor, struct job *job)
{
    struct rig *rig = CONTAINER_OF(executor, struct rig, executor);
    assert_null(rig->running);
    rig->running = job;
}

/* A hash names its own cost, so the cheapest one serves. */
static void set_password(struct rig *rig, size_t user, unsigned number)
{
    struct password password = password_of(number);
    assert_int_equal(crypto_pwhash_str(rig->stored[user].text, password.text, strlen(password.text),
                                       crypto_pwhash_OPSLIMIT_MIN, crypto_pwhash_MEMLIMIT_MIN),
                     0);
    rig->users[user].config.password_hash = slice_of(rig->stored[user].text);
    rig->users[user].password_print++;
}

static void rig_open(struct rig *rig, size_t user_count)
{
    *rig = (struct rig){
        .host.steady_us = steady_us, .executor.submit = submit, .now_ms = 1, .last_guess = 100};
    passwords_init(&rig->passwords, &rig->host, &rig->executor, 1);
    for (size_t user = 0; user < user_count; user++) {
        rig->users[user].config.id = user + 1;
        set_password(rig, user, RIGHT);
    }
}

static bool run_hash(struct rig *rig)
{
    struct job *job = rig->running;
    if (!job)
        return false;
    rig->running = NULL;
    rig->hashes++;
    job->run(job);
    job->done(job);
    return true;
}

static void rig_close(struct rig *rig)
{
    assert_null(rig->running);
    passwords_free(&rig->passwords);
}

static void on_done(struct login_attempt *attempt, enum login_result result)
{
    struct probe *probe = CONTAINER_OF(attempt, struct probe, attempt);
    probe->ends++;
    probe->result = result;
}

static void start(struct rig *rig, size_t user, unsigned number, struct probe *probe)
{
    struct password password = password_of(number);
    *probe = (struct probe){.attempt.done = on_done};
    passwords_check(&rig->passwords, &rig->users[user], slice_of(password.text), &probe->attempt);
}

static enum login_result log_in(struct rig *rig, size_t user, unsigned number)
{
    struct probe probe;
    start(rig, user, number, &probe);
    run_hash(rig);
    assert_int_equal(probe.ends, 1);
    return probe.result;
}

/* Tries new wrong passwords until it is throttled, and returns how many were judged. */
static unsigned guesses_left(struct rig *rig, size_t user)
{
    unsigned count = 0;
    while (log_in(rig, user, ++rig->last_guess) == LOGIN_REFUSED)
        assert_true(++count <= GUESSES);
    return count;
}

TEST(five_guesses_come_back_one_in_twelve_seconds)
{
    struct rig rig;
    rig_open(&rig, 1);
    assert_int_equal(guesses_left(&rig, 0), GUESSES);
    rig.now_ms += INTERVAL_MS - 1;
    assert_int_equal(log_in(&rig, 0, RIGHT), LOGIN_THROTTLED);
    rig.now_ms += 1;
    assert_int_equal(log_in(&rig, 0, RIGHT), LOGIN_OK);
    assert_int_equal(guesses_left(&rig, 0), 1);
    assert_int_equal(log_in(&rig, 0, RIGHT), LOGIN_OK);
    rig.now_ms += 100 * INTERVAL_MS;
    assert_int_equal(guesses_left(&rig, 0), GUESSES);
    /* Once the right password is known, no other needs the hash. */
    assert_int_equal(rig.hashes, GUESSES + 1);
    rig_close(&rig);
}

TEST(a_mistake_is_remembered_for_a_minute)
{
    struct rig rig;
    rig_open(&rig, 1);
    assert_int_equal(log_in(&rig, 0, 1), LOGIN_REFUSED);
    rig.now_ms += WRONG_KEPT_MS - 1;
    assert_int_equal(guesses_left(&rig, 0), GUESSES);
    assert_int_equal(log_in(&rig, 0, 1), LOGIN_REFUSED);
    rig.now_ms += 1;
    assert_int_equal(log_in(&rig, 0, 1), LOGIN_THROTTLED);
    rig_close(&rig);
}

TEST(the_node_gives_32_further_guesses_and_then_4_a_second)
{
    struct rig rig;
    rig_open(&rig, USER_COUNT);
    for (size_t user = 0; user < 32 / (GUESSES - 1); user++)
        assert_int_equal(guesses_left(&rig, user), GUESSES);
    assert_int_equal(guesses_left(&rig, 8), 1);
    assert_int_equal(log_in(&rig, 8, RIGHT), LOGIN_THROTTLED);
    assert_int_equal(log_in(&rig, 9, RIGHT), LOGIN_OK);
    rig.now_ms += 249;
    assert_int_equal(guesses_left(&rig, 8), 0);
    rig.now_ms += 1;
    assert_int_equal(log_in(&rig, 8, RIGHT), LOGIN_OK);
    assert_int_equal(guesses_left(&rig, 8), 1);
    rig_close(&rig);
}

TEST(a_user_whom_nobody_guesses_at_goes_first)
{
    struct rig rig;
    struct probe guesses[GUESSES];
    struct probe honest;
    rig_open(&rig, 2);
    for (unsigned i = 0; i < GUESSES; i++)
        start(&rig, 0, i + 1, &guesses[i]);
    start(&rig, 1, RIGHT, &honest);
    while (!honest.ends)
        assert_true(run_hash(&rig));
    assert_int_equal(rig.hashes, 2);
    while (run_hash(&rig))
        continue;
    rig_close(&rig);
}

TEST(attempts_with_one_password_share_a_hash_and_a_guess)
{
    struct rig rig;
    struct probe probes[4 * GUESSES];
    rig_open(&rig, 1);
    for (unsigned i = 0; i < COUNT_OF(probes); i++)
        start(&rig, 0, i % 2, &probes[i]);
    while (run_hash(&rig))
        continue;
    for (unsigned i = 0; i < COUNT_OF(probes); i++)
        assert_int_equal(probes[i].result, i % 2 == RIGHT ? LOGIN_OK : LOGIN_REFUSED);
    assert_int_equal(rig.hashes, 2);
    assert_int_equal(guesses_left(&rig, 0), GUESSES - 1);
    rig_close(&rig);
}

struct model {
    unsigned password;
    bool is_verified;
    uint64_t credit_ms; /* A guess costs INTERVAL_MS of it. */
    uint64_t wrong_until_ms[WRONG_KEPT];
};

static enum login_result model_log_in(struct model *model, unsigned number, uint64_t now_ms)
{
    bool is_right = number == model->password;
    if (is_right && model->is_verified)
        return LOGIN_OK;
    if (now_ms < model->wrong_until_ms[number])
        return LOGIN_REFUSED;
    if (model->credit_ms < INTERVAL_MS)
        return LOGIN_THROTTLED;
    model->is_verified |= is_right;
    if (is_right)
        return LOGIN_OK;
    model->credit_ms -= INTERVAL_MS;
    model->wrong_until_ms[number] = now_ms + WRONG_KEPT_MS;
    return LOGIN_REFUSED;
}

PROPERTY(one_attempt_at_a_time_ends_as_in_the_model)
{
    struct rig rig;
    rig_open(&rig, 1);
    struct model model = {.password = RIGHT, .credit_ms = GUESSES * INTERVAL_MS};
    for (int step = 0; step < 200; step++) {
        unsigned number = (unsigned)prng_below(prng, WRONG_KEPT);
        if (prng_one_in(prng, 4)) {
            uint64_t pause_ms = 1000 * prng_below(prng, 20);
            rig.now_ms += pause_ms;
            model.credit_ms = MIN(model.credit_ms + pause_ms, GUESSES * INTERVAL_MS);
        } else if (prng_one_in(prng, 30)) {
            set_password(&rig, 0, number);
            model = (struct model){.password = number, .credit_ms = model.credit_ms};
        } else {
            assert_int_equal(log_in(&rig, 0, number), model_log_in(&model, number, rig.now_ms));
        }
    }
    rig_close(&rig);
}

/* A login names the password that it rests on, so one that a change has overtaken is void. */
PROPERTY(overlapping_attempts_are_judged_by_the_password_at_their_start)
{
    struct rig rig;
    rig_open(&rig, 2);
    unsigned current[2] = {RIGHT, RIGHT};
    struct {
        struct probe probe;
        uint64_t basis;
        bool is_right;
    } tries[100];
    for (size_t i = 0; i < COUNT_OF(tries); i++) {
        size_t user = prng_below(prng, 2);
        unsigned number = (unsigned)prng_below(prng, 3);
        rig.now_ms += prng_below(prng, INTERVAL_MS);
        if (prng_one_in(prng, 3))
            run_hash(&rig);
        if (prng_one_in(prng, 20))
            passwords_forget(&rig.passwords, rig.users[user].config.id);
        if (prng_one_in(prng, 8))
            set_password(&rig, user, current[user] = (unsigned)prng_below(prng, 3));
        tries[i].basis = rig.users[user].password_print;
        tries[i].is_right = number == current[user];
        start(&rig, user, number, &tries[i].probe);
    }
    while (run_hash(&rig))
        continue;
    for (size_t i = 0; i < COUNT_OF(tries); i++) {
        const struct probe *probe = &tries[i].probe;
        assert_int_equal(probe->ends, 1);
        assert_int_not_equal(probe->result, tries[i].is_right ? LOGIN_REFUSED : LOGIN_OK);
        assert_true(probe->result != LOGIN_OK || probe->attempt.login.basis == tries[i].basis);
    }
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(five_guesses_come_back_one_in_twelve_seconds),
        cmocka_unit_test(a_mistake_is_remembered_for_a_minute),
        cmocka_unit_test(the_node_gives_32_further_guesses_and_then_4_a_second),
        cmocka_unit_test(a_user_whom_nobody_guesses_at_goes_first),
        cmocka_unit_test(attempts_with_one_password_share_a_hash_and_a_guess),
        PROPERTY_TEST(one_attempt_at_a_time_ends_as_in_the_model, 100),
        PROPERTY_TEST(overlapping_attempts_are_judged_by_the_password_at_their_start, 100),
    };
    secrets_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
