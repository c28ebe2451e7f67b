#include "remotes/destination.h"

#include <netdb.h>

#include "base/macros.h"
#include "net/address.h"
#include "net/ip_range.h"

#define SCHEME "https://"
#define DEFAULT_PORT 443

static const char *const forbidden[] = {
    "0.0.0.0/8",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "224.0.0.0/4",
    "255.255.255.255/32",
    "::/96",
    "fe80::/10",
    "ff00::/8",
    /* Clouds' metadata services outside those. */
    "100.100.100.200/32",
    "168.63.129.16/32",
    "192.0.0.192/32",
    "fd00:ec2::254/128",
    "fd20:ce::254/128",
};

/* Leaves the port, with its colon. */
static bool take_host(struct slice *authority, struct destination *destination, bool *is_bracketed)
{
    *is_bracketed = slice_starts_with(*authority, SLICE("["));
    struct slice rest = slice_after(*authority, *is_bracketed);
    struct slice host = slice_cut(&rest, *is_bracketed ? ']' : ':');
    size_t taken = host.size + (*is_bracketed ? 2 : 0);
    struct in6_addr address;
    if (host.size == 0 || host.size >= sizeof destination->host || taken > authority->size ||
        !slice_has_only(host, *is_bracketed ? ":." : ".-_"))
        return false;
    *authority = slice_after(*authority, taken);
    for (size_t i = 0; i < host.size; i++)
        destination->host[i] = ascii_lower(host.data[i]);
    return !*is_bracketed || ip_parse(AF_INET6, host, &address);
}

bool destination_parse(struct slice text, struct destination *destination, struct buffer *url,
                       struct error *error)
{
    *destination = (struct destination){.port = DEFAULT_PORT};
    if (text.size > REMOTE_URL_BYTES_MAX)
        return error_set(error, "url is longer than %d bytes", REMOTE_URL_BYTES_MAX);
    if (!slice_equal_folded(slice_prefix(text, strlen(SCHEME)), SLICE(SCHEME)))
        return error_set(error, "url must start with " SCHEME);
    struct slice path = slice_after(text, strlen(SCHEME));
    struct slice authority = slice_cut(&path, '/');
    if (memchr(text.data, '?', text.size) || memchr(text.data, '#', text.size) ||
        memchr(authority.data, '@', authority.size))
        return error_set(error, "url must have no user, query or fragment");
    bool is_bracketed;
    int64_t port = DEFAULT_PORT;
    if (!take_host(&authority, destination, &is_bracketed))
        return error_set(error, "url has no valid host");
    if (authority.size &&
        (authority.data[0] != ':' || !slice_has_only(slice_after(authority, 1), "") ||
         !slice_to_int64(slice_after(authority, 1), &port) || port < 1 || port > UINT16_MAX))
        return error_set(error, "url has no valid port");
    if (!slice_has_only(path, "/-._~%!$&'()*+,;=:@"))
        return error_set(error, "url has a character in its path that must be percent-encoded");
    destination->port = (unsigned)port;
    while (path.size && path.data[path.size - 1] == '/')
        path.size--;
    if (!url)
        return true;
    buffer_printf(url, is_bracketed ? SCHEME "[%s]" : SCHEME "%s", destination->host);
    if (port != DEFAULT_PORT)
        buffer_printf(url, ":%u", destination->port);
    buffer_printf(url, "%s%.*s", path.size ? "/" : "", SLICE_PRINT(path));
    return true;
}

bool destination_check(const struct destination_rules *rules, const struct destination *destination,
                       struct error *error)
{
    bool has_port = false;
    bool has_host = rules->hosts.count == 0;
    for (size_t i = 0; i < rules->ports.count; i++) {
        int64_t port;
        has_port |=
            slice_to_int64(slice_of(rules->ports.items[i]), &port) && port == destination->port;
    }
    for (size_t i = 0; i < rules->hosts.count; i++)
        has_host |=
            address_host_matches(slice_of(rules->hosts.items[i]), slice_of(destination->host));
    if (!has_port)
        return error_set(error, "port %u is not in remotes.allowed_ports", destination->port);
    return has_host ||
           error_set(error, "host %s is not in remotes.allowed_hosts", destination->host);
}

static bool is_within(const struct in6_addr *address, const char *text)
{
    struct ip_range range;
    return ip_range_parse(slice_of(text), &range) && ip_range_holds(&range, address);
}

bool destination_admits(const void *rules, const struct sockaddr *socket_address)
{
    const struct text_list *exempt = &((const struct destination_rules *)rules)->exempt_networks;
    struct sockaddr_in four;
    struct sockaddr_in6 six = {0};
    if (socket_address->sa_family == AF_INET)
        six.sin6_addr = ip_map_v4(
            &((struct sockaddr_in *)memcpy(&four, socket_address, sizeof four))->sin_addr);
    else if (socket_address->sa_family == AF_INET6)
        memcpy(&six, socket_address, sizeof six);
    else
        return false;
    struct in6_addr address = six.sin6_addr;
    if (is_within(&address, "64:ff9b::/96") || is_within(&address, "64:ff9b:1::/48"))
        address = ip_map_v4(six.sin6_addr.s6_addr + IP_V4_OFFSET);
    for (size_t i = 0; i < exempt->count; i++) {
        if (is_within(&address, exempt->items[i]))
            return true;
    }
    for (size_t i = 0; i < COUNT_OF(forbidden); i++) {
        if (is_within(&address, forbidden[i]))
            return false;
    }
    return true;
}

bool destination_check_addresses(const struct destination_rules *rules,
                                 const struct destination *destination, struct error *error)
{
    struct addrinfo *found = NULL;
    if (getaddrinfo(destination->host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM},
                    &found) != 0)
        return true;
    /* A dial passes over those that are refused. */
    bool has_one = false;
    for (const struct addrinfo *entry = found; entry; entry = entry->ai_next)
        has_one |= destination_admits(rules, entry->ai_addr);
    freeaddrinfo(found);
    return has_one || error_set(error,
                                "%s is a loopback, link-local, multicast, broadcast or metadata "
                                "address, and not in remotes.allow_addresses",
                                destination->host);
}
