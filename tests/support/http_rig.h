/* http_rig.h: an HTTP server on a thread of its own, with a toy handler, for tests of src/net.
 *
 *     /echo     the body              /check, /prepare   the query, from that kind of callback
 *     /small    takes 10 bytes        /park      204 on hang-up, or "released"
 *     /peer     the client's address  /hold      the same, but outstays a hang-up
 *     /empty    204                   /release   answers all that are parked or held
 *     /fill?N   N bytes               /header    a header whose value is the body
 */
#ifndef LEAT_TESTS_HTTP_RIG_H
#define LEAT_TESTS_HTTP_RIG_H
#include <stdatomic.h>

#include "base/list.h"
#include "net/http_server.h"

#define HTTP_RIG_BODY_BYTES_MAX (16 * MIB)

struct http_rig {
    struct http_server_options options; /* A test may change them before it starts the rig. */
    uint64_t grace_ms;
    uint16_t port;
    atomic_uint requests;
    atomic_uint hangups;
    atomic_uint warnings;
    atomic_uint closed;

    struct logger logger;
    struct http_server *server;
    bool is_running;
    bool is_closing;
    bool is_in_handler;
    uv_loop_t loop;
    uv_thread_t thread;
    uv_async_t closer;
    uv_check_t check;
    uv_prepare_t prepare;
    struct list for_check;
    struct list for_prepare;
    struct list parked;
};

/* A cmocka test that gets a rig, not yet started, once without socket threads and once with. */
#define HTTP_RIG_TESTS(test)                                                                       \
    cmocka_unit_test_setup_teardown(test, http_rig_set_up, http_rig_tear_down),                    \
        ((struct CMUnitTest){#test "_with_threads", test, http_rig_set_up_threads,                 \
                             http_rig_tear_down, NULL})

int http_rig_set_up(void **state);
int http_rig_set_up_threads(void **state);
int http_rig_tear_down(void **state);

struct http_rig *http_rig_start(struct http_rig *rig);
/* Asks for http_server_close, and does not wait. */
void http_rig_begin_close(struct http_rig *rig);
void http_rig_stop(struct http_rig *rig);
/* Fails the test unless the counter gets to `count` in good time. */
void http_rig_await(const atomic_uint *counter, unsigned count);
#endif
