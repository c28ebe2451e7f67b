/* logins.h: turns credentials of any kind into a login, and a login into a caller. */
#ifndef LEAT_AUTH_LOGINS_H
#define LEAT_AUTH_LOGINS_H
#include "auth/caller.h"
#include "auth/issuer.h"
#include "auth/passwords.h"
#include "model/client_certificate.h"

struct logins_options {
    unsigned hashes_at_once;
    struct issuer_options issuer;
};

/* It must not move after logins_open. */
struct logins {
    struct host *host;
    const struct users *users;
    struct passwords passwords;
    struct issuer issuer;
};

/* Call logins_close afterwards, also if it fails. */
bool logins_open(struct logins *logins, const struct logins_options *options, struct host *host,
                 struct executor *executor, const struct users *users, struct error *error);
void logins_close(struct logins *logins);

/* Takes an Authorization header's value, which is borrowed until the attempt is done. */
void logins_check_header(struct logins *logins, struct slice header, struct login_attempt *attempt);
/* Takes the name in a certificate that was verified. */
void logins_check_certified(const struct logins *logins,
                            const struct client_certificate *certificate,
                            struct login_attempt *attempt);
/* False if the login has ended: by its time, or with its user, password, token or key. */
bool logins_resolve(const struct logins *logins, const struct login *login, struct caller *caller);
#endif
