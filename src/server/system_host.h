/* system_host.h: the machine's clocks and randomness. */
#ifndef LEAT_SERVER_SYSTEM_HOST_H
#define LEAT_SERVER_SYSTEM_HOST_H
#include "base/host.h"

struct system_host {
    struct host host;
    uint64_t randoms[256]; /* Fetched in bulk: every delivery takes one. */
    size_t randoms_left;
};

void system_host_init(struct system_host *system, struct logger *logger);
#endif
