/* server.h: a running node: its loop, listeners and signals, from start to stop. */
#ifndef LEAT_SERVER_SERVER_H
#define LEAT_SERVER_SERVER_H
#include "server/settings.h"

/* Serves until SIGTERM or SIGINT, and then returns true. False if it could not start, or the disk
 * failed. SIGHUP reads `source`, unless that is NULL. */
bool server_run(const struct settings *settings, const struct settings_source *source,
                struct error *error);
#endif
