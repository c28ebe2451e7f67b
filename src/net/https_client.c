#include "net/https_client.h"

#include <assert.h>
#include <time.h>
#include <zstd.h>

#include "base/invariant.h"
#include "base/memory.h"
#include "work/libcurl.h"

#define HEADER_BYTES_MAX (64 * KIB)
#define POLL_MS 1000
#define KEPT_CONNECTIONS 256L
#define EXPIRY_FIELD "Expire date:"

struct https_client {
    struct https carrier;
    uv_loop_t *loop;
    address_judge *judge;
    const void *context;
    uv_async_t bell;
    uv_thread_t thread;
    CURLM *multi;        /* NULL until the first call. */
    size_t open_count;   /* The loop's. */
    struct list running; /* The thread's, as is the next. */
    ZSTD_CCtx *compressor;
    atomic_bool is_aborted;
    atomic_bool is_closing;
    uv_mutex_t mutex; /* For the next two. */
    struct list sent;
    struct list ended;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature */
static size_t on_body(char *bytes, UNUSED size_t one, size_t size, void *context)
{
    struct buffer *answer = &((struct https_call *)context)->answer;
    buffer_put(answer,
               slice_prefix((struct slice){bytes, size}, HTTPS_ANSWER_BYTES_MAX - answer->size));
    return answer->size < HTTPS_ANSWER_BYTES_MAX ? size : 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature */
static size_t on_header(char *bytes, UNUSED size_t one, size_t size, void *context)
{
    struct buffer *headers = &((struct https_call *)context)->answer_headers;
    buffer_put(headers, (struct slice){bytes, size});
    return headers->size < HEADER_BYTES_MAX ? size : 0;
}

/* Here the name has been resolved, so no answer of DNS can come between the check and the dial. */
static curl_socket_t on_dial(void *context, UNUSED curlsocktype purpose,
                             struct curl_sockaddr *address)
{
    struct https_call *call = context;
    call->was_refused = !call->client->judge(call->client->context, &address->addr);
    return call->was_refused
               ? CURL_SOCKET_BAD
               : socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

static void compress_body(struct https_client *client, struct https_call *call)
{
    struct buffer packed = {0};
    size_t room = ZSTD_compressBound(call->body.size);
    size_t size = ZSTD_compressCCtx(client->compressor, buffer_reserve(&packed, room), room,
                                    call->body.data, call->body.size, 1);
    if (ZSTD_isError(size) || (!call->must_compress && size > call->body.size / 10 * 9)) {
        buffer_free(&packed);
        return;
    }
    packed.size = size;
    buffer_free(&call->body);
    call->body = packed;
    call->list = curl_slist_append(call->list, "Content-Encoding: zstd");
}

static void set_up_connection(CURL *curl, struct https_call *call)
{
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "https");
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, on_dial);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, call);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)call->timeout_ms);
    curl_easy_setopt(curl, CURLOPT_MAXAGE_CONN, (long)(call->idle_ms / 1000));
    curl_easy_setopt(curl, CURLOPT_MAXLIFETIME_CONN, (long)(call->age_ms / 1000));
    curl_easy_setopt(curl, CURLOPT_CERTINFO, (long)call->wants_certificate);
    curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, (long)call->wants_certificate);
    curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, 256L * 1024);
    if (call->ca_pem.size) {
        curl_easy_setopt(
            curl, CURLOPT_CAINFO_BLOB,
            (&(struct curl_blob){call->ca_pem.data, call->ca_pem.size, CURL_BLOB_COPY}));
        curl_easy_setopt(curl, CURLOPT_CAINFO, NULL);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
}

static void start(struct https_client *client, struct https_call *call)
{
    CURL *curl = call->curl = libcurl_new();
    call->list = curl_slist_append(NULL, "Expect:");
    for (struct slice rest = buffer_slice(&call->headers); rest.size;)
        call->list = curl_slist_append(call->list, slice_cut(&rest, '\0').data);
    if (call->may_compress || call->must_compress)
        compress_body(client, call);
    set_up_connection(curl, call);
    static_assert(sizeof call->failure >= CURL_ERROR_SIZE, "libcurl fills it");
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, call->failure);
    curl_easy_setopt(curl, CURLOPT_PRIVATE, call);
    curl_easy_setopt(curl, CURLOPT_URL, buffer_text(&call->url));
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, call->list);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, call);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, call);
    if (call->body.size) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->body.size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call->body.data);
    }
    list_append(&client->running, &call->link);
    INVARIANT(curl_multi_add_handle(client->multi, curl) == CURLM_OK);
}

static uint64_t certificate_end_ms(CURL *curl)
{
    struct curl_certinfo *chain = NULL;
    if (curl_easy_getinfo(curl, CURLINFO_CERTINFO, &chain) != CURLE_OK || !chain ||
        chain->num_of_certs < 1)
        return 0;
    for (const struct curl_slist *field = chain->certinfo[0]; field; field = field->next) {
        struct tm parts = {0};
        if (strptime(field->data, EXPIRY_FIELD "%b %d %H:%M:%S %Y", &parts))
            return (uint64_t)MAX(timegm(&parts), 0) * 1000;
    }
    return 0;
}

/* A server that dies in a handshake, or a balancer without a backend, is an outage. libcurl has
 * one code for that and for a real disagreement. */
static bool was_cut_off(const struct https_call *call)
{
    static const char *const signs[] = {"SSL_ERROR_SYSCALL", "reset by peer",
                                        "Broken pipe",       "unexpected eof",
                                        "reason(0)",         "non-properly terminated"};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strstr(call->failure, signs[i]))
            return true;
    }
    return false;
}

