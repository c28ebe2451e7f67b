#include "net/node_dial.h"

#include <errno.h>
#include <unistd.h>

#include "base/memory.h"
#include "net/address.h"

#define RESOLVE_MS_MAX 10000
#define CONNECT_MS_MAX 2500 /* For each address: time for one lost SYN. */

struct node_dial {
    node_dial_done *done; /* NULL once it is over. */
    void *context;
    uv_timer_t timer;
    uv_getaddrinfo_t lookup;
    bool is_resolving;
    bool is_timer_closed;
    struct addrinfo *addresses;
    const struct addrinfo *untried;
    int fd;          /* Of the current attempt, or -1. */
    uv_poll_t *poll; /* One for each attempt, as libuv ties it to a socket. */
    struct error fault;
};

static void free_if_unused(struct node_dial *dial)
{
    if (dial->is_resolving || !dial->is_timer_closed)
        return;
    uv_freeaddrinfo(dial->addresses);
    free(dial);
}

static void on_timer_closed(uv_handle_t *timer)
{
    struct node_dial *dial = timer->data;
    dial->is_timer_closed = true;
    free_if_unused(dial);
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

/* Ends the attempt, and leaves its socket to the caller. */
static int take_socket(struct node_dial *dial)
{
    int fd = dial->fd;
    if (dial->poll)
        uv_close((uv_handle_t *)dial->poll, free_handle);
    dial->poll = NULL;
    dial->fd = -1;
    return fd;
}

static void drop_socket(struct node_dial *dial)
{
    if (dial->fd >= 0)
        close(take_socket(dial));
}

void node_dial_cancel(struct node_dial *dial)
{
    dial->done = NULL;
    drop_socket(dial);
    if (dial->is_resolving)
        uv_cancel((uv_req_t *)&dial->lookup);
    uv_close((uv_handle_t *)&dial->timer, on_timer_closed);
}

static void finish(struct node_dial *dial, int fd)
{
    node_dial_done *done = dial->done;
    node_dial_cancel(dial);
    done(dial->context, fd, dial->fault.text);
}

static void on_failure_due(uv_timer_t *timer)
{
    finish(timer->data, -1);
}

static void fail_soon(struct node_dial *dial)
{
    uv_timer_start(&dial->timer, on_failure_due, NODE_DEFERRAL_MS, 0);
}

static void fail_attempt(struct node_dial *dial, int code)
{
    drop_socket(dial);
    error_set_system(&dial->fault, code, "cannot connect");
}

static void try_next(struct node_dial *dial);

static void on_connect_timeout(uv_timer_t *timer)
{
    fail_attempt(timer->data, ETIMEDOUT);
    try_next(timer->data);
}

static void on_writable(uv_poll_t *poll, int status, UNUSED int events)
{
    struct node_dial *dial = poll->data;
    int code = 0;
    socklen_t size = sizeof code;
    getsockopt(dial->fd, SOL_SOCKET, SO_ERROR, &code, &size);
    if (code == 0 && status == 0) {
        finish(dial, take_socket(dial));
        return;
    }
    fail_attempt(dial, code ? code : -status);
    try_next(dial);
}

/* 0, or an errno value. */
static int attempt(struct node_dial *dial, const struct addrinfo *address)
{
    dial->fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (dial->fd < 0 ||
        (connect(dial->fd, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS))
        return errno;
    uv_poll_t *poll = NEW(uv_poll_t);
    int status = uv_poll_init_socket(dial->timer.loop, poll, dial->fd);
    if (status < 0) {
        free(poll);
        return -status;
    }
    dial->poll = poll;
    poll->data = dial;
    uv_poll_start(poll, UV_WRITABLE, on_writable);
    uv_timer_start(&dial->timer, on_connect_timeout, CONNECT_MS_MAX, 0);
    return 0;
}

static void try_next(struct node_dial *dial)
{
    while (dial->untried) {
        const struct addrinfo *address = dial->untried;
        dial->untried = address->ai_next;
        int code = attempt(dial, address);
        if (code == 0)
            return;
        fail_attempt(dial, code);
    }
    fail_soon(dial);
}

static void fail_lookup(struct node_dial *dial, int status)
{
    error_set(&dial->fault, "cannot resolve the host: %s", uv_strerror(status));
    fail_soon(dial);
}

static void on_resolved(uv_getaddrinfo_t *lookup, int status, struct addrinfo *addresses)
{
    struct node_dial *dial = lookup->data;
    dial->is_resolving = false;
    dial->untried = dial->addresses = addresses;
    if (!dial->done)
        free_if_unused(dial);
    else if (status < 0)
        fail_lookup(dial, status);
    else
        try_next(dial);
}

static void resolve(struct node_dial *dial, const char *host, const char *port)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM,
                             .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    if (getaddrinfo(host, port, &hints, &dial->addresses) == 0) {
        dial->untried = dial->addresses;
        try_next(dial);
        return;
    }
    hints.ai_flags = AI_NUMERICSERV;
    int status = uv_getaddrinfo(dial->timer.loop, &dial->lookup, on_resolved, host, port, &hints);
    if (status < 0) {
        fail_lookup(dial, status);
        return;
    }
    dial->is_resolving = true;
    error_set(&dial->fault, "cannot resolve the host: no answer in time");
    uv_timer_start(&dial->timer, on_failure_due, RESOLVE_MS_MAX, 0);
}

struct node_dial *node_dial_start(uv_loop_t *loop, const char *address, node_dial_done *done,
                                  void *context)
{
    struct node_dial *dial = NEW(struct node_dial);
    dial->done = done;
    dial->context = context;
    dial->fd = -1;
    uv_timer_init(loop, &dial->timer);
    dial->timer.data = dial->lookup.data = dial;

    struct slice host = {0};
    const char *port = NULL;
    if (address_split(address, &host, &port, &dial->fault)) {
        char *name = slice_duplicate(host);
        resolve(dial, name, port);
        free(name);
    } else {
        fail_soon(dial);
    }
    return dial;
}
