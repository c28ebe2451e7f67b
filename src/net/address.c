#include "net/address.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/slice.h"
#include "net/ip_range.h"

union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static bool is_port(const char *text)
{
    int64_t port = 0;
    return slice_to_bounded(slice_of(text), UINT16_MAX, &port);
}

bool address_split(const char *text, struct slice *host, const char **port, struct error *error)
{
    const char *colon = strrchr(text, ':');
    if (!colon)
        return error_set(error, "address \"%s\" has no port; write host:port or :port", text);
    *host = (struct slice){text, (size_t)(colon - text)};
    *port = colon + 1;
    if (host->size > 2 && text[0] == '[' && colon[-1] == ']')
        *host = (struct slice){text + 1, host->size - 2};
    else if (memchr(text, ':', host->size))
        return error_set(error, "address \"%s\" is not host:port; write IPv6 as [::1]:port", text);
    if (!is_port(*port))
        return error_set(error, "the port of address \"%s\" is not a number from 0 to 65535", text);
    return true;
}

static struct slice without_brackets(struct slice host)
{
    bool has_them = host.size > 2 && host.data[0] == '[' && host.data[host.size - 1] == ']' &&
                    memchr(host.data, ':', host.size);
    return has_them ? (struct slice){host.data + 1, host.size - 2} : host;
}

bool address_host_matches(struct slice pattern, struct slice host)
{
    if (!slice_starts_with(pattern, SLICE("*.")))
        return slice_equal_folded(without_brackets(pattern), without_brackets(host));
    struct slice suffix = slice_after(pattern, 1);
    return host.size > suffix.size &&
           slice_equal_folded(slice_after(host, host.size - suffix.size), suffix);
}

struct addrinfo *address_resolve(const char *text, struct error *error)
{
    struct slice host = {0};
    const char *port = NULL;
    if (!address_split(text, &host, &port, error))
        return NULL;

    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_PASSIVE | AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    char *name = host.size ? slice_duplicate(host) : NULL;
    int status = getaddrinfo(name, port, &hints, &found);
    free(name);
    if (status == 0)
        return found;
    error_set(error, "cannot resolve the host of address \"%s\": %s", text, gai_strerror(status));
    return NULL;
}

static void put_ip(const union socket_address *address, char text[static ADDRESS_IP_TEXT_MAX])
{
    const struct in6_addr *v6 = &address->v6.sin6_addr;
    if (address->any.sa_family != AF_INET6)
        inet_ntop(AF_INET, &address->v4.sin_addr, text, ADDRESS_IP_TEXT_MAX);
    else if (IN6_IS_ADDR_V4MAPPED(v6))
        inet_ntop(AF_INET, v6->s6_addr + IP_V4_OFFSET, text, ADDRESS_IP_TEXT_MAX);
    else
        inet_ntop(AF_INET6, v6, text, ADDRESS_IP_TEXT_MAX);
}

void address_of_socket(int fd, char text[static ADDRESS_TEXT_MAX])
{
    union socket_address address = {.v6 = {0}};
    socklen_t size = sizeof address;
    getsockname(fd, &address.any, &size);
    char ip[ADDRESS_IP_TEXT_MAX];
    put_ip(&address, ip);
    /* Both families keep the port in the same place. */
    unsigned port = ntohs(address.v4.sin_port);
    (void)snprintf(text, ADDRESS_TEXT_MAX, strchr(ip, ':') ? "[%s]:%u" : "%s:%u", ip, port);
}

bool address_of_peer(int fd, char text[static ADDRESS_IP_TEXT_MAX])
{
    union socket_address address = {.v6 = {0}};
    socklen_t size = sizeof address;
    if (getpeername(fd, &address.any, &size) != 0)
        return false;
    put_ip(&address, text);
    return true;
}
