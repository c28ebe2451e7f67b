#include "api/guard/access.h"

#include "api/endpoints.h"
#include "api/guard/audit.h"

#define NOT_AN_ADMIN "admin privileges required"
#define NOT_AN_OWNER "only the topic owner or an admin may modify this topic"

const char *access_name(enum access access)
{
    static const char *const names[] = {
        [ACCESS_ANYONE] = "anyone",
        [ACCESS_METRICS] = "metrics",
        [ACCESS_USER] = "user",
        [ACCESS_ADMIN] = "admin",
        [ACCESS_SELF] = "self",
        [ACCESS_PASSWORD] = "self",
        [ACCESS_NAMESPACE] = "namespace",
        [ACCESS_PRODUCE] = "produce",
        [ACCESS_CONSUME] = "consume",
        [ACCESS_DESCRIBE] = "describe",
        [ACCESS_ALTER] = "alter",
        [ACCESS_DELETE] = "delete",
        [ACCESS_SEEK] = "seek-or-alter",
        [ACCESS_DETACH] = "alter-either",
        [ACCESS_READ_ROUTE] = "describe-source",
        [ACCESS_CHANGE_ROUTE] = "consume-and-produce",
        [ACCESS_CREATE] = "create",
        [ACCESS_PUBLISH] = "produce",
    };
    return names[access];
}

/* Which of the two lacks the right: the user, or only the token. */
static void explain(const struct caller *caller, bool user_has_it, bool is_denied,
                    const char *right, struct slice object, struct refusal *refusal)
{
    error_set(&refusal->words, "%s \"%.*s\" %s \"%s\"%s%.*s%s",
              user_has_it ? "this token of" : "the user",
              SLICE_PRINT(caller->user ? caller->user->config.name : SLICE("")),
              is_denied ? "has a grant that denies" : "lacks the right", right,
              object.size ? " on \"" : "", SLICE_PRINT(slice_prefix(object, TOPIC_NAME_MAX)),
              object.size ? "\"" : "");
    refusal->detail = refusal->words.text;
}

bool access_judge(struct call *call, enum action action, struct slice name,
                  const struct topic_config *topic, struct refusal *refusal)
{
    const struct caller *caller = &call->caller;
    if (caller->is_unchecked)
        return true;
    struct rights rights = caller_rights(caller, name, topic);
    if (rights.allowed & ACTION_BIT(action))
        return true;

    if (action == ACTION_DESCRIBE)
        refusal_set(refusal, 403, NULL, "no grant on this topic");
    else if (action == ACTION_ALTER || action == ACTION_DELETE)
        refusal_set(refusal, 403, NULL, NOT_AN_OWNER);
    else
        refusal_set(refusal, 403, NULL, "%s not allowed on this topic", action_name(action));
    struct rights own = caller_rights(&(struct caller){.user = caller->user}, name, topic);
    bool user_has_it = own.allowed & ACTION_BIT(action);
    explain(caller, user_has_it, (user_has_it ? rights : own).denied & ACTION_BIT(action),
            action_name(action), name, refusal);
    audit_refusal(call, REFUSED_ACCESS, name, refusal->detail);
    return false;
}

static bool check(struct call *call, enum action action, struct slice name,
                  const struct topic_config *topic)
{
    struct refusal refusal;
    return access_judge(call, action, name, topic, &refusal) || call_refuse_as(call, &refusal);
}

bool access_check(struct call *call, enum action action, struct slice name)
{
    return check(call, action, name, catalogue_find(call->api->catalogue, name));
}

bool access_check_flow(struct call *call, enum action flow, const struct topic_config *topic)
{
    const struct caller *caller = &call->caller;
    struct slice name = slice_of(topic->name);
    bool is_implied = !caller->limit && caller_owns(caller, topic) &&
                      !(caller_rights(caller, name, topic).denied & ACTION_BIT(flow));
    return is_implied || check(call, flow, name, topic);
}

static bool check_link_end(struct call *call, enum action flow, const struct topic_config *topic)
{
    return check(call, ACTION_ALTER, slice_of(topic->name), topic) &&
           access_check_flow(call, flow, topic);
}

bool access_check_attach(struct call *call, const struct topic_config *parent,
                         const struct topic_config *child)
{
    return check_link_end(call, ACTION_CONSUME, parent) &&
           check_link_end(call, ACTION_PRODUCE, child);
}

bool access_check_route(struct call *call, const struct route *route)
{
    bool ok = access_check(call, ACTION_CONSUME, slice_of(route->from));
    for (size_t i = 0; ok && i < route->port_count; i++)
        ok = access_check(call, ACTION_PRODUCE, slice_of(route->ports[i].to));
    return ok;
}

