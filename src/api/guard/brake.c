#include "api/guard/brake.h"

/* The node's refusals leave a millisecond apart, after the first 200. */
#define REFUSAL_NS ((uint64_t)NS_PER_MS)
#define REFUSALS_BURST 200
#define HOLD_NS_MAX ((uint64_t)NS_PER_S)

static void let_go(struct timer *timer)
{
    struct call *call = CONTAINER_OF(timer, struct call, held.timer);
    http_respond(call->exchange, call->held.status, call->held.content_type);
}

bool brake_holds(struct call *call, unsigned status, const char *content_type)
{
    if (status != 401 && status != 403 && status != 429)
        return false;
    struct api *api = call->api;
    uint64_t now_ns = host_steady_ns(api->host);
    uint64_t wait_ns = bucket_wait_ns(&api->brake, now_ns, REFUSAL_NS, REFUSALS_BURST * REFUSAL_NS);
    if (wait_ns < HOLD_NS_MAX)
        bucket_take(&api->brake, now_ns, REFUSAL_NS);
    if (wait_ns == 0 || api->phase == API_STOPPING)
        return false;
    call->on_hangup = NULL; /* Its handler is done, and what that kept is overwritten here. */
    call->held.timer = (struct timer){.fire = let_go};
    call->held.status = status;
    call->held.content_type = content_type;
    timers_set(&api->timers, &call->held.timer, (now_ns + wait_ns) / NS_PER_MS + 1);
    return true;
}
