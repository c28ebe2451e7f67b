/* destination.h: which URLs and addresses a remote may have. */
#ifndef LEAT_REMOTES_DESTINATION_H
#define LEAT_REMOTES_DESTINATION_H
#include <sys/socket.h>

#include "base/buffer.h"
#include "base/error.h"

#define REMOTE_URL_BYTES_MAX 2048

/* Texts that the settings have vetted. They outlive it. */
struct text_list {
    char *const *items;
    size_t count;
};

struct destination_rules {
    struct text_list hosts; /* Empty for any. */
    struct text_list ports;
    struct text_list exempt_networks;
};

struct destination {
    char host[256]; /* In lower case, and without brackets. */
    unsigned port;
};

/* `url` gets it as it is stored, unless that is NULL. */
bool destination_parse(struct slice text, struct destination *destination, struct buffer *url,
                       struct error *error);
/* By its port and its name. */
bool destination_check(const struct destination_rules *rules, const struct destination *destination,
                       struct error *error);
/* An address_judge. */
bool destination_admits(const void *rules, const struct sockaddr *address);
/* Blocks. A name that has no address now is judged when it is dialled. */
bool destination_check_addresses(const struct destination_rules *rules,
                                 const struct destination *destination, struct error *error);

#endif
