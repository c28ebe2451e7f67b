/* options.h: what each part of the server gets from the settings, and from the machine. */
#ifndef LEAT_SERVER_OPTIONS_H
#define LEAT_SERVER_OPTIONS_H
#include "api/api.h"
#include "remotes/remotes.h"
#include "server/settings.h"

/* The results borrow from `settings`. */
struct api_options options_for_api(const struct settings *settings);
struct logins_options options_for_logins(const struct settings *settings);
struct store_limits options_for_store(const struct settings *settings, uint64_t disk_bytes);
struct consensus_options options_for_consensus(const struct settings *settings);
/* Raises the limit on open files as far as it may, and leaves the store its share of them. */
struct http_server_options options_for_api_port(const struct settings *settings,
                                                struct logger *logger);
struct http_server_options options_for_metrics_port(const struct settings *settings,
                                                    struct logger *logger);
struct remotes_options options_for_remotes(const struct settings *settings);
/* Gives NULL where none is set. Close it with s3_close. */
bool options_open_objects(const struct settings *settings, struct objects **objects,
                          struct error *error);

#endif
