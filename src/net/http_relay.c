#include "net/http_relay.h"

#include <pthread.h>
#include <signal.h>

#include "base/invariant.h"
#include "base/memory.h"
#include "net/http_connection.h"
#include "net/mailbox.h"

/* Functions named home_* run on the home loop, and away_* on the relay's thread. */
struct http_relay {
    struct http_shard_owner owner;
    struct http_shard_options options;
    struct mailbox to_home;
    struct mailbox to_away;
    unsigned closing_handles;
    pthread_t thread;
    uv_loop_t loop;
    struct http_shard *shard;
};

/* A hang-up can cross its call's answer on the way. So the request and every hang-up lend the
 * call to the home loop, and it moves on only when all have come back. */
static void away_lend(struct http_relay *relay, struct http_call *call,
                      void (*deliver)(void *context, const struct mail *mail))
{
    call->loans++;
    mailbox_post(&relay->to_home, (struct mail){deliver, .pointer = call});
}

static void away_take_back(UNUSED void *context, const struct mail *mail)
{
    struct http_call *call = mail->pointer;
    if (--call->loans == 0)
        http_connection_answer(call);
}

static void home_give_back(void *context, struct http_call *call)
{
    struct http_relay *relay = context;
    mailbox_post(&relay->to_away, (struct mail){away_take_back, .pointer = call});
}

static void home_request(void *context, const struct mail *mail)
{
    struct http_relay *relay = context;
    relay->owner.on_request(relay->owner.context, mail->pointer);
}

static void away_request(void *context, struct http_call *call)
{
    struct http_relay *relay = context;
    call->return_path = (struct http_return_path){relay, home_give_back};
    away_lend(relay, call, home_request);
}

static void home_half_close(void *context, const struct mail *mail)
{
    struct http_relay *relay = context;
    struct http_call *call = mail->pointer;
    if (call->is_open)
        relay->owner.on_half_close(relay->owner.context, call);
    home_give_back(relay, call);
}

static void home_gone(void *context, const struct mail *mail)
{
    struct http_relay *relay = context;
    struct http_call *call = mail->pointer;
    if (call->is_open)
        relay->owner.on_gone(relay->owner.context, call);
    home_give_back(relay, call);
}

static void away_half_close(void *context, struct http_call *call)
{
    away_lend(context, call, home_half_close);
}

static void away_gone(void *context, struct http_call *call)
{
    away_lend(context, call, home_gone);
}

static void away_adopt(void *context, const struct mail *mail)
{
    struct http_relay *relay = context;
    http_connection_open(relay->shard, (int)mail->number);
}

void http_relay_adopt(struct http_relay *relay, int fd)
{
    mailbox_post(&relay->to_away, (struct mail){away_adopt, .number = (uint64_t)fd});
}

static void home_socket_closed(void *context, UNUSED const struct mail *mail)
{
    struct http_relay *relay = context;
    relay->owner.on_socket_closed(relay->owner.context);
}

static void away_socket_closed(void *context)
{
    struct http_relay *relay = context;
    mailbox_post(&relay->to_home, (struct mail){.deliver = home_socket_closed});
}

static void home_session_end(void *context, const struct mail *mail)
{
    struct http_relay *relay = context;
    relay->owner.on_session_end(relay->owner.context, mail->pointer);
}

static void away_session_end(void *context, void *session)
{
    struct http_relay *relay = context;
    mailbox_post(&relay->to_home, (struct mail){home_session_end, .pointer = session});
}

static void home_handle_closed(uv_handle_t *handle)
{
    struct http_relay *relay = handle->data;
    if (--relay->closing_handles > 0)
        return;
    struct http_shard_owner owner = relay->owner;
    mailbox_free(&relay->to_home);
    mailbox_free(&relay->to_away);
    free(relay);
    if (owner.on_closed)
        owner.on_closed(owner.context);
}

/* Only while the thread is not running: until then, either side may still ring the other. */
static void dismantle(struct http_relay *relay)
{
    uv_close((uv_handle_t *)&relay->to_home.flusher, NULL);
    uv_close((uv_handle_t *)&relay->to_away.bell, NULL);
    uv_run(&relay->loop, UV_RUN_DEFAULT);
    INVARIANT(uv_loop_close(&relay->loop) == 0);

    relay->closing_handles = 2;
    relay->to_home.bell.data = relay->to_away.flusher.data = relay;
    uv_close((uv_handle_t *)&relay->to_home.bell, home_handle_closed);
    uv_close((uv_handle_t *)&relay->to_away.flusher, home_handle_closed);
}

static void home_closed(void *context, UNUSED const struct mail *mail)
{
    struct http_relay *relay = context;
    pthread_join(relay->thread, NULL);
    dismantle(relay);
}

static void away_closed(void *context)
{
    struct http_relay *relay = context;
    mailbox_post(&relay->to_home, (struct mail){.deliver = home_closed});
    mailbox_flush(&relay->to_home);
    uv_stop(&relay->loop);
}

static void away_close(void *context, const struct mail *mail)
{
    struct http_relay *relay = context;
    http_shard_close(relay->shard, mail->number);
}

void http_relay_close(struct http_relay *relay, uint64_t grace_ms)
{
    mailbox_post(&relay->to_away, (struct mail){away_close, .number = grace_ms});
}

static void *away_run(void *context)
{
    struct http_relay *relay = context;
    pthread_setname_np(pthread_self(), "leat-socket");
    struct http_shard_owner owner = {relay,      away_request,       away_half_close,
                                     away_gone,  away_socket_closed, away_session_end,
                                     away_closed};
    relay->shard = http_shard_open(&relay->loop, &relay->options, &owner);
    uv_run(&relay->loop, UV_RUN_DEFAULT);
    return NULL;
}

/* The thread starts with every signal blocked, so that they all go to the program's own. */
static int start_thread(struct http_relay *relay)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int code = pthread_create(&relay->thread, NULL, away_run, relay);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code;
}

struct http_relay *http_relay_open(uv_loop_t *home, const struct http_shard_options *options,
                                   const struct http_shard_owner *owner, struct error *error)
{
    struct http_relay *relay = NEW(struct http_relay);
    int code = -uv_loop_init(&relay->loop);
    if (code) {
        free(relay);
    } else {
        relay->owner = *owner;
        relay->options = *options;
        mailbox_init(&relay->to_home, &relay->loop, home, relay);
        mailbox_init(&relay->to_away, home, &relay->loop, relay);
        code = start_thread(relay);
        if (!code)
            return relay;
        relay->owner.on_closed = NULL;
        dismantle(relay);
    }
    error_set_system(error, code, "cannot start a socket thread");
    return NULL;
}
