#include "auth/caller.h"

/* Root has no grants of its own to show, and this in their place. */
static const char all_rights[] = {'a' + ACTION_ADMIN};

static struct slice grants_of(const struct caller *caller)
{
    if (caller->is_unchecked || (caller->user && caller->user->config.is_root))
        return (struct slice){all_rights, sizeof all_rights};
    return caller->user ? caller->user->config.grants : SLICE("");
}

bool caller_is_admin(const struct caller *caller)
{
    return grants_have_admin(grants_of(caller)) &&
           (!caller->limit || grants_have_admin(caller->limit->grants));
}

bool caller_is_root(const struct caller *caller)
{
    return caller_is_admin(caller) && (caller->is_unchecked || caller->user->config.is_root);
}

bool caller_owns(const struct caller *caller, const struct topic_config *topic)
{
    return caller->user && topic->owner_id == caller->user->config.id;
}

struct rights caller_rights(const struct caller *caller, struct slice name,
                            const struct topic_config *topic)
{
    struct rights rights = grants_on(grants_of(caller), name, topic && caller_owns(caller, topic));
    if (caller->limit) {
        struct rights limit = grants_on(caller->limit->grants, name, false);
        rights.allowed &= limit.allowed;
        rights.denied |= limit.denied;
    }
    return rights;
}

bool caller_reaches_namespace(const struct caller *caller, struct slice name)
{
    return grants_reach_namespace(grants_of(caller), name) &&
           (!caller->limit || grants_reach_namespace(caller->limit->grants, name));
}
