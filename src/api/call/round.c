#include "api/call/round.h"

#include "api/endpoints.h"
#include "api/guard/gate.h"
#include "base/memory.h"
#include "meta/members.h"

#define PATIENCE_MS 2000
#define CHECK_PATIENCE_MS 15000

struct round {
    struct call *call;
    json_t *answers;
    struct canvass canvass;
    unsigned open_count; /* This node's answer, and the canvass. */
    struct timer resume;
    size_t tally;
};

static void go_on(struct timer *timer)
{
    struct call *call = CONTAINER_OF(timer, struct round, resume)->call;
    if (gate_renew_or_refuse(call))
        endpoint_serve(call);
}

static void leave(struct round *round)
{
    if (--round->open_count == 0)
        timers_set(&round->call->api->timers, &round->resume, 0);
}

static void on_own(void *context, json_t *answer)
{
    struct round *round = context;
    json_object_set_new(round->answers, round->call->api->cluster->options.name, answer);
    leave(round);
}

static void on_answer(struct canvass *canvass, const struct peer *peer, struct slice text)
{
    json_t *answer = text.size ? json_loadb(text.data, text.size, 0, NULL) : NULL;
    if (answer)
        json_object_set_new(CONTAINER_OF(canvass, struct round, canvass)->answers, peer->name,
                            answer);
}

static void on_canvassed(struct canvass *canvass)
{
    leave(CONTAINER_OF(canvass, struct round, canvass));
}

static void ask_others(struct round *round, const json_t *question)
{
    struct api *api = round->call->api;
    char *text = json_dumps(question, JSON_COMPACT);
    MEMBERS_EACH (member, api->catalogue) {
        /* This node too, so that every node lists them in one order. */
        json_object_setn_new(round->answers, member->name.data, member->name.size, json_null());
        if (member->number == cluster_self(api->cluster))
            continue;
        canvass_ask(&round->canvass, cluster_peer(api->cluster, member->number), WIRE_REMOTES,
                    slice_of(text),
                    json_object_get(question, "check") ? CHECK_PATIENCE_MS : PATIENCE_MS);
    }
    round->open_count += round->canvass.open_count > 0;
    free(text);
}

const json_t *round_of(struct call *call, json_t *question, bool asks_all)
{
    const json_t *answers = call->round ? call->round->answers : NULL;
    if (!answers) {
        struct round *round = call->round = NEW(struct round);
        *round = (struct round){
            call, json_object(), {on_answer, on_canvassed, 0}, 1, .resume.fire = go_on};
        if (asks_all)
            ask_others(round, question);
        reports_ask(call->api->remotes, question, on_own, round);
    }
    json_decref(question);
    return answers;
}

size_t *round_tally(struct call *call)
{
    return &call->round->tally;
}

void round_drop(struct call *call)
{
    if (call->round)
        json_decref(call->round->answers);
    free(call->round);
    call->round = NULL;
}
