/* jwks_source.h: keeps an issuer's keys fresh, from a file or an https URL. A fault leaves the last
 * good keys in force. */
#ifndef LEAT_AUTH_JWKS_SOURCE_H
#define LEAT_AUTH_JWKS_SOURCE_H
#include "auth/jwt.h"
#include "base/host.h"
#include "base/job.h"

struct jwks_source;

/* A file is read at once, and must be good. An issuer that is down is no fault. The strings are
 * borrowed, and `ca_file` is empty for the system's CAs. */
struct jwks_source *jwks_source_open(const char *location, const char *ca_file, struct host *host,
                                     struct executor *executor, struct error *error);
/* Whether jwks_source_open would succeed. */
bool jwks_source_check(const char *location, struct error *error);
/* NULL until there are any. The pointer changes only with the set's content. */
struct jwt_keys *jwks_source_keys(const struct jwks_source *source);
/* Returns when to call again. */
uint64_t jwks_source_poll(struct jwks_source *source);
/* For an operator: fetches at the next poll, and logs any fault. */
void jwks_source_refresh(struct jwks_source *source);
/* For a token whose key is missing. Any client can send one, so this fetches only after a pause
 * since it last did. Returns whether a fetch is open, which is worth waiting for. */
bool jwks_source_seek_key(struct jwks_source *source);
/* How many fetches have ended, well or not. */
uint64_t jwks_source_fetches(const struct jwks_source *source);
/* Starts no more fetches, and cuts an open one short. Returns whether none is open. */
bool jwks_source_stop(struct jwks_source *source);
void jwks_source_free(struct jwks_source *source);
#endif
