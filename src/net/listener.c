#include "net/listener.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

#define BACKLOG 65535 /* The kernel cuts it to net.core.somaxconn. */
#define ACCEPTS_PER_PASS_MAX 128
#define RETRY_MS 100
#define WARNING_INTERVAL_MS 10000

struct listener {
    struct listener_options options;
    uv_poll_t poll;
    uv_timer_t retry;
    unsigned open_handles;
    int fd;
    size_t connections;
    uint64_t next_warning_ms;
    char address[ADDRESS_TEXT_MAX];
};

static void set_option(int fd, int level, int name, int value)
{
    setsockopt(fd, level, name, &value, sizeof value);
}

/* A socket, or a negated errno value. */
static int listen_on(const struct addrinfo *address)
{
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -errno;
    set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1); /* Accepted sockets inherit it. */
    if (address->ai_family == AF_INET6)
        set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    if (bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, BACKLOG) == 0)
        return fd;
    int code = errno;
    close(fd);
    return -code;
}

/* Only an address that this machine lacks is passed over. Passing over a busy one would let two
 * servers share a port, one in each family. */
static bool is_absent(int result)
{
    return result == -EAFNOSUPPORT || result == -EADDRNOTAVAIL;
}

static int listen_in_family(const struct addrinfo *addresses, int family, int result)
{
    for (const struct addrinfo *each = addresses; each && is_absent(result); each = each->ai_next) {
        if (each->ai_family == family)
            result = listen_on(each);
    }
    return result;
}

static int open_socket(const char *text, struct error *error)
{
    struct addrinfo *addresses = address_resolve(text, error);
    if (!addresses)
        return -1;
    /* The IPv6 wildcard serves both families. For a name, IPv4 is what more clients reach. */
    bool is_wildcard = text[0] == ':';
    int result = listen_in_family(addresses, is_wildcard ? AF_INET6 : AF_INET, -EAFNOSUPPORT);
    result = listen_in_family(addresses, is_wildcard ? AF_INET : AF_INET6, result);
    freeaddrinfo(addresses);
    if (result < 0)
        error_set_system(error, -result, "cannot listen on %s", text);
    return result;
}

static bool is_full(const struct listener *listener)
{
    return listener->options.connections_max &&
           listener->connections >= listener->options.connections_max;
}

static void on_readable(uv_poll_t *poll, int status, int events);

static void resume(struct listener *listener)
{
    if (!is_full(listener) && !uv_is_active((uv_handle_t *)&listener->poll))
        uv_poll_start(&listener->poll, UV_READABLE, on_readable);
}

static void on_retry(uv_timer_t *timer)
{
    resume(timer->data);
}

/* Out of descriptors or memory, the socket stays readable, and watching it would spin. */
static void back_off(struct listener *listener, int code)
{
    uv_poll_stop(&listener->poll);
    uv_timer_start(&listener->retry, on_retry, RETRY_MS, 0);

    uint64_t now_ms = uv_now(listener->poll.loop);
    if (now_ms < listener->next_warning_ms)
        return;
    listener->next_warning_ms = now_ms + WARNING_INTERVAL_MS;
    LOG(listener->options.logger, WARN, "cannot accept connections for now",
        LOG_TEXT("address", listener->address), LOG_TEXT("error", uv_strerror(-code)),
        LOG_NUMBER("connections", listener->connections));
}

static void on_readable(uv_poll_t *poll, int status, UNUSED int events)
{
    struct listener *listener = poll->data;
    if (status < 0) {
        back_off(listener, -status);
        return;
    }
    for (unsigned i = 0; i < ACCEPTS_PER_PASS_MAX && !is_full(listener); i++) {
        int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd < 0) {
            if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED)
                back_off(listener, errno);
            return;
        }
        listener->connections++;
        listener->options.on_accept(listener->options.context, fd);
    }
    if (is_full(listener))
        uv_poll_stop(poll);
}

struct listener *listener_open(uv_loop_t *loop, const struct listener_options *options,
                               struct error *error)
{
    int fd = open_socket(options->address, error);
    if (fd < 0)
        return NULL;
    struct listener *listener = NEW(struct listener);
    int status = uv_poll_init_socket(loop, &listener->poll, fd);
    if (status < 0) {
        error_set_system(error, -status, "cannot watch %s", options->address);
        close(fd);
        free(listener);
        return NULL;
    }
    uv_timer_init(loop, &listener->retry);
    listener->poll.data = listener->retry.data = listener;
    listener->open_handles = 2;
    listener->options = *options;
    listener->fd = fd;
    address_of_socket(fd, listener->address);
    resume(listener);
    return listener;
}

const char *listener_address(const struct listener *listener)
{
    return listener->address;
}

void listener_release(struct listener *listener)
{
    listener->connections--;
    resume(listener);
}

static void on_handle_closed(uv_handle_t *handle)
{
    struct listener *listener = handle->data;
    if (--listener->open_handles == 0)
        free(listener);
}

void listener_close(struct listener *listener)
{
    uv_close((uv_handle_t *)&listener->poll, on_handle_closed);
    uv_close((uv_handle_t *)&listener->retry, on_handle_closed);
    close(listener->fd);
}
