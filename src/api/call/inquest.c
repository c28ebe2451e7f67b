#include "api/call/inquest.h"

#include "api/endpoints.h"
#include "api/guard/gate.h"
#include "base/memory.h"

struct inquest {
    struct survey survey;
    struct call *call;
    void (*then)(struct call *call);
};

static void on_done(struct survey *survey)
{
    struct inquest *inquest = CONTAINER_OF(survey, struct inquest, survey);
    if (gate_renew_or_refuse(inquest->call))
        inquest->then(inquest->call);
}

void inquest_drop(struct call *call)
{
    if (call->inquest)
        survey_free(&call->inquest->survey);
    free(call->inquest);
    call->inquest = NULL;
}

const struct survey *inquest_of(struct call *call, struct survey *wanted,
                                void (*then)(struct call *call))
{
    if (call->inquest && survey_covers(&call->inquest->survey, wanted)) {
        survey_free(wanted);
        return &call->inquest->survey;
    }
    inquest_drop(call);
    wanted->done = on_done;
    call->inquest = NEW(struct inquest);
    *call->inquest = (struct inquest){*wanted, call, then};
    struct survey *survey = &call->inquest->survey;
    return survey_start(survey, call->api->gateway) ? survey : NULL;
}

const struct census *inquest_census(struct call *call, const struct topic *topic, bool with_ports)
{
    struct survey wanted = {.with_ports = with_ports};
    survey_add(&wanted, topic->id);
    const struct survey *survey = inquest_of(call, &wanted, endpoint_serve);
    return survey ? survey_census(survey, topic->id) : NULL;
}

bool inquest_require_all(struct call *call, const struct census *census, const struct topic *topic)
{
    ARRAY_EACH (partition, &census->partitions) {
        if (partition->doubts_end)
            return call_refuse(call, 503, "partition owner is down; retry later",
                               "a new leader in \"%s\" has yet to learn from the other copies "
                               "what is committed; nothing was changed",
                               topic->config->name);
    }
    return census_is_complete(census, topic) ||
           call_refuse(call, 503, "partition owner is down; retry later",
                       "a node with a partition of \"%s\" did not answer; nothing was changed",
                       topic->config->name);
}
