#include "net/http_shard.h"

#include "base/memory.h"
#include "net/http_connection.h"

#define SLOW_READER_MS 2000
#define LINGER_MS 30000
#define LINGER_SILENCE_MS 2000
/* One a second, after the first 100. */
#define HANDSHAKE_LINE_NS ((uint64_t)NS_PER_S)
#define HANDSHAKE_LINES_BURST 100

struct http_shard *http_shard_open(uv_loop_t *loop, const struct http_shard_options *options,
                                   const struct http_shard_owner *owner)
{
    struct http_shard *shard = NEW(struct http_shard);
    shard->loop = loop;
    shard->owner = *owner;
    shard->limits = options->limits;
    shard->budget = options->budget;
    shard->calls.state_size = options->state_size;
    list_init(&shard->connections);
    shard->tls = options->tls;
    shard->logger = options->logger;
    list_init(&shard->handshakes);
    list_init(&shard->ready);
    list_init(&shard->held_for_bodies);
    list_init(&shard->held_for_answers);
    uv_idle_init(loop, &shard->runner);

    struct timeouts *timeouts = &shard->timeouts;
    timeouts_init(timeouts, loop);
    timeouts_set_lane(timeouts, HTTP_LANE_IDLE, options->idle_timeout_ms, http_connection_expire);
    timeouts_set_lane(timeouts, HTTP_LANE_READ, options->read_timeout_ms, http_connection_expire);
    timeouts_set_lane(timeouts, HTTP_LANE_WRITE, options->write_timeout_ms, http_connection_expire);
    timeouts_set_lane(timeouts, HTTP_LANE_LINGER, LINGER_MS, http_connection_expire);
    timeouts_set_lane(timeouts, HTTP_LANE_SLOW_READER, SLOW_READER_MS, http_connection_review);
    timeouts_set_lane(timeouts, HTTP_LANE_LINGER_SILENCE, LINGER_SILENCE_MS,
                      http_connection_review);
    shard->runner.data = timeouts->timer.data = shard;
    return shard;
}

static void resume_first(struct list *queue)
{
    struct list *link = queue->next;
    list_remove(link);
    http_connection_resume(CONTAINER_OF(link, struct http_connection, queue_link));
}

/* Each connection gets one turn, so a long pipeline takes its turns among everyone else's. */
static void run_ready(uv_idle_t *runner)
{
    struct http_shard *shard = runner->data;
    /* Stopping one pass late keeps the loop from sleeping before the handler's own check and
     * prepare callbacks have seen the requests of the last pass. */
    if (list_is_empty(&shard->ready) && list_is_empty(&shard->handshakes)) {
        uv_idle_stop(runner);
        return;
    }
    shard->may_shake_hands = !list_is_empty(&shard->handshakes);
    if (shard->may_shake_hands)
        resume_first(&shard->handshakes);
    shard->may_shake_hands = false;

    struct list end_of_pass;
    list_append(&shard->ready, &end_of_pass);
    while (shard->ready.next != &end_of_pass)
        resume_first(&shard->ready);
    list_remove(&end_of_pass);
}

void http_shard_make_ready(struct http_shard *shard, struct list *link)
{
    list_remove(link);
    list_append(&shard->ready, link);
    uv_idle_start(&shard->runner, run_ready);
}

void http_shard_queue_handshake(struct http_shard *shard, struct list *link)
{
    list_append(&shard->handshakes, link);
    uv_idle_start(&shard->runner, run_ready);
}

void http_shard_log_handshake(struct http_shard *shard, const char *peer, const char *cause)
{
    uint64_t now_ns = uv_hrtime();
    if (bucket_wait_ns(&shard->handshake_lines, now_ns, HANDSHAKE_LINE_NS,
                       HANDSHAKE_LINES_BURST * HANDSHAKE_LINE_NS))
        return;
    bucket_take(&shard->handshake_lines, now_ns, HANDSHAKE_LINE_NS);
    LOG(shard->logger, WARN, "tls handshake failed", LOG_TEXT("peer", peer),
        LOG_TEXT("error", cause));
}

static void wake_all(struct http_shard *shard, struct list *held)
{
    while (!list_is_empty(held))
        http_shard_make_ready(shard, held->next);
}

void http_shard_release(struct http_shard *shard, struct http_charge *charge)
{
    http_budget_release(&shard->budget, charge);
    if (http_budget_admits_requests(&shard->budget))
        wake_all(shard, &shard->held_for_answers);
    if (http_budget_is_relieved(&shard->budget))
        wake_all(shard, &shard->held_for_bodies);
    else if (!shard->budget.favoured && !list_is_empty(&shard->held_for_bodies))
        http_shard_make_ready(shard, shard->held_for_bodies.next);
}

static void on_handle_closed(uv_handle_t *handle)
{
    struct http_shard *shard = handle->data;
    if (--shard->closing_handles > 0)
        return;
    struct http_shard_owner owner = shard->owner;
    http_call_pool_free(&shard->calls);
    free(shard);
    owner.on_closed(owner.context);
}

static void finish_if_empty(struct http_shard *shard)
{
    if (!shard->is_closing || !list_is_empty(&shard->connections))
        return;
    shard->closing_handles = 2;
    uv_close((uv_handle_t *)&shard->runner, on_handle_closed);
    uv_close((uv_handle_t *)&shard->timeouts.timer, on_handle_closed);
}

void http_shard_forget(struct http_shard *shard, struct list *link)
{
    list_remove(link);
    finish_if_empty(shard);
}

static void on_grace_over(struct timeout *grace)
{
    struct http_shard *shard = CONTAINER_OF(grace, struct http_shard, grace);
    /* Told of one hang-up, the handler may answer and so free any connection that waited only for
     * that. So no link is held across the call. */
    struct list end;
    list_append(&shard->connections, &end);
    while (shard->connections.next != &end) {
        struct list *link = shard->connections.next;
        list_remove(link);
        list_append(&shard->connections, link);
        http_connection_abort(CONTAINER_OF(link, struct http_connection, shard_link));
    }
    http_shard_forget(shard, &end);
}

void http_shard_close(struct http_shard *shard, uint64_t grace_ms)
{
    shard->is_closing = true;
    timeouts_set_lane(&shard->timeouts, HTTP_LANE_GRACE, MAX(grace_ms, 1), on_grace_over);
    timeout_start(&shard->grace, &shard->timeouts, HTTP_LANE_GRACE);
    LIST_EACH (link, &shard->connections)
        http_connection_close_if_idle(CONTAINER_OF(link, struct http_connection, shard_link));
    finish_if_empty(shard);
}
