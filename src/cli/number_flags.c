#include "cli/number_flags.h"

#include "model/quota.h"
#include "model/topic_config.h"

bool number_flags_set(json_t *object, const char *field, const struct arguments *arguments,
                      const char *flag, enum zero_flag zero)
{
    if (!arguments_has(arguments, flag))
        return false;
    int64_t value = arguments_number(arguments, flag);
    if (value == 0 && zero == ZERO_REMOVES)
        json_object_del(object, field);
    else
        json_object_set_new(object, field, json_integer(value == ARGUMENTS_FOREVER ? 0 : value));
    return true;
}

bool number_flags_set_topic(json_t *object, const struct arguments *arguments, enum zero_flag zero)
{
    static const struct flag flags[] = {TOPIC_SETTING_FLAGS};
    _Static_assert(COUNT_OF(flags) <= TOPIC_SETTING_COUNT, "one for each setting, in their order");
    bool any = false;
    for (enum topic_setting setting = 0; setting < COUNT_OF(flags); setting++) {
        const char *field = topic_setting_name(setting);
        any |= number_flags_set(object, field, arguments, flags[setting].name, zero);
        const json_t *value = json_object_get(object, field);
        if (flags[setting].kind == FLAG_LEVEL && json_is_integer(value))
            json_object_set_new(object, field,
                                json_string(acks_name((enum acks)json_integer_value(value))));
    }
    return any;
}

bool number_flags_set_quota(json_t *object, const struct arguments *arguments)
{
    static const struct flag flags[] = {QUOTA_FLAGS};
    _Static_assert(COUNT_OF(flags) == QUOTA_KINDS, "one for each kind, in their order");
    bool any = false;
    for (enum quota_kind kind = 0; kind < QUOTA_KINDS; kind++)
        any |=
            number_flags_set(object, quota_name(kind), arguments, flags[kind].name, ZERO_REMOVES);
    return any;
}
