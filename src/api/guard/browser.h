/* browser.h: keeps a foreign web page from acting through a visitor's browser. A page can send a
 * form or a plain GET anywhere, but cannot add a header or a JSON type without a CORS preflight,
 * which this server never approves. */
#ifndef LEAT_API_GUARD_BROWSER_H
#define LEAT_API_GUARD_BROWSER_H
#include "net/http_exchange.h"

/* False for a POST, PUT or PATCH that a foreign page could have sent. */
bool browser_may_change_state(const struct http_request *request);
/* False for any request that a foreign page could have sent without a body. */
bool browser_may_consume_batch(const struct http_request *request);
/* A page can also point its own name at this machine, and so become the same origin. `own_hosts`
 * has names and *.suffixes with a space between them; loopback's are known. */
bool browser_names_foreign_host(const struct http_request *request, struct slice own_hosts,
                                struct slice *host);
#endif
