#include "cli/client/topic_answer.h"

#include <inttypes.h>

#include "cli/client/answer.h"

uint64_t topic_answer_setting(struct slice topic, enum topic_setting setting)
{
    struct slice value = answer_member(topic, slice_of(topic_setting_name(setting)));
    int64_t number = 0;
    if (value.size == 0)
        return 0;
    switch (topic_setting_form(setting)) {
    case FORM_WORD:
        return topic_setting_word(setting, answer_string(value));
    case FORM_SWITCH:
        return slice_is(value, "true") ? SWITCH_ON : SWITCH_OFF;
    case FORM_OFFLOAD:
        return *value.data == '{' ? OFFLOAD_ON + (uint64_t)answer_number(value, "local_bytes")
                                  : OFFLOAD_OFF;
    case FORM_NUMBER:
        break;
    }
    return slice_to_int64(value, &number) ? (uint64_t)number : 0;
}

bool topic_answer_is_stub(struct slice topic)
{
    return answer_number(topic, "partitions") == 0 &&
           slice_starts_with(answer_member(topic, SLICE("remote")), SLICE("{"));
}

bool topic_answer_partition(struct slice topic, int64_t index, struct slice *partition,
                            struct error *error)
{
    int64_t count = 0;
    struct json_scanner partitions = answer_enter_list(topic, "partition_stats");
    while (answer_next_element(&partitions, partition)) {
        if (count++ == index)
            return true;
    }
    struct slice name = answer_text(topic, "name");
    return error_set(error,
                     "partition %" PRId64 " is out of range: %.*s has %" PRId64 ", counted from 0",
                     index, SLICE_PRINT(name), count);
}

bool topic_answer_is_available(struct slice partition, struct error *error)
{
    struct slice owner = answer_text(partition, "owner_node");
    struct slice liveness = answer_text(partition, "owner_liveness");
    return !slice_is(answer_text(partition, "status"), "owner_unavailable") ||
           error_set(error, "partition %" PRId64 " is unavailable: its owner \"%.*s\" is %.*s",
                     answer_number(partition, "index"), SLICE_PRINT(owner), SLICE_PRINT(liveness));
}
