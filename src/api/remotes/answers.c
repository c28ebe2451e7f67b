#include "api/remotes/answers.h"

#include "api/remotes/common.h"

json_t *answers_silent(const json_t *answers)
{
    json_t *names = json_array();
    const char *node;
    const json_t *answer;
    ANSWERS_EACH (node, answer, answers) {
        if (json_is_null(answer))
            json_array_append_new(names, json_string(node));
    }
    return names;
}

json_t *answers_unfit(const json_t *answers)
{
    json_t *names = json_array();
    const char *node;
    const json_t *answer;
    ANSWERS_EACH (node, answer, answers) {
        const json_t *posture = json_object_get(answer, "posture");
        if (!json_is_true(json_object_get(posture, "security_enabled")) ||
            json_is_true(json_object_get(posture, "legacy_cluster_auth")))
            json_array_append_new(names, json_string(node));
    }
    return names;
}

bool answers_require_all(struct call *call, const json_t *answers)
{
    json_t *names = answers_unfit(answers);
    if (json_array_size(names))
        return remote_reply(call, 412,
                            json_pack("{s:s,s:s,s:o}", "error",
                                      "every member must answer, with security on", "detail",
                                      "nothing was changed; each needs security.enabled, and not "
                                      "security.allow_legacy_cluster_auth",
                                      "members", names));
    json_decref(names);
    return true;
}
