/* probes.c: GET /healthz and GET /readyz. */
#include "api/handlers.h"

static void reply_word(struct call *call, unsigned status, const char *field, const char *words)
{
    buffer_printf(&call->exchange->answer, "{\"%s\":\"%s\"}", field, words);
    call_reply_json(call, status);
}

void handle_health(struct call *call, UNUSED const struct request *request)
{
    if (call->api->phase == API_STOPPING)
        reply_word(call, 503, "status", "shutting down");
    else
        reply_word(call, 200, "status", "ok");
}

void handle_readiness(struct call *call, UNUSED const struct request *request)
{
    struct api *api = call->api;
    if (api->phase != API_SERVING)
        reply_word(call, 503, "error", api->phase == API_STARTING ? "starting" : "shutting down");
    else if (!consensus_status(api->consensus).caught_up)
        reply_word(call, 503, "error", "no leader");
    else
        reply_word(call, 200, "status", "ready");
}
