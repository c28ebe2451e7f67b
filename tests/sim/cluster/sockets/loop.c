#include "sim/cluster/sockets/loop.h"

#include "base/memory.h"
#include "sim/cluster/sockets/stand_in.h"
#include "sim/cluster/sockets/tcp.h"
#include "sim/seeds.h"

STAND_IN_FOR(uv_now);
STAND_IN_FOR(uv_poll_init_socket);
STAND_IN_FOR(uv_poll_start);
STAND_IN_FOR(uv_poll_stop);
STAND_IN_FOR(uv_idle_init);
STAND_IN_FOR(uv_idle_start);
STAND_IN_FOR(uv_idle_stop);
STAND_IN_FOR(uv_timer_init);
STAND_IN_FOR(uv_timer_start);
STAND_IN_FOR(uv_is_active);
STAND_IN_FOR(uv_close);

/* In the order of a pass. */
enum duty { DUTY_NONE, DUTY_IDLE, DUTY_POLL, DUTY_TIMER, DUTY_CLOSE };

struct loop_handle {
    uv_handle_t *uv;
    enum duty duty;
    int fd;
    int events;
    uint64_t due_ms;
    union {
        uv_idle_cb on_idle;
        uv_poll_cb on_event;
        uv_timer_cb on_time;
        uv_close_cb on_closed;
    };
};

static struct loop_handle *own(const void *uv)
{
    return ((const uv_handle_t *)uv)->u.reserved[0];
}

static int add(uv_loop_t *uv_loop, void *uv, int fd)
{
    struct loop *loop = CONTAINER_OF(uv_loop, struct loop, uv);
    struct loop_handle *handle = *ARRAY_PUSH(&loop->handles) = NEW(struct loop_handle);
    *handle = (struct loop_handle){uv, .fd = fd};
    handle->uv->loop = uv_loop;
    handle->uv->u.reserved[0] = handle;
    return 0;
}

static int set_duty(void *uv, enum duty duty)
{
    EXPECT(own(uv)->duty != DUTY_CLOSE, "a handle is used after its close");
    own(uv)->duty = duty;
    return 0;
}

uint64_t sim_uv_now(const uv_loop_t *loop)
{
    return machine_now_ms(CONTAINER_OF(loop, struct loop, uv)->machine);
}

int sim_uv_poll_init_socket(uv_loop_t *loop, uv_poll_t *poll, int fd)
{
    return add(loop, poll, fd);
}

int sim_uv_poll_start(uv_poll_t *poll, int events, uv_poll_cb on_event)
{
    own(poll)->events = events;
    own(poll)->on_event = on_event;
    return set_duty(poll, events ? DUTY_POLL : DUTY_NONE);
}

int sim_uv_poll_stop(uv_poll_t *poll)
{
    return set_duty(poll, DUTY_NONE);
}

int sim_uv_idle_init(uv_loop_t *loop, uv_idle_t *idle)
{
    return add(loop, idle, -1);
}

int sim_uv_idle_start(uv_idle_t *idle, uv_idle_cb on_idle)
{
    own(idle)->on_idle = on_idle;
    return set_duty(idle, DUTY_IDLE);
}

int sim_uv_idle_stop(uv_idle_t *idle)
{
    return set_duty(idle, DUTY_NONE);
}

int sim_uv_timer_init(uv_loop_t *loop, uv_timer_t *timer)
{
    return add(loop, timer, -1);
}

int sim_uv_timer_start(uv_timer_t *timer, uv_timer_cb on_time, uint64_t ms, UNUSED uint64_t repeat)
{
    own(timer)->due_ms = sim_uv_now(timer->loop) + ms;
    own(timer)->on_time = on_time;
    return set_duty(timer, DUTY_TIMER);
}

int sim_uv_is_active(const uv_handle_t *uv)
{
    return own(uv)->duty != DUTY_NONE && own(uv)->duty != DUTY_CLOSE;
}

void sim_uv_close(uv_handle_t *uv, uv_close_cb on_closed)
{
    own(uv)->on_closed = on_closed;
    set_duty(uv, DUTY_CLOSE);
}

static uint64_t due_ms(const struct loop_handle *handle)
{
    if (handle->duty == DUTY_POLL)
        return tcp_events(handle->fd) & handle->events ? 0 : NEVER;
    if (handle->duty == DUTY_TIMER)
        return handle->due_ms;
    return handle->duty == DUTY_NONE ? NEVER : 0;
}

uint64_t loop_due_ms(const struct loop *loop)
{
    uint64_t ms = NEVER;
    ARRAY_EACH (handle, &loop->handles)
        ms = MIN(ms, due_ms(*handle));
    return ms;
}

static void run(struct loop_handle *handle)
{
    int events = handle->duty == DUTY_POLL ? tcp_events(handle->fd) : 0;
    if (handle->duty == DUTY_IDLE) {
        handle->on_idle((uv_idle_t *)handle->uv);
    } else if (handle->duty == DUTY_TIMER) {
        handle->duty = DUTY_NONE;
        handle->on_time((uv_timer_t *)handle->uv);
    } else if (events < 0) {
        handle->duty = DUTY_NONE;
        handle->on_event((uv_poll_t *)handle->uv, UV_EBADF, 0);
    } else {
        handle->on_event((uv_poll_t *)handle->uv, 0, events & handle->events);
    }
}

static void finish_closing(struct loop *loop)
{
    for (size_t i = 0; i < loop->handles.count;) {
        struct loop_handle *handle = loop->handles.items[i];
        if (handle->duty != DUTY_CLOSE) {
            i++;
            continue;
        }
        ARRAY_REMOVE(&loop->handles, i, 1);
        handle->on_closed(handle->uv);
        free(handle);
    }
}

bool loop_run(struct loop *loop)
{
    uint64_t now_ms = machine_now_ms(loop->machine);
    if (loop_due_ms(loop) > now_ms)
        return false;
    for (enum duty duty = DUTY_IDLE; duty < DUTY_CLOSE; duty++) {
        for (size_t i = 0; i < loop->handles.count; i++) {
            struct loop_handle *handle = loop->handles.items[i];
            if (handle->duty == duty && due_ms(handle) <= now_ms)
                run(handle);
        }
    }
    finish_closing(loop);
    return true;
}

void loop_free(struct loop *loop)
{
    ARRAY_FREE(&loop->handles);
}
