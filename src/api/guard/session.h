/* session.h: what the API keeps for a connection between its requests. */
#ifndef LEAT_API_GUARD_SESSION_H
#define LEAT_API_GUARD_SESSION_H
#include "api/guard/meters.h"
#include "auth/login.h"
#include "net/http_exchange.h"

struct session {
    /* The last Authorization header that was good, and the login that it gave. */
    struct slice header;
    struct login login;
    /* The user and the namespace that it counts for: those that it last acted as, and on. */
    struct meter *user;
    struct meter *space;
};

/* Makes it if there is none yet. */
struct session *session_of(struct http_exchange *exchange);
void session_remember(struct session *session, struct slice header, const struct login *login);
void session_free(struct session *session);
#endif
