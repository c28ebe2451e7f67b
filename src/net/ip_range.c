#include "net/ip_range.h"

#include <arpa/inet.h>

#define IPV4_BITS 32
#define IPV6_BITS 128

struct in6_addr ip_map_v4(const void *four_bytes)
{
    struct in6_addr address = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(address.s6_addr + IP_V4_OFFSET, four_bytes, IPV4_BITS / 8);
    return address;
}

bool ip_parse(int family, struct slice text, struct in6_addr *address)
{
    char terminated[INET6_ADDRSTRLEN] = {0};
    if (text.size == 0 || text.size >= sizeof terminated || memchr(text.data, 0, text.size))
        return false;
    memcpy(terminated, text.data, text.size);
    if (inet_pton(family, terminated, address) != 1)
        return false;
    if (family == AF_INET)
        *address = ip_map_v4(address);
    return true;
}

bool ip_range_parse(struct slice text, struct ip_range *range)
{
    struct slice base = slice_cut(&text, '/');
    bool is_ipv4 = ip_parse(AF_INET, base, &range->base);
    int64_t most = is_ipv4 ? IPV4_BITS : IPV6_BITS;
    int64_t bits;
    if ((!is_ipv4 && !ip_parse(AF_INET6, base, &range->base)) ||
        !slice_to_bounded(text, most, &bits))
        return false;
    range->bits = (unsigned)(IPV6_BITS - most + bits);
    return true;
}

bool ip_range_holds(const struct ip_range *range, const struct in6_addr *address)
{
    for (unsigned bit = 0; bit < range->bits; bit++) {
        if ((address->s6_addr[bit / 8] ^ range->base.s6_addr[bit / 8]) & 0x80 >> bit % 8)
            return false;
    }
    return true;
}
