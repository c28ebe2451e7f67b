#include "support/http_rig.h"

#include "base/invariant.h"
#include "base/memory.h"
#include "support/unit.h"

#define PATIENCE_MS 20000
#define LONG_MS 60000

struct waiter {
    struct list link;
    struct http_exchange *exchange;
};

static size_t body_limit(const struct http_request *head)
{
    return slice_is(head->path, "/small") ? 10 : HTTP_RIG_BODY_BYTES_MAX;
}

static void respond(struct http_exchange *exchange, unsigned status, struct slice body)
{
    buffer_put(&exchange->answer, body);
    http_respond(exchange, status, "text/plain");
}

static void put_off(struct http_exchange *exchange, struct list *list)
{
    struct waiter *waiter = exchange->state;
    waiter->exchange = exchange;
    list_append(list, &waiter->link);
}

static void answer_all(struct http_rig *rig, struct list *list)
{
    for (struct waiter *waiter; (waiter = LIST_FIRST_OF(list, struct waiter, link));) {
        list_remove(&waiter->link);
        struct http_exchange *exchange = waiter->exchange;
        respond(exchange, 200, list == &rig->parked ? SLICE("released") : exchange->request.query);
    }
}

static void answer_fault(struct http_exchange *exchange)
{
    static const unsigned statuses[] = {
        [HTTP_FAULT_MALFORMED] = 400,   [HTTP_FAULT_HEAD_TOO_LARGE] = 431,
        [HTTP_FAULT_TIMEOUT] = 408,     [HTTP_FAULT_BODY_TOO_LARGE] = 413,
        [HTTP_FAULT_BUDGET_FULL] = 503,
    };
    INVARIANT(exchange->request.body.size == 0);
    respond(exchange, statuses[exchange->fault],
            slice_of(exchange->fault_cause ? exchange->fault_cause : ""));
}

static void route(struct http_rig *rig, struct http_exchange *exchange)
{
    const struct http_request *request = &exchange->request;
    int64_t size = 0;
    if (exchange->fault) {
        answer_fault(exchange);
    } else if (slice_is(request->path, "/check")) {
        put_off(exchange, &rig->for_check);
    } else if (slice_is(request->path, "/prepare")) {
        put_off(exchange, &rig->for_prepare);
    } else if (slice_is(request->path, "/park") || slice_is(request->path, "/hold")) {
        put_off(exchange, &rig->parked);
    } else if (slice_is(request->path, "/release")) {
        answer_all(rig, &rig->parked);
        respond(exchange, 200, SLICE(""));
    } else if (slice_is(request->path, "/peer")) {
        respond(exchange, 200, slice_of(exchange->peer));
    } else if (slice_is(request->path, "/empty")) {
        respond(exchange, 204, SLICE("never sent"));
    } else if (slice_is(request->path, "/header")) {
        http_add_header(exchange, "X-Said", request->body);
        const struct slice *asked = http_find_header(request, SLICE("x-asked"));
        respond(exchange, 200, asked ? *asked : SLICE("none"));
    } else if (slice_is(request->path, "/fill") && slice_to_int64(request->query, &size)) {
        memset(buffer_extend(&exchange->answer, (size_t)size), 'f', (size_t)size);
        respond(exchange, 200, SLICE(""));
    } else {
        respond(exchange, 200, request->body);
    }
}

static void enter_handler(struct http_rig *rig)
{
    INVARIANT(!rig->is_in_handler);
    rig->is_in_handler = true;
}

static void on_request(void *context, struct http_exchange *exchange)
{
    struct http_rig *rig = context;
    enter_handler(rig);
    rig->requests += !exchange->awaits_body;
    if (exchange->awaits_body)
        http_accept_body(exchange, SIZE_MAX);
    else
        route(rig, exchange);
    rig->is_in_handler = false;
}

static void on_hangup(void *context, struct http_exchange *exchange)
{
    struct http_rig *rig = context;
    enter_handler(rig);
    INVARIANT(exchange->client_left);
    rig->hangups++;
    if (slice_is(exchange->request.path, "/park")) {
        list_remove(&((struct waiter *)exchange->state)->link);
        respond(exchange, 204, SLICE(""));
    }
    rig->is_in_handler = false;
}

