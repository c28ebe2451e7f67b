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
    bool is_change;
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
    call->audit->is_change = true;
}

/* False if there is no line to spare. Otherwise it gives the count of those left out before it. */
static bool take_line(struct audit_ration *ration, struct host *host, uint64_t *unlogged)
{
    uint64_t now_ns = host_steady_ns(host);
    ration->count++;
    if (bucket_wait_ns(&ration->lines, now_ns, LINE_NS, LINES_BURST * LINE_NS)) {
        ration->unlogged++;
        return false;
    }
    bucket_take(&ration->lines, now_ns, LINE_NS);
    *unlogged = ration->unlogged;
    ration->unlogged = 0;
    return true;
}

void audit_refusal(struct call *call, enum refusal_kind kind, struct slice target,
                   const char *reason)
{
    uint64_t unlogged;
    audit_drop(call);
    if (!take_line(&call->api->audit.refusals[kind], call->api->host, &unlogged))
        return;
    begin(call, refusal_kind_event(kind), target);
    audit_set_detail(call, slice_of(reason));
    call->audit->unlogged = unlogged;
}

static const char *outcome_of(const struct call *call, unsigned status)
{
    if (call->may_have_applied)
        return "unknown";
    if (status == 401 || status == 403)
        return "denied";
    return status >= 500 ? "failed" : status >= 400 ? "rejected" : "ok";
}

static void emit(const struct call *call, const struct audit_line *line, unsigned status)
{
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
}

void audit_write(struct call *call, unsigned status)
{
    struct audit_line *line = call->audit;
    if (!line)
        return;
    bool is_rationed = line->is_change && status >= 400 && status < 500;
    if (!is_rationed ||
        take_line(&call->api->audit.refused_changes, call->api->host, &line->unlogged))
        emit(call, line, status);
    audit_drop(call);
}
