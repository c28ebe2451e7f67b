#include "server/settings_syntax.h"

#include <limits.h>

#include "net/ip_range.h"
#include "server/settings.h"

#define HOST_SIZE_MAX 253
#define METRIC_PREFIX_SIZE_MAX 64

/* Whether it is 1 to `size_max` letters, digits and bytes of `others`. */
static bool is_word(struct slice text, size_t size_max, const char *others)
{
    return text.size > 0 && text.size <= size_max && slice_has_only(text, others);
}

static bool is_ipv6_address(struct slice text)
{
    struct in6_addr address;
    return ip_parse(AF_INET6, text, &address);
}

static bool is_host(struct slice host)
{
    if (host.size < 2 || host.data[0] != '[' || host.data[host.size - 1] != ']')
        return is_word(host, HOST_SIZE_MAX, ".-_");
    struct slice zone = {host.data + 1, host.size - 2};
    return is_ipv6_address(slice_cut(&zone, '%'));
}

bool settings_address_parse(struct slice text, struct settings_address *address)
{
    const char *colon = text.size ? memrchr(text.data, ':', text.size) : NULL;
    if (!colon)
        return false;
    struct slice host = slice_prefix(text, (size_t)(colon - text.data));
    int64_t port;
    if (!slice_to_bounded(slice_after(text, host.size + 1), UINT16_MAX, &port))
        return false;
    *address = (struct settings_address){host, (uint16_t)port};
    return host.size == 0 || is_host(host);
}

bool settings_is_every_host(struct slice host)
{
    return host.size == 0 || slice_is(host, "0.0.0.0") || slice_is(host, "[::]");
}

bool settings_addresses_collide(const char *first, const char *second)
{
    struct settings_address a;
    struct settings_address b;
    if (!settings_address_parse(slice_of(first), &a) ||
        !settings_address_parse(slice_of(second), &b) || a.port != b.port || a.port == 0)
        return false;
    return settings_is_every_host(a.host) || settings_is_every_host(b.host) ||
           slice_equal_folded(a.host, b.host);
}

const char *settings_vet_address(struct slice text)
{
    struct settings_address address;
    if (settings_address_parse(text, &address))
        return NULL;
    return "host:port with a port up to 65535, such as :7942, 127.0.0.1:7942 or [::1]:7942";
}

const char *settings_vet_destination(struct slice text)
{
    struct settings_address address;
    if (settings_address_parse(text, &address) && address.port &&
        !settings_is_every_host(address.host))
        return NULL;
    return "a host:port that other nodes can dial, such as 10.0.0.1:7943 or leat-1:7943";
}

const char *settings_vet_host_pattern(struct slice text)
{
    if (slice_starts_with(text, SLICE("*.")))
        text = slice_after(text, 2);
    return is_host(text) || is_ipv6_address(text) ? NULL : "a host name, or *.suffix";
}

const char *settings_vet_metric_prefix(struct slice text)
{
    if (is_word(text, METRIC_PREFIX_SIZE_MAX, "_") && !is_ascii_digit(text.data[0]))
        return NULL;
    return "up to 64 letters, digits and underscores, not starting with a digit";
}

const char *settings_vet_network(struct slice text)
{
    struct ip_range range;
    return ip_range_parse(text, &range) ? NULL : "a network in CIDR form, such as 10.0.0.0/8";
}

const char *settings_vet_node_id(struct slice text)
{
    return member_name_is_valid(text) ? NULL : "1 to 64 of A-Z a-z 0-9 . - _ :, and not . or ..";
}

const char *settings_vet_path(struct slice text)
{
    return text.size > 0 && text.size < PATH_MAX ? NULL : "a path of 1 to 4095 bytes";
}

const char *settings_vet_peer(struct slice text)
{
    struct slice id = slice_cut(&text, '@');
    if (settings_vet_node_id(id) || settings_vet_destination(text))
        return "id@host:port, with a node's id and an address that other nodes can dial";
    return NULL;
}

const char *settings_vet_port(struct slice text)
{
    int64_t port;
    return slice_to_bounded(text, UINT16_MAX, &port) && port > 0 ? NULL : "a port from 1 to 65535";
}

const char *settings_vet_rack(struct slice text)
{
    bool is_valid = text.size <= MEMBER_RACK_MAX && slice_has_only(text, ".-_:/");
    return is_valid ? NULL : "at most 64 of A-Z a-z 0-9 . - _ : /";
}
