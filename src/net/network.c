#include "net/network.h"

#include <arpa/inet.h>

#define IPV4_BITS 32
#define IPV6_BITS 128

struct in6_addr network_map_ipv4(const void *four_bytes)
{
    struct in6_addr address = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(address.s6_addr + NETWORK_IPV4_OFFSET, four_bytes, IPV4_BITS / 8);
    return address;
}

bool network_parse_address(int family, struct slice text, struct in6_addr *address)
{
    char terminated[INET6_ADDRSTRLEN] = {0};
    if (text.size == 0 || text.size >= sizeof terminated || memchr(text.data, 0, text.size))
        return false;
    memcpy(terminated, text.data, text.size);
    if (inet_pton(family, terminated, address) != 1)
        return false;
    if (family == AF_INET)
        *address = network_map_ipv4(address);
    return true;
}

bool network_parse(struct slice text, struct network *network)
{
    struct slice base = slice_cut(&text, '/');
    bool is_ipv4 = network_parse_address(AF_INET, base, &network->base);
    int64_t most = is_ipv4 ? IPV4_BITS : IPV6_BITS;
    int64_t bits;
    if ((!is_ipv4 && !network_parse_address(AF_INET6, base, &network->base)) || text.size == 0 ||
        !is_ascii_digit(text.data[0]) || !slice_to_int64(text, &bits) || bits > most)
        return false;
    network->bits = (unsigned)(IPV6_BITS - most + bits);
    return true;
}

bool network_holds(const struct network *network, const struct in6_addr *address)
{
    for (unsigned bit = 0; bit < network->bits; bit++) {
        if ((address->s6_addr[bit / 8] ^ network->base.s6_addr[bit / 8]) & 0x80 >> bit % 8)
            return false;
    }
    return true;
}
