/* settings_syntax.h: the forms of addresses, names and the other text that settings hold. */
#ifndef LEAT_SERVER_SETTINGS_SYNTAX_H
#define LEAT_SERVER_SETTINGS_SYNTAX_H
#include "model/member_config.h"

struct settings_address {
    struct slice host; /* Points into the text, and may be empty. IPv6 keeps its brackets. */
    uint16_t port;
};

bool settings_address_parse(struct slice text, struct settings_address *address);
/* Whether the host stands for all of this machine's addresses. */
bool settings_is_every_host(struct slice host);
/* Whether listeners on these two valid addresses would claim the same port. */
bool settings_addresses_collide(const char *first, const char *second);

/* Each returns NULL for good text, and else static words for what is wanted. */
const char *settings_vet_address(struct slice text);
const char *settings_vet_destination(struct slice text);
const char *settings_vet_host_pattern(struct slice text);
const char *settings_vet_metric_prefix(struct slice text);
const char *settings_vet_network(struct slice text);
const char *settings_vet_node_id(struct slice text);
const char *settings_vet_path(struct slice text);
const char *settings_vet_peer(struct slice text);
const char *settings_vet_port(struct slice text);
const char *settings_vet_rack(struct slice text);
#endif
