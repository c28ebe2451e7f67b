#include "api/link_draft.h"

#include <inttypes.h>

#include "broker/plans.h"
#include "meta/check.h"

struct topic *link_draft_find(struct call *call, struct slice name)
{
    const struct topic_config *config = catalogue_find(call->api->catalogue, name);
    if (!config)
        call_refuse_unknown_topic(call, name);
    return config ? broker_topic(call->api->broker, config->id) : NULL;
}

bool link_draft_check_delay(struct call *call, const char *name, int64_t delay_ms)
{
    return (uint64_t)delay_ms <= DELAY_MS_MAX ||
           call_refuse_invalid(call, "invalid argument: %s must be from 0 to %" PRIu64 ", a year",
                               name, DELAY_MS_MAX);
}

bool link_draft_check_retention(struct call *call, const struct topic *topic, uint64_t retention_ms)
{
    struct meta_refusal refusal;
    return retention_ms == topic->config->settings[TOPIC_RETENTION_MS] ||
           check_delay(topic->config, retention_ms, plans_longest_delay_ms(topic), &refusal) ||
           call_refuse(call, 409, refusal.error.text, "%s", refusal.advice);
}

void link_draft_add_port(struct link_draft *draft, struct call *call, uint64_t target_id,
                         uint64_t delay_ms)
{
    link_command_put_port(&draft->ports,
                          (struct link_port){change_new_id(call), target_id, delay_ms});
}

struct link_command link_draft_finish(struct link_draft *draft, struct call *call,
                                      const struct topic *source, bool from_earliest)
{
    ARRAY_EACH (partition, &source->partitions) {
        const struct log *log = &(*partition)->log;
        link_command_put_number(&draft->start_offsets,
                                from_earliest ? log->start_offset : log->high_watermark);
    }
    return (struct link_command){
        .source_id = source->id,
        .version_id = change_new_id(call),
        .ports = buffer_slice(&draft->ports),
        .start_offsets = buffer_slice(&draft->start_offsets),
        .spent_versions = buffer_slice(&draft->spent_versions),
    };
}

void link_draft_free(struct link_draft *draft)
{
    buffer_free(&draft->ports);
    buffer_free(&draft->start_offsets);
    buffer_free(&draft->spent_versions);
}

void link_draft_propose_child(struct call *call, struct meta_command *command,
                              const struct topic *parent, uint64_t delay_ms, change_reply *reply)
{
    struct link_draft draft = {0};
    link_draft_add_port(&draft, call, command->topic.id, delay_ms);
    command->link = link_draft_finish(&draft, call, parent, false);
    change_propose(call, command, reply);
    link_draft_free(&draft);
}
