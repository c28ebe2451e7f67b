#include "auth/passwords.h"

#include "auth/secrets.h"
#include "base/memory.h"

#define USER_GUESS_NS ((uint64_t)PASSWORD_GUESS_INTERVAL_S * NS_PER_S)
#define USER_GUESSES 5
#define NODE_GUESS_NS ((uint64_t)NS_PER_S / 4)
#define NODE_GUESSES 32
#define WRONG_KEPT 16
#define WRONG_KEPT_NS ((uint64_t)60 * NS_PER_S)

/* What is known of one password of a user. */
struct verdicts {
    uint64_t password_print;
    bool knows_right;
    struct digest right;
    size_t wrong_count; /* Ever; the oldest are overwritten. */
    struct {
        struct digest digest;
        uint64_t until_ns;
    } wrong[WRONG_KEPT];
};

struct memory {
    uint64_t user_id;
    struct bucket guesses;
    struct verdicts verdicts;
    struct list checks;
};

/* One run of the slow hash. Attempts with the same password share it, and so share one guess. */
struct password_check {
    struct queued_job job;
    struct passwords *passwords;
    struct list link;
    struct list attempts;
    struct login login;
    struct password_hash hash;
    struct slice password;
    struct digest digest;
    bool drew_on_node;
    bool is_right;
};

static int compare_user(const void *id, const void *memory)
{
    return COMPARE(*(const uint64_t *)id, ((const struct memory *)memory)->user_id);
}

void passwords_init(struct passwords *passwords, struct host *host, struct executor *executor,
                    unsigned hashes_at_once)
{
    *passwords = (struct passwords){.host = host,
                                    .hashing = {executor, .running_max = hashes_at_once},
                                    .memories.compare = compare_user};
}

void passwords_free(struct passwords *passwords)
{
    ARRAY_EACH (memory, &passwords->memories.members)
        free(*memory);
    sorted_set_free(&passwords->memories);
    job_queue_free(&passwords->hashing);
}

static void orphan_checks(struct memory *memory)
{
    LIST_EACH (link, &memory->checks)
        list_remove(link);
}

void passwords_forget(struct passwords *passwords, uint64_t user_id)
{
    struct memory *memory = sorted_set_find(&passwords->memories, &user_id);
    if (!memory)
        return;
    orphan_checks(memory);
    sorted_set_remove(&passwords->memories, &user_id);
    free(memory);
}

static struct memory *memory_of(struct passwords *passwords, const struct user *user)
{
    struct memory *memory = sorted_set_find(&passwords->memories, &user->config.id);
    if (!memory) {
        memory = NEW(struct memory);
        memory->user_id = user->config.id;
        list_init(&memory->checks);
        sorted_set_put(&passwords->memories, &memory->user_id, memory);
    }
    if (memory->verdicts.password_print != user->password_print) {
        memory->verdicts = (struct verdicts){.password_print = user->password_print};
        orphan_checks(memory);
    }
    return memory;
}

static bool is_same(const struct digest *a, const struct digest *b)
{
    return secrets_equal(digest_bytes(a), digest_bytes(b));
}

static bool was_wrong(const struct verdicts *verdicts, const struct digest *digest, uint64_t now_ns)
{
    for (size_t i = 0; i < MIN(verdicts->wrong_count, WRONG_KEPT); i++) {
        if (now_ns < verdicts->wrong[i].until_ns && is_same(&verdicts->wrong[i].digest, digest))
            return true;
    }
    return false;
}

static void note_wrong(struct verdicts *verdicts, const struct digest *digest, uint64_t now_ns)
{
    size_t slot = verdicts->wrong_count++ % WRONG_KEPT;
    verdicts->wrong[slot].digest = *digest;
    verdicts->wrong[slot].until_ns = now_ns + WRONG_KEPT_NS;
}

static void conclude(struct login_attempt *attempt, bool is_right, struct login login)
{
    if (is_right)
        login_attempt_pass(attempt, login);
    else
        login_attempt_fail(attempt, LOGIN_REFUSED, "wrong password");
}

static void run_check(struct queued_job *job)
{
    struct password_check *check = CONTAINER_OF(job, struct password_check, job);
    check->is_right = password_hash_matches(&check->hash, check->password);
}