static bool refuse(struct call *call, struct slice target, const struct refusal *refusal)
{
    audit_refusal(call, REFUSED_ACCESS, target, refusal->detail);
    return call_refuse_as(call, refusal);
}

static bool check_admin(struct call *call, const char *error, struct slice target)
{
    if (caller_is_admin(&call->caller))
        return true;
    struct refusal refusal;
    refusal_set(&refusal, 403, NULL, "%s", error);
    explain(&call->caller, caller_is_admin(&(struct caller){.user = call->caller.user}), false,
            action_name(ACTION_ADMIN), SLICE(""), &refusal);
    return refuse(call, target, &refusal);
}

bool access_check_admin(struct call *call)
{
    return check_admin(call, NOT_AN_ADMIN, endpoint_resource(call));
}

/* A token that is limited to some topics is no key to its user's account. */
static bool check_account(struct call *call, const char *error, struct slice name)
{
    const struct caller *caller = &call->caller;
    if (caller_is_admin(caller) || !slice_equal(caller->user->config.name, name))
        return check_admin(call, error, name);
    if (!caller->limit)
        return true;
    struct refusal refusal;
    refusal_set(&refusal, 403, "a token with grants of its own does not reach its user's account",
                "%s", error);
    return refuse(call, name, &refusal);
}

static bool check_namespace(struct call *call, struct slice name)
{
    if (caller_reaches_namespace(&call->caller, name))
        return true;
    audit_refusal(call, REFUSED_ACCESS, name, "no grant reaches into the namespace");
    return call_refuse(call, 403, "no grant in this namespace",
                       "it takes a grant that matches a name in \"%.*s\"", EXCERPT(name));
}

static bool check_seek(struct call *call, const struct topic_config *topic)
{
    struct slice name = slice_of(topic->name);
    struct rights rights = caller_rights(&call->caller, name, topic);
    return (rights.allowed & ACTION_BIT(ACTION_ALTER) &&
            !(rights.denied & ACTION_BIT(ACTION_SEEK))) ||
           check(call, ACTION_SEEK, name, topic);
}

static bool check_detach(struct call *call, const struct topic_config *parent)
{
    struct slice name;
    if (!endpoint_operand(call, &name))
        return false;
    const struct topic_config *child = catalogue_find(call->api->catalogue, name);
    return (child && caller_may(&call->caller, ACTION_ALTER, child)) ||
           check(call, ACTION_ALTER, slice_of(parent->name), parent);
}

static bool check_known_route(struct call *call, enum access access, struct slice name)
{
    const struct link *link = catalogue_route(call->api->catalogue, name);
    const struct route *route = link ? link_current(link)->route : NULL;
    return !route ||
           (access == ACCESS_READ_ROUTE ? access_check(call, ACTION_DESCRIBE, slice_of(route->from))
                                        : access_check_route(call, route));
}

bool access_check_endpoint(struct call *call, const struct topic_config *topic)
{
    const struct caller *caller = &call->caller;
    if (caller->is_unchecked)
        return true;
    enum access access = call->endpoint->access;
    struct slice name = topic ? slice_of(topic->name) : endpoint_resource(call);
    switch (access) {
    case ACCESS_ANYONE:
    case ACCESS_METRICS:
    case ACCESS_USER:
    case ACCESS_CREATE:
    case ACCESS_PUBLISH:
        return true;
    case ACCESS_PRODUCE:
        return check(call, ACTION_PRODUCE, name, topic);
    case ACCESS_CONSUME:
        return check(call, ACTION_CONSUME, name, topic);
    /* Who owns a missing topic cannot be told, so these leave it to the 404. */
    case ACCESS_DESCRIBE:
        return !topic || check(call, ACTION_DESCRIBE, name, topic);
    case ACCESS_ALTER:
        return !topic || check(call, ACTION_ALTER, name, topic);
    case ACCESS_DELETE:
        return !topic || check(call, ACTION_DELETE, name, topic);
    case ACCESS_SEEK:
        return !topic || check_seek(call, topic);
    case ACCESS_DETACH:
        return !topic || check_detach(call, topic);
    case ACCESS_READ_ROUTE:
    case ACCESS_CHANGE_ROUTE:
        return check_known_route(call, access, name);
    case ACCESS_NAMESPACE:
        return check_namespace(call, name);
    case ACCESS_SELF:
        return check_account(call, NOT_AN_ADMIN, name);
    case ACCESS_PASSWORD:
        return check_account(call, "admin required", name);
    case ACCESS_ADMIN:
        break;
    }
    return check_admin(call, NOT_AN_ADMIN, name);
}
