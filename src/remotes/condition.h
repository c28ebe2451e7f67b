/* condition.h: the state of a link to a remote, or why a check of its target failed. */
#ifndef LEAT_REMOTES_CONDITION_H
#define LEAT_REMOTES_CONDITION_H
#include "base/slice.h"
#include "net/https.h"

/* Worst first, up to CONDITION_RUNNING. Only a check has those after it. */
enum condition {
    CONDITION_REMOTE_MISSING,
    CONDITION_CREDENTIAL_UNREADABLE,
    CONDITION_NODE_INSECURE,
    CONDITION_DESTINATION_REFUSED,
    CONDITION_TARGET_HAS_REMOTE_CHILDREN,
    CONDITION_TARGET_REPLACED,
    CONDITION_AUTH_FAILED,
    CONDITION_FORBIDDEN,
    CONDITION_TARGET_MISSING,
    CONDITION_NO_BATCH_PRODUCE,
    CONDITION_REDIRECT_REFUSED,
    CONDITION_TLS_FAILED,
    CONDITION_REJECTED_RECORD,
    CONDITION_RECORD_TOO_LARGE,
    CONDITION_UNAVAILABLE,
    CONDITION_THROTTLED,
    CONDITION_UNKNOWN,
    CONDITION_PAUSED,
    CONDITION_RUNNING,
    CONDITION_UNREACHABLE,
    CONDITION_STALE,
    CONDITION_TARGET_DISAGREEMENT,
    CONDITION_EDGE,
    CONDITION_TARGET_SECURITY_OFF,
    CONDITION_ADMIN_CREDENTIAL,
    CONDITION_TARGET_IS_SOURCE,
    CONDITION_TARGET_IS_DELAY_CHILD,
    CONDITION_TARGET_IS_STUB,
    CONDITION_SCHEMA_MISMATCH,
    CONDITION_COUNT,
};

const char *condition_name(enum condition condition);
const char *condition_advice(enum condition condition);
/* CONDITION_UNKNOWN for any other word, and for NULL. */
enum condition condition_named(const char *name);
/* What an answer means whatever was asked; CONDITION_RUNNING if that depends on the request. */
enum condition condition_of(const struct https_call *call);
/* Whether the answer is a broker's own error, with these words in it. */
bool condition_has_error(const struct https_call *call, const char *part);

static inline bool condition_is_passing(enum condition condition)
{
    return condition == CONDITION_UNAVAILABLE || condition == CONDITION_THROTTLED;
}

static inline bool condition_is_about_record(enum condition condition)
{
    return condition == CONDITION_REJECTED_RECORD || condition == CONDITION_RECORD_TOO_LARGE;
}

#endif
