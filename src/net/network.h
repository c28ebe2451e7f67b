/* network.h: ranges of IP addresses, as CIDR writes them. An IPv4 address is held as the IPv6
 * address that maps it, so either way of writing one is within the same ranges. */
#ifndef LEAT_NET_NETWORK_H
#define LEAT_NET_NETWORK_H
#include <netinet/in.h>

#include "base/slice.h"

#define NETWORK_IPV4_OFFSET 12 /* In the bytes of an IPv6 address that embeds one. */

struct network {
    struct in6_addr base;
    unsigned bits;
};

/* `family` is AF_INET or AF_INET6. */
bool network_parse_address(int family, struct slice text, struct in6_addr *address);
bool network_parse(struct slice text, struct network *network);
bool network_holds(const struct network *network, const struct in6_addr *address);
struct in6_addr network_map_ipv4(const void *four_bytes);
#endif
