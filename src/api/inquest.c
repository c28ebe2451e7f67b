#include "api/inquest.h"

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

static bool covers(const struct survey *survey, const uint64_t *topic_ids, size_t count)
{
    while (count && survey_census(survey, topic_ids[count - 1]))
        count--;
    return count == 0;
}

const struct survey *inquest_of(struct call *call, const uint64_t *topic_ids, size_t count,
                                bool with_ports, void (*then)(struct call *call))
{
    if (call->inquest && call->inquest->survey.with_ports >= with_ports &&
        covers(&call->inquest->survey, topic_ids, count))
        return &call->inquest->survey;
    inquest_drop(call);
    struct inquest *inquest = call->inquest = NEW(struct inquest);
    *inquest = (struct inquest){{with_ports, .done = on_done}, call, then};
    for (size_t i = 0; i < count; i++)
        survey_add(&inquest->survey, topic_ids[i]);
    return survey_start(&inquest->survey, call->api->gateway) ? &inquest->survey : NULL;
}

const struct census *inquest_census(struct call *call, const struct topic *topic, bool with_ports)
{
    const struct survey *survey = inquest_of(call, &topic->id, 1, with_ports, endpoint_serve);
    return survey ? survey_census(survey, topic->id) : NULL;
}

bool inquest_require_all(struct call *call, const struct census *census, const struct topic *topic)
{
    return census_is_complete(census, topic) ||
           call_refuse(call, 503, "partition owner is down; retry later",
                       "a node with a partition of \"%s\" did not answer; nothing was changed",
                       topic->config->name);
}
