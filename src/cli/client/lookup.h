/* lookup.h: asks the server for its topics and routes. */
#ifndef LEAT_CLI_CLIENT_LOOKUP_H
#define LEAT_CLI_CLIENT_LOOKUP_H
#include "cli/client/client.h"

/* These two fill the empty `listing` as answer_fetch_pages does. */
bool lookup_topics(struct client *client, struct buffer *listing, struct error *error);
bool lookup_routes(struct client *client, struct buffer *listing, struct error *error);
/* Leaves the topic as the call's answer. The error's code is ENOENT if there is none. */
bool lookup_topic(struct client *client, struct slice name, struct client_call *call,
                  struct error *error);
#endif
