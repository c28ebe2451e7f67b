#include "api/topics/purge.h"

#include <stdio.h>

#include "api/call/render.h"
#include "base/bytes.h"
#include "base/memory.h"
#include "meta/members.h"

#define PATIENCE_MS 5000
/* A node that hangs must leave time to ask the others again. */
#define ROUND_MS 1000
#define ASK_EVERY_MS 10

struct purge_wait {
    struct call *call;
    struct timer timer;
    struct canvass canvass;
    uint64_t applied; /* The metadata that has the erase. */
    uint64_t until_ms;
    uint64_t erased;
    struct buffer confirmed; /* Members' names, each between two slashes. */
};

static bool has_confirmed(const struct purge_wait *wait, const struct member *member)
{
    const struct call *call = wait->call;
    const struct buffer *names = &wait->confirmed;
    char word[MEMBER_NAME_MAX + 3];
    if (member->number == cluster_self(call->api->cluster))
        return consensus_has_purged(call->api->consensus);
    (void)snprintf(word, sizeof word, "/%.*s/", SLICE_PRINT(member->name));
    return names->size && memmem(names->data, names->size, word, strlen(word));
}

static void reply(struct purge_wait *wait)
{
    struct call *call = wait->call;
    struct buffer *out = &call->exchange->answer;
    const char *separator = "";
    render_number(out, "{\"erased\":", wait->erased);
    buffer_put_text(out, ",\"pending\":[");
    MEMBERS_EACH (member, call->api->catalogue) {
        if (has_confirmed(wait, member))
            continue;
        buffer_printf(out, "%s\"%.*s\"", separator, SLICE_PRINT(member->name));
        separator = ",";
    }
    buffer_put_text(out, "]}");
    buffer_free(&wait->confirmed);
    free(wait);
    call_reply_json(call, 200);
}

static void on_answer(struct canvass *canvass, const struct peer *peer, struct slice answer)
{
    struct purge_wait *wait = CONTAINER_OF(canvass, struct purge_wait, canvass);
    uint64_t purged;
    if (take_varint(&answer, &purged) && purged >= wait->applied)
        buffer_printf(&wait->confirmed, "/%s/", peer->name);
}

static void ask_later(struct canvass *canvass)
{
    struct purge_wait *wait = CONTAINER_OF(canvass, struct purge_wait, canvass);
    struct api *api = wait->call->api;
    timers_set(&api->timers, &wait->timer, host_steady_ms(api->host) + ASK_EVERY_MS);
}

static void ask(struct timer *timer)
{
    struct purge_wait *wait = CONTAINER_OF(timer, struct purge_wait, timer);
    struct call *call = wait->call;
    struct cluster *cluster = call->api->cluster;
    uint64_t now_ms = host_steady_ms(call->api->host);
    MEMBERS_EACH (member, call->api->catalogue) {
        if (now_ms < wait->until_ms && !has_confirmed(wait, member))
            canvass_ask(&wait->canvass, cluster_peer(cluster, member->number), WIRE_SYNC, SLICE(""),
                        MIN(wait->until_ms - now_ms, ROUND_MS));
    }
    if (wait->canvass.open_count)
        return;
    if (now_ms < wait->until_ms && !consensus_has_purged(call->api->consensus))
        ask_later(&wait->canvass);
    else
        reply(wait);
}

void purge_await(struct call *call)
{
    struct api *api = call->api;
    call->has_changed = false;
    struct purge_wait *wait = NEW(struct purge_wait);
    *wait = (struct purge_wait){call,
                                {.fire = ask},
                                {on_answer, ask_later, 0},
                                *consensus_applied(api->consensus),
                                host_steady_ms(api->host) + PATIENCE_MS,
                                .erased = api->catalogue->keyring.last_erased};
    timers_set(&api->timers, &wait->timer, 0);
}
