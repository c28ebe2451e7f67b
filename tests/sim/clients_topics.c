/* clients_topics.c: creates, changes and deletes topics. */
#include <stdio.h>

#include "base/memory.h"
#include "sim/clients.h"
#include "sim/copies.h"

struct topic_request {
    struct proposal proposal;
    struct world *world;
    struct ledger_topic *topic;
    enum meta_command_kind kind;
};

static void on_applied(struct proposal *proposal, enum meta_result result,
                       const struct topic_config *config)
{
    struct topic_request request = *CONTAINER_OF(proposal, struct topic_request, proposal);
    free(CONTAINER_OF(proposal, struct topic_request, proposal));
    request.world->open_requests--;
    if (request.world->machine.dying || result == META_NO_LEADER)
        return;

    bool needs_retention = result == META_CONFLICT && request.kind == META_UPDATE_TOPIC;
    EXPECT(result == META_OK || needs_retention ||
               (result == META_NO_SPACE && request.kind != META_DELETE_TOPIC),
           "a change to a topic was refused with %d", result);
    request.topic->is_changing = false;
    if (config)
        request.topic->config = *config;
    bool exists = request.kind == META_UPDATE_TOPIC || config;
    request.topic->presence = exists ? PRESENCE_OWED : PRESENCE_BARRED;
}

static void propose(struct world *world, struct ledger_topic *topic,
                    const struct meta_command *command)
{
    uint64_t retention_ms = command->topic.settings[TOPIC_RETENTION_MS];
    if (retention_ms && (!topic->least_retention_ms || retention_ms < topic->least_retention_ms))
        topic->least_retention_ms = retention_ms;
    topic->is_changing = true;

    struct topic_request *request = NEW(struct topic_request);
    *request = (struct topic_request){{.done = on_applied}, world, topic, command->kind};
    world->open_requests++;
    consensus_propose(world->machine.node->consensus, command, &request->proposal);
}

struct ledger_topic *clients_create_topic(struct world *world, uint64_t retention_ms)
{
    struct ledger_topic *topic = NEW(struct ledger_topic);
    *ARRAY_PUSH(&world->ledger.topics) = topic;
    struct topic_config *config = &topic->config;
    config->id = prng_next(&world->prng) | 1;
    (void)snprintf(config->name, sizeof config->name, "topic-%zu", world->ledger.topics.count);
    config->settings[TOPIC_PARTITIONS] = 1 + world_draw(world, 3);
    config->settings[TOPIC_RETENTION_MS] = retention_ms;
    config->settings[TOPIC_VISIBILITY_MS] = 50 + world_draw(world, 3000);
    config->settings[TOPIC_MAX_IN_FLIGHT] = 1 + world_draw(world, 40);
    config->settings[TOPIC_MAX_ACKED_AHEAD] = world_draw(world, 3) * 10;
    propose(world, topic,
            &(struct meta_command){META_CREATE_TOPIC, *config, .mask = META_ALL_SETTINGS});
    return topic;
}

void clients_update_topic(struct world *world, struct ledger_topic *topic,
                          enum topic_setting setting, uint64_t value)
{
    struct meta_command command = {META_UPDATE_TOPIC, topic->config, .mask = 1U << setting};
    command.topic.settings[setting] = value;
    propose(world, topic, &command);
}

void clients_delete_topic(struct world *world, struct ledger_topic *topic)
{
    clients_delete_links(world, topic);
    topic->presence = PRESENCE_UNSURE;
    propose(world, topic, &(struct meta_command){META_DELETE_TOPIC, topic->config, .mask = 0});
}
