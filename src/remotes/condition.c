#include "remotes/condition.h"

#include <jansson.h>

static const struct {
    const char *name;
    const char *advice;
} words[CONDITION_COUNT] = {
    [CONDITION_REMOTE_MISSING] = {"remote_missing", "the remote was deleted"},
    [CONDITION_CREDENTIAL_UNREADABLE] = {"credential_unreadable",
                                         "set its password again, or start the nodes with the old "
                                         "secret in LEAT_CLUSTER_SECRET_PREVIOUS"},
    [CONDITION_NODE_INSECURE] =
        {"node_insecure", "every node needs security on, without legacy cluster authentication"},
    [CONDITION_DESTINATION_REFUSED] =
        {"destination_refused",
         "see remotes.allowed_ports, remotes.allowed_hosts and remotes.allow_addresses"},
    [CONDITION_TARGET_HAS_REMOTE_CHILDREN] =
        {"target_has_remote_children",
         "a chain or a loop needs a Leat target, and the right replicate there"},
    [CONDITION_TARGET_REPLACED] = {"target_replaced",
                                   "the target was deleted and made again; resume with "
                                   "accept_target to go on with the new one"},
    [CONDITION_AUTH_FAILED] = {"auth_failed", "the target refuses the username or the password"},
    [CONDITION_FORBIDDEN] =
        {"forbidden",
         "the user needs the right produce on the target, and replicate if that is read-only"},
    [CONDITION_TARGET_MISSING] = {"target_missing", "create the topic on the target first"},
    [CONDITION_NO_BATCH_PRODUCE] = {"no_batch_produce", "the target has no route for batches"},
    [CONDITION_REDIRECT_REFUSED] = {"redirect_refused",
                                    "give the URL that the target redirects to"},
    [CONDITION_TLS_FAILED] =
        {"tls_failed",
         "the target's certificate must name its host, and be signed by ca_pem or a system root"},
    [CONDITION_REJECTED_RECORD] = {"rejected_record", ""},
    [CONDITION_RECORD_TOO_LARGE] = {"record_too_large", ""},
    [CONDITION_UNAVAILABLE] = {"unavailable",
                               "the target did not answer, or answered with a fault of its own"},
    [CONDITION_THROTTLED] = {"throttled", "the target asks for a pause"},
    [CONDITION_UNKNOWN] = {"unknown", ""},
    [CONDITION_PAUSED] = {"paused", ""},
    [CONDITION_RUNNING] = {"running", ""},
    [CONDITION_UNREACHABLE] = {"unreachable", "every member must answer"},
    [CONDITION_STALE] = {"stale", "a member has not heard of the remote's last change; try again"},
    [CONDITION_TARGET_DISAGREEMENT] = {"target_disagreement",
                                       "the members reach different topics under that URL"},
    [CONDITION_EDGE] = {"edge", "something other than a broker answered; check the URL"},
    [CONDITION_TARGET_SECURITY_OFF] = {"target_security_off", "the target lets anyone in"},
    [CONDITION_ADMIN_CREDENTIAL] = {"admin_credential",
                                    "give the remote a user that may only produce to the target"},
    [CONDITION_TARGET_IS_SOURCE] = {"target_is_source", "that is the parent itself"},
    [CONDITION_TARGET_IS_DELAY_CHILD] = {"target_is_delay_child",
                                         "a delay child takes only its parent's messages"},
    [CONDITION_TARGET_IS_STUB] = {"target_is_stub", "the target is a remote child itself"},
    [CONDITION_SCHEMA_MISMATCH] = {"schema_mismatch",
                                   "the parent and the target have different schemas"},
};

const char *condition_name(enum condition condition)
{
    return words[condition].name;
}

const char *condition_advice(enum condition condition)
{
    return words[condition].advice;
}

enum condition condition_named(const char *name)
{
    for (enum condition condition = 0; name && condition < CONDITION_COUNT; condition++) {
        if (strcmp(name, words[condition].name) == 0)
            return condition;
    }
    return CONDITION_UNKNOWN;
}

enum condition condition_of(const struct https_call *call)
{
    long status = call->status;
    if (call->outcome != HTTPS_ANSWERED)
        return call->outcome == HTTPS_TLS_FAILED        ? CONDITION_TLS_FAILED
               : call->outcome == HTTPS_ADDRESS_REFUSED ? CONDITION_DESTINATION_REFUSED
                                                        : CONDITION_UNAVAILABLE;
    if (status >= 300 && status < 400)
        return CONDITION_REDIRECT_REFUSED;
    return status == 429                    ? CONDITION_THROTTLED
           : status >= 500 || status == 408 ? CONDITION_UNAVAILABLE
                                            : CONDITION_RUNNING;
}

bool condition_has_error(const struct https_call *call, const char *part)
{
    json_t *answer =
        call->answer.size ? json_loadb(call->answer.data, call->answer.size, 0, NULL) : NULL;
    const char *error = json_string_value(json_object_get(answer, "error"));
    bool has_them = error && strstr(error, part);
    json_decref(answer);
    return has_them;
}
