/* passwords.h: checks passwords off the core thread, remembers the verdicts, and limits guessing.
 * docs/security.md has the limits. */
#ifndef LEAT_AUTH_PASSWORDS_H
#define LEAT_AUTH_PASSWORDS_H
#include "auth/login.h"
#include "base/bucket.h"
#include "base/host.h"
#include "base/job_queue.h"
#include "meta/users.h"

#define PASSWORD_GUESS_INTERVAL_S 12

struct passwords {
    struct host *host;
    struct job_queue hashing;   /* Whoever sets a password uses it too. */
    struct sorted_set memories; /* By user id. */
    struct bucket node_guesses;
};

void passwords_init(struct passwords *passwords, struct host *host, struct executor *executor,
                    unsigned hashes_at_once);
/* No attempt may be open. */
void passwords_free(struct passwords *passwords);
/* The user and the password are borrowed only for this call. */
void passwords_check(struct passwords *passwords, const struct user *user, struct slice password,
                     struct login_attempt *attempt);
void passwords_forget(struct passwords *passwords, uint64_t user_id);
#endif