static void remember(struct passwords *passwords, const struct password_check *check)
{
    struct memory *memory = sorted_set_find(&passwords->memories, &check->login.user_id);
    if (!check->is_right) {
        note_wrong(&memory->verdicts, &check->digest, host_steady_ns(passwords->host));
        return;
    }
    memory->verdicts.knows_right = true;
    memory->verdicts.right = check->digest;
    bucket_give_back(&memory->guesses, USER_GUESS_NS);
    bucket_give_back(&passwords->node_guesses, check->drew_on_node ? NODE_GUESS_NS : 0);
}

static void on_checked(struct queued_job *job)
{
    struct password_check *check = CONTAINER_OF(job, struct password_check, job);
    if (list_is_linked(&check->link))
        remember(check->passwords, check);
    list_remove(&check->link);
    LIST_EACH (link, &check->attempts) {
        list_remove(link);
        conclude(CONTAINER_OF(link, struct login_attempt, link), check->is_right, check->login);
    }
    secret_free(check->password);
    free(check);
}

static struct password_check *find_check(const struct memory *memory, const struct digest *digest)
{
    LIST_EACH (link, &memory->checks) {
        struct password_check *check = CONTAINER_OF(link, struct password_check, link);
        if (is_same(&check->digest, digest))
            return check;
    }
    return NULL;
}

/* A user that nobody is guessing at is never held up by the guessing at others. */
static bool take_guess(struct passwords *passwords, struct memory *memory, uint64_t now_ns,
                       bool *drew_on_node)
{
    *drew_on_node = bucket_debt_ns(&memory->guesses, now_ns) > 0;
    if (bucket_wait_ns(&memory->guesses, now_ns, USER_GUESS_NS, USER_GUESSES * USER_GUESS_NS) ||
        (*drew_on_node && bucket_wait_ns(&passwords->node_guesses, now_ns, NODE_GUESS_NS,
                                         NODE_GUESSES * NODE_GUESS_NS)))
        return false;
    bucket_take(&memory->guesses, now_ns, USER_GUESS_NS);
    bucket_take(&passwords->node_guesses, now_ns, *drew_on_node ? NODE_GUESS_NS : 0);
    return true;
}

static void start_check(struct memory *memory, struct password_check *check,
                        struct login_attempt *attempt)
{
    list_append(&memory->checks, &check->link);
    list_init(&check->attempts);
    list_append(&check->attempts, &attempt->link);
    if (check->drew_on_node)
        job_queue_add(&check->passwords->hashing, &check->job, NULL);
    else
        job_queue_add_urgent(&check->passwords->hashing, &check->job);
}

void passwords_check(struct passwords *passwords, const struct user *user, struct slice password,
                     struct login_attempt *attempt)
{
    struct memory *memory = memory_of(passwords, user);
    struct verdicts *verdicts = &memory->verdicts;
    struct login login = {LOGIN_PASSWORD, user->config.id, user->password_print, 0};
    password = slice_prefix(password, PASSWORD_BYTES_MAX + 1);
    struct digest digest = digest_of(password);
    uint64_t now_ns = host_steady_ns(passwords->host);
    bool is_right = verdicts->knows_right && is_same(&verdicts->right, &digest);
    struct password_check *check = find_check(memory, &digest);
    bool drew_on_node;

    attempt->login.user_id = user->config.id;
    if (is_right || was_wrong(verdicts, &digest, now_ns)) {
        conclude(attempt, is_right, login);
    } else if (check) {
        list_append(&check->attempts, &attempt->link);
    } else if (!take_guess(passwords, memory, now_ns, &drew_on_node)) {
        login_attempt_fail(attempt, LOGIN_THROTTLED, "too many wrong passwords");
    } else if (verdicts->knows_right) {
        note_wrong(verdicts, &digest, now_ns);
        conclude(attempt, false, login);
    } else {
        check = NEW(struct password_check);
        *check = (struct password_check){.job = {.run = run_check, .done = on_checked},
                                         .passwords = passwords,
                                         .login = login,
                                         .hash = password_hash_from(user->config.password_hash),
                                         .password = slice_copy(password),
                                         .digest = digest,
                                         .drew_on_node = drew_on_node};
        start_check(memory, check, attempt);
    }
}
