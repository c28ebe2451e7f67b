#include "load/channel.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/invariant.h"

#define HOST "127.0.0.1"
#define READ_SIZE_MIN (16 * KIB)

static bool fail_in_tls(struct error *error, const char *action)
{
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    return reason ? error_set(error, "cannot %s: %s", action, reason)
                  : error_set_system(error, errno, "cannot %s", action);
}

SSL_CTX *channel_trust(const char *path, struct error *error)
{
    SSL_CTX *trust = SSL_CTX_new(TLS_client_method());
    INVARIANT(trust && X509_VERIFY_PARAM_set1_ip_asc(SSL_CTX_get0_param(trust), HOST));
    SSL_CTX_set_verify(trust, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_options(trust, SSL_OP_IGNORE_UNEXPECTED_EOF);
    /* One read for a record, not two, and no wait for another after one that holds no data. */
    SSL_CTX_set_read_ahead(trust, 1);
    SSL_CTX_clear_mode(trust, SSL_MODE_AUTO_RETRY);
    if (SSL_CTX_load_verify_file(trust, path) == 1)
        return trust;
    fail_in_tls(error, "read the certificate of --tls");
    SSL_CTX_free(trust);
    return NULL;
}

void channel_trust_free(SSL_CTX *trust)
{
    SSL_CTX_free(trust);
}

static bool shake_hands(struct channel *channel, SSL_CTX *trust, struct error *error)
{
    channel->tls = SSL_new(trust);
    INVARIANT(channel->tls && SSL_set_fd(channel->tls, channel->fd));
    return SSL_connect(channel->tls) == 1 || fail_in_tls(error, "start TLS");
}

bool channel_open(struct channel *channel, uint16_t port, SSL_CTX *trust, struct error *error)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    *channel = (struct channel){.fd = fd};
    if (fd < 0)
        return error_set_system(error, errno, "cannot open a socket");

    const int on = 1;
    const struct timeval patience = {.tv_sec = CHANNEL_STALL_SECONDS_MAX};
    const struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons(port),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    if (setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) < 0 ||
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) < 0 ||
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) < 0 ||
        connect(fd, (const struct sockaddr *)&address, sizeof(address)) < 0)
        return error_set_system(error, errno, "cannot connect to " HOST ":%u", port);
    return !trust || shake_hands(channel, trust, error);
}

bool channel_send(struct channel *channel, struct slice bytes, struct error *error)
{
    size_t count;
    if (channel->tls)
        return SSL_write_ex(channel->tls, bytes.data, bytes.size, &count) == 1 ||
               fail_in_tls(error, "send a request");
    while (bytes.size) {
        ssize_t sent = send(channel->fd, bytes.data, bytes.size, 0);
        if (sent >= 0)
            bytes = slice_after(bytes, (size_t)sent);
        else if (errno != EINTR)
            return error_set_system(error, errno, "cannot send a request");
    }
    return true;
}

/* epoll cannot see what OpenSSL has read ahead, so all of that is taken now. */
static enum channel_result receive_sealed(SSL *tls, struct buffer *input, struct error *error)
{
    do {
        size_t count = 0;
        errno = 0; /* OpenSSL asks to read again after a timeout too; only this tells them apart. */
        char *room = buffer_reserve(input, READ_SIZE_MIN);
        int result = SSL_read_ex(tls, room, input->capacity - input->size, &count);
        input->size += count;
        int cause = result == 1 ? SSL_ERROR_NONE : SSL_get_error(tls, result);
        if (cause == SSL_ERROR_ZERO_RETURN)
            return CHANNEL_ENDED;
        if (cause != SSL_ERROR_NONE && (cause != SSL_ERROR_WANT_READ || errno == EAGAIN)) {
            fail_in_tls(error, "read a reply");
            return CHANNEL_FAILED;
        }
    } while (SSL_has_pending(tls));
    return CHANNEL_READ;
}

enum channel_result channel_receive(struct channel *channel, struct buffer *input,
                                    struct error *error)
{
    if (channel->tls)
        return receive_sealed(channel->tls, input, error);
    char *room = buffer_reserve(input, READ_SIZE_MIN);
    ssize_t count = recv(channel->fd, room, input->capacity - input->size, MSG_DONTWAIT);
    if (count < 0 && errno != EAGAIN) {
        error_set_system(error, errno, "cannot read a reply");
        return CHANNEL_FAILED;
    }
    input->size += count > 0 ? (size_t)count : 0;
    return count ? CHANNEL_READ : CHANNEL_ENDED;
}

void channel_close(struct channel *channel)
{
    SSL_free(channel->tls);
    if (channel->fd >= 0)
        close(channel->fd);
}
