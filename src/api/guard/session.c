#include "api/guard/session.h"

#include "auth/secrets.h"
#include "base/memory.h"

struct session *session_of(struct http_exchange *exchange)
{
    if (!exchange->session)
        exchange->session = NEW(struct session);
    return exchange->session;
}

void session_remember(struct session *session, struct slice header, const struct login *login)
{
    secret_free(session->header);
    session->header = slice_copy(header);
    session->login = *login;
}

void session_free(struct session *session)
{
    meter_move_connection(&session->user, NULL);
    meter_move_connection(&session->space, NULL);
    secret_free(session->header);
    free(session);
}
