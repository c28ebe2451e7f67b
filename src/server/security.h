/* security.h: what a server needs to know its clients and be known to them: its certificate, its
 * logins, and its own names. */
#ifndef LEAT_SERVER_SECURITY_H
#define LEAT_SERVER_SECURITY_H
#include "auth/logins.h"
#include "net/tls.h"
#include "server/settings.h"

/* A reload of the certificate, and the issuer's. */
#define SECURITY_JOBS (1 + ISSUER_JOBS)

/* It must not move after security_open. */
struct security {
    struct host *host;
    struct executor *executor;
    struct logins logins;
    struct tls_identity *tls; /* Or NULL. */
    struct buffer own_hosts;  /* With a space between them. */

    struct job reload;
    bool is_reloading;
    bool must_reload_again;
};

/* Reads every key and certificate that the settings name, and keeps nothing. */
bool security_check(const struct settings *settings, struct error *error);
/* Call security_close afterwards, also if it fails. */
bool security_open(struct security *security, const struct settings *settings, struct host *host,
                   struct executor *executor, const struct users *users, struct error *error);
/* Reads the certificate and the issuer's keys anew, off the core thread. */
void security_reload(struct security *security);
/* Returns whether no job is open any more. */
bool security_stop(struct security *security);
void security_close(struct security *security);

/* Takes others' rights on the data directory away, and warns of a set-up that leaves the node open.
 * `address` is where it listens. */
void security_review(const struct settings *settings, const char *address, struct logger *logger);
#endif