static enum https_outcome outcome_of(const struct https_call *call, CURLcode code)
{
    if (code == CURLE_OK || (code == CURLE_WRITE_ERROR && call->status))
        return HTTPS_ANSWERED;
    if (call->was_refused)
        return HTTPS_ADDRESS_REFUSED;
    return (code == CURLE_SSL_CONNECT_ERROR && !was_cut_off(call)) ||
                   code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
                   code == CURLE_SSL_CIPHER || code == CURLE_SSL_CLIENTCERT
               ? HTTPS_TLS_FAILED
               : HTTPS_UNREACHABLE;
}

static void end(struct https_client *client, struct https_call *call, CURLcode code)
{
    curl_off_t total_us = 0;
    curl_off_t connecting_us = 0;
    curl_easy_getinfo(call->curl, CURLINFO_RESPONSE_CODE, &call->status);
    curl_easy_getinfo(call->curl, CURLINFO_TOTAL_TIME_T, &total_us);
    curl_easy_getinfo(call->curl, CURLINFO_PRETRANSFER_TIME_T, &connecting_us);
    call->elapsed_us = (uint64_t)MAX(total_us - connecting_us, 1);
    call->outcome = outcome_of(call, code);
    if (call->wants_certificate)
        call->certificate_end_ms = certificate_end_ms(call->curl);
    curl_multi_remove_handle(client->multi, call->curl);
    curl_easy_cleanup(call->curl);
    curl_slist_free_all(call->list);
    list_remove(&call->link);
    uv_mutex_lock(&client->mutex);
    list_append(&client->ended, &call->link);
    uv_mutex_unlock(&client->mutex);
    uv_async_send(&client->bell);
}

static struct https_call *take(struct https_client *client, struct list *calls)
{
    uv_mutex_lock(&client->mutex);
    struct list *link = list_take_first(calls);
    uv_mutex_unlock(&client->mutex);
    return link ? CONTAINER_OF(link, struct https_call, link) : NULL;
}

static void run(void *context)
{
    struct https_client *client = context;
    while (!atomic_load(&client->is_closing)) {
        int count;
        for (struct https_call *call; (call = take(client, &client->sent));)
            start(client, call);
        LIST_EACH (link, &client->running) {
            struct https_call *call = CONTAINER_OF(link, struct https_call, link);
            if (atomic_load(&call->is_cancelled) || atomic_load(&client->is_aborted))
                end(client, call, CURLE_ABORTED_BY_CALLBACK);
        }
        curl_multi_perform(client->multi, &count);
        for (const CURLMsg *message; (message = curl_multi_info_read(client->multi, &count));) {
            char *call = NULL;
            curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &call);
            end(client, (struct https_call *)(void *)call, message->data.result);
        }
        curl_multi_poll(client->multi, NULL, 0, POLL_MS, NULL);
    }
}

static void on_bell(uv_async_t *bell)
{
    struct https_client *client = bell->data;
    for (struct https_call *call; (call = take(client, &client->ended));) {
        client->open_count--;
        call->done(call);
        https_call_free(call);
    }
}

static void start_thread(struct https_client *client)
{
    libcurl_start();
    client->multi = curl_multi_init();
    client->compressor = ZSTD_createCCtx();
    client->bell.data = client;
    INVARIANT(client->multi && client->compressor && uv_mutex_init(&client->mutex) == 0 &&
              uv_async_init(client->loop, &client->bell, on_bell) == 0);
    curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS, KEPT_CONNECTIONS);
    INVARIANT(uv_thread_create(&client->thread, run, client) == 0);
}

static void send_call(struct https *https, struct https_call *call)
{
    struct https_client *client = CONTAINER_OF(https, struct https_client, carrier);
    if (!client->multi)
        start_thread(client);
    call->client = client;
    client->open_count++;
    uv_mutex_lock(&client->mutex);
    list_append(&client->sent, &call->link);
    uv_mutex_unlock(&client->mutex);
    curl_multi_wakeup(client->multi);
}

static void cancel_call(struct https *https, struct https_call *call)
{
    atomic_store(&call->is_cancelled, true);
    curl_multi_wakeup(CONTAINER_OF(https, struct https_client, carrier)->multi);
}

struct https_client *https_client_open(uv_loop_t *loop, address_judge *judge, const void *context)
{
    struct https_client *client = NEW(struct https_client);
    client->carrier = (struct https){send_call, cancel_call};
    client->loop = loop;
    client->judge = judge;
    client->context = context;
    list_init(&client->running);
    list_init(&client->sent);
    list_init(&client->ended);
    return client;
}

struct https *https_client_carrier(struct https_client *client)
{
    return &client->carrier;
}

void https_client_abort(struct https_client *client)
{
    atomic_store(&client->is_aborted, true);
    if (client->multi)
        curl_multi_wakeup(client->multi);
}

bool https_client_is_idle(const struct https_client *client)
{
    return client->open_count == 0;
}

static void on_closed(uv_handle_t *bell)
{
    free(bell->data);
}

void https_client_close(struct https_client *client)
{
    if (!client->multi) {
        free(client);
        return;
    }
    atomic_store(&client->is_closing, true);
    curl_multi_wakeup(client->multi);
    uv_thread_join(&client->thread);
    curl_multi_cleanup(client->multi);
    ZSTD_freeCCtx(client->compressor);
    uv_mutex_destroy(&client->mutex);
    uv_close((uv_handle_t *)&client->bell, on_closed);
}
