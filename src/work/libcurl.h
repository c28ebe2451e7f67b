/* libcurl.h: what all transfers have in common. */
#ifndef LEAT_WORK_LIBCURL_H
#define LEAT_WORK_LIBCURL_H
#include <curl/curl.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/buffer.h"

/* Comes before any other use, on the thread that starts the others. It may be repeated. */
void libcurl_start(void);
/* A handle that any thread may use, and that never waits for a name lookup to end. */
CURL *libcurl_new(void);
/* Makes a used handle like a new one, but for its connection. */
void libcurl_reset(CURL *curl);
/* Trusts the certificates in that file and no others. NULL or "" leaves the system's. */
void libcurl_trust(CURL *curl, const char *ca_file);
/* Transfers end within a second of the flag's being set. It must outlive them. */
void libcurl_abort_on(CURL *curl, atomic_bool *is_aborted);
/* Appends it percent-encoded, as a part of a URL. */
void libcurl_escape(struct buffer *out, struct slice text);
#endif
