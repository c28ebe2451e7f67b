/* caller.h: whoever made a request, and what they may do at this moment. */
#ifndef LEAT_AUTH_CALLER_H
#define LEAT_AUTH_CALLER_H
#include "meta/users.h"

/* Valid until the catalogue's next command. A zeroed one may do nothing. */
struct caller {
    bool is_unchecked; /* Security is off: there is no user, and every check passes. */
    const struct user *user;
    const struct token_config *limit; /* The token that narrows the user's rights, or NULL. */
};

bool caller_is_admin(const struct caller *caller);
bool caller_is_root(const struct caller *caller);
bool caller_owns(const struct caller *caller, const struct topic_config *topic);
/* `topic` is NULL if there is none of that name. */
struct rights caller_rights(const struct caller *caller, struct slice name,
                            const struct topic_config *topic);
bool caller_reaches_namespace(const struct caller *caller, struct slice name);

static inline bool caller_may(const struct caller *caller, enum action action,
                              const struct topic_config *topic)
{
    return caller_rights(caller, slice_of(topic->name), topic).allowed & ACTION_BIT(action);
}
#endif