static void on_check(uv_check_t *check)
{
    struct http_rig *rig = check->loop->data;
    enter_handler(rig);
    answer_all(rig, &rig->for_check);
    rig->is_in_handler = false;
}

static void on_prepare(uv_prepare_t *prepare)
{
    struct http_rig *rig = prepare->loop->data;
    enter_handler(rig);
    answer_all(rig, &rig->for_prepare);
    rig->is_in_handler = false;
}

static void on_log(struct logger *logger, UNUSED enum log_level level, UNUSED const char *message,
                   UNUSED const struct log_field *fields)
{
    CONTAINER_OF(logger, struct http_rig, logger)->warnings++;
}

static void on_closed(void *argument)
{
    struct http_rig *rig = argument;
    uv_close((uv_handle_t *)&rig->check, NULL);
    uv_close((uv_handle_t *)&rig->prepare, NULL);
    rig->closed++;
}

static void on_closer(uv_async_t *closer)
{
    struct http_rig *rig = closer->loop->data;
    uv_close((uv_handle_t *)closer, NULL);
    http_server_close(rig->server, rig->grace_ms, on_closed, rig);
}

static void run(void *argument)
{
    uv_run(argument, UV_RUN_DEFAULT);
}

struct http_rig *http_rig_start(struct http_rig *rig)
{
    list_init(&rig->for_check);
    list_init(&rig->for_prepare);
    list_init(&rig->parked);
    assert_int_equal(uv_loop_init(&rig->loop), 0);
    rig->loop.data = rig;
    uv_async_init(&rig->loop, &rig->closer, on_closer);
    uv_check_init(&rig->loop, &rig->check);
    uv_check_start(&rig->check, on_check);
    uv_prepare_init(&rig->loop, &rig->prepare);
    uv_prepare_start(&rig->prepare, on_prepare);

    struct http_handler handler = {rig, sizeof(struct waiter), body_limit, on_request,
                                   .on_hangup = on_hangup};
    struct error error;
    rig->server = http_server_open(&rig->loop, &rig->options, &handler, &error);
    if (!rig->server)
        fail_msg("%s", error.text);
    rig->port = (uint16_t)strtoul(strrchr(http_server_address(rig->server), ':') + 1, NULL, 10);
    assert_int_equal(uv_thread_create(&rig->thread, run, &rig->loop), 0);
    rig->is_running = true;
    return rig;
}

void http_rig_begin_close(struct http_rig *rig)
{
    if (!rig->is_closing)
        uv_async_send(&rig->closer);
    rig->is_closing = true;
}

void http_rig_stop(struct http_rig *rig)
{
    if (!rig->is_running)
        return;
    http_rig_begin_close(rig);
    http_rig_await(&rig->closed, 1);
    uv_thread_join(&rig->thread);
    assert_int_equal(uv_loop_close(&rig->loop), 0);
    rig->is_running = rig->is_closing = false;
    rig->closed = 0;
}

void http_rig_await(const atomic_uint *counter, unsigned count)
{
    for (unsigned waited_ms = 0; *counter < count && waited_ms < PATIENCE_MS; waited_ms++)
        uv_sleep(1);
    assert_int_equal(*counter, count);
}

int http_rig_set_up(void **state)
{
    struct http_rig *rig = NEW(struct http_rig);
    rig->logger.emit = on_log;
    rig->options = (struct http_server_options){
        .address = "127.0.0.1:0",
        .read_timeout_ms = LONG_MS,
        .write_timeout_ms = LONG_MS,
        .idle_timeout_ms = LONG_MS,
        .head_bytes_max = 8 * KIB,
        .connections_max = 1000,
        .logger = &rig->logger,
    };
    *state = rig;
    return 0;
}

int http_rig_set_up_threads(void **state)
{
    http_rig_set_up(state);
    ((struct http_rig *)*state)->options.socket_threads = 2;
    return 0;
}

int http_rig_tear_down(void **state)
{
    http_rig_stop(*state);
    free(*state);
    return 0;
}
