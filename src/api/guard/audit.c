#include "api/guard/audit.h"

#include <stdio.h>

#include "api/endpoints.h"
#include "base/memory.h"

/* For each kind: 20 a second, after the first 1,000. */
#define LINE_NS ((uint64_t)NS_PER_S / 20)
#define LINES_BURST 1000

#define SET_TEXT(field, slice) (void)snprintf(field, sizeof(field), "%.*s", SLICE_PRINT(slice))

struct audit_line {
    const char *event;
    uint64_t unlogged;
    char actor[USER_NAME_MAX + 1];
    char target[TOPIC_NAME_MAX + 1];
    char detail[ERROR_TEXT_MAX];
};

const char *refusal_kind_event(enum refusal_kind kind)
{
    static const char *const events[] = {"auth.failed", "access.denied", "quota.exceeded"};
    return events[kind];
}

void audit_drop(struct call *call)
{
    free(call->audit);
    call->audit = NULL;
}

void audit_set_target(struct call *call, struct slice target)
{
    if (call->audit)
        SET_TEXT(call->audit->target, target);
}

void audit_set_detail(struct call *call, struct slice detail)
{
    if (call->audit)
        SET_TEXT(call->audit->detail, detail);
}

static void begin(struct call *call, const char *event, struct slice target)
{
    audit_drop(call);
    call->audit = NEW(struct audit_line);
    call->audit->event = event;
    if (call->caller.user)
        SET_TEXT(call->audit->actor, call->caller.user->config.name);
    audit_set_target(call, target);
}

void audit_change(struct call *call, struct slice target)
{
    begin(call, call->endpoint->event, target);
}

void audit_refusal(struct call *call, enum refusal_kind kind, struct slice target,
                   const char *reason)
{
    __auto_type refusals = &call->api->audit.refusals[kind];
    uint64_t now_ns = host_steady_ns(call->api->host);
    refusals->count++;
    if (bucket_wait_ns(&refusals->lines, now_ns, LINE_NS, LINES_BURST * LINE_NS)) {
        refusals->unlogged++;
        audit_drop(call);
        return;
    }
    bucket_take(&refusals->lines, now_ns, LINE_NS);
    begin(call, refusal_kind_event(kind), target);
    audit_set_detail(call, slice_of(reason));
    call->audit->unlogged = refusals->unlogged;
    refusals->unlogged = 0;
}

static const char *outcome_of(const struct call *call, unsigned status)
{
    if (call->may_have_applied)
        return "unknown";
    if (status == 401 || status == 403)
        return "denied";
    return status >= 500 ? "failed" : status >= 400 ? "rejected" : "ok";
}

void audit_write(struct call *call, unsigned status)
{
    const struct audit_line *line = call->audit;
    if (!line)
        return;
    struct log_field fields[] = {
        LOG_TEXT("component", "audit"),
        LOG_TEXT("event", line->event),
        LOG_TEXT("actor", line->actor),
        LOG_TEXT("target", line->target),
        LOG_NUMBER("status", status),
        LOG_TEXT("outcome", outcome_of(call, status)),
        LOG_TEXT("peer", call->exchange->peer),
        {0},
        {0},
        {0},
    };
    struct log_field *optional = fields + COUNT_OF(fields) - 3;
    if (*line->detail)
        *optional++ = LOG_TEXT("detail", line->detail);
    if (line->unlogged)
        *optional = LOG_NUMBER("unlogged", line->unlogged);
    struct logger *logger = call->api->host->logger;
    logger->emit(logger, status == 401 || status == 403 ? LOG_LEVEL_WARN : LOG_LEVEL_INFO, "audit",
                 fields);
    audit_drop(call);
}
