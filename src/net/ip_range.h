/* ip_range.h: ranges of IP addresses, as CIDR writes them. An IPv4 address is held as the IPv6
 * address that maps it, so either way of writing one is within the same ranges. */
#ifndef LEAT_NET_IP_RANGE_H
#define LEAT_NET_IP_RANGE_H
#include <netinet/in.h>

#include "base/slice.h"

#define IP_V4_OFFSET 12 /* In the bytes of an IPv6 address that embeds one. */

struct ip_range {
    struct in6_addr base;
    unsigned bits;
};

/* `family` is AF_INET or AF_INET6. */
bool ip_parse(int family, struct slice text, struct in6_addr *address);
bool ip_range_parse(struct slice text, struct ip_range *range);
bool ip_range_holds(const struct ip_range *range, const struct in6_addr *address);
struct in6_addr ip_map_v4(const void *four_bytes);
#endif
