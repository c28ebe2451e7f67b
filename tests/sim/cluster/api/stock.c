#include "sim/cluster/api/stock.h"

#include "sim/cluster/audit.h"

#define STEPS_MAX 1000000

struct reading {
    struct replay_command command;
    stock_visitor *visit;
    void *context;
    bool is_open;
};

static void on_read(struct replay_command *command, UNUSED enum broker_result result,
                    const struct message *message)
{
    struct reading *reading = CONTAINER_OF(command, struct reading, command);
    reading->is_open = false;
    if (message)
        reading->visit(reading->context, message);
}

static void begin(struct reading *reading, struct node *node, struct partition_id id,
                  uint64_t offset)
{
    reading->command = (struct replay_command){id.topic_id, id.index, offset, .done = on_read};
    reading->is_open = true;
    gateway_replay(&node->gateway, &reading->command);
}

void stock_of_world(struct world *world, uint64_t topic_id, stock_visitor *visit, void *context)
{
    struct reading reading = {.visit = visit, .context = context};
    struct site *owner;
    const struct partition *partition;
    for (struct partition_id id = {topic_id, 0};
         (partition = audit_owned_partition(world, id, &owner)); id.index++) {
        for (uint64_t offset = 0, end = partition->log.high_watermark; offset < end; offset++) {
            begin(&reading, site_touch(owner), id, offset);
            for (int steps = 0; reading.is_open; world_step(world, NEVER))
                EXPECT(++steps < STEPS_MAX, "a replay is left open");
        }
    }
}

void stock_of_outpost(struct outpost *outpost, uint64_t topic_id, stock_visitor *visit,
                      void *context)
{
    struct reading reading = {.visit = visit, .context = context};
    struct node *node = outpost->machine.node;
    const struct partition *partition;
    for (struct partition_id id = {topic_id, 0}; (partition = broker_partition(&node->broker, id));
         id.index++) {
        for (uint64_t offset = 0; offset < partition->log.high_watermark; offset++) {
            begin(&reading, node, id, offset);
            for (int steps = 0; reading.is_open; outpost_step(outpost))
                EXPECT(++steps < STEPS_MAX, "a replay is left open");
        }
    }
}
