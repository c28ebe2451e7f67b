/* clients_produce.c: produces one batch, or a few for different partitions. */
#include "base/memory.h"
#include "broker/produce/packer.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/clocks.h"
#include "sim/cluster/seals.h"
#include "sim/cluster/watch.h"

#define BATCHES_MAX 3
#define RECORDS_MAX 3

struct produce_request {
    struct produce_command command;
    struct site *site;
    const struct ledger_topic *topic;
    size_t batch_count;
    uint64_t first_serials[BATCHES_MAX + 1];
    uint64_t base_offsets[BATCHES_MAX];
};

static bool may_be_stored(enum broker_result result)
{
    return result == BROKER_NO_ANSWER || result == BROKER_FAILED || result == BROKER_NO_TOPIC ||
           result == BROKER_IN_DOUBT;
}

static bool is_provisional(const struct produce_request *request)
{
    enum acks level = request->command.level ? request->command.level : request->topic->level;
    return level == ACKS_LEADER && request->topic->was_replicated;
}

static void note_batch(const struct produce_request *request, size_t batch,
                       enum broker_result result)
{
    struct ledger *ledger = &request->site->world->ledger;
    uint64_t offset = request->base_offsets[batch];
    EXPECT(result != BROKER_OK || offset != NEVER || request->topic->was_single,
           "a replicated topic accepts a message without naming its offset");
    for (uint64_t serial = request->first_serials[batch];
         serial < request->first_serials[batch + 1]; serial++, offset += offset != NEVER) {
        if (result == BROKER_OK)
            (is_provisional(request) ? ledger_accept_for_now : ledger_accept)(ledger, serial,
                                                                              offset);
        else if (!may_be_stored(result))
            ledger_entry(ledger, serial)->verdict = VERDICT_REFUSED;
    }
}

static void on_produced(struct produce_command *command, enum broker_result result)
{
    struct produce_request *request = CONTAINER_OF(command, struct produce_request, command);
    request->site->world->open_requests--;
    clients_judge(request->site, "a produce", result);
    for (size_t i = 0; i < request->batch_count && !request->site->machine.dying; i++)
        note_batch(request, i, result);
    watch_add(is_provisional(request) ? SIGHT_PROVISIONAL : SIGHT_ACCEPTED, result == BROKER_OK);
    watch_add(SIGHT_NO_SPACE, result == BROKER_NO_SPACE);
    watch_add(SIGHT_TOO_FEW, result == BROKER_TOO_FEW);
    watch_add(SIGHT_NO_LEADER, result == BROKER_NO_LEADER);
    watch_add(SIGHT_IN_DOUBT, result == BROKER_IN_DOUBT);
    free(request);
}

static void add_batch(struct site *site, struct family *family, uint32_t partition,
                      struct buffer *batches)
{
    static struct packer packer;
    struct world *world = site->world;
    struct ledger *ledger = &world->ledger;
    struct partition_id id = {family->topics[ROLE_SOURCE].id, partition};
    struct buffer texts[RECORDS_MAX] = {0};
    for (uint64_t i = 1 + world_draw(world, RECORDS_MAX); i-- > 0;) {
        uint64_t size = PAYLOAD_MIN + world_draw(world, world_one_in(world, 40) ? 6 * KIB : 100);
        *ARRAY_PUSH(&ledger->entries) =
            (struct entry){family, partition, (uint32_t)size, .sent_ms = world->now_ms,
                           .due_ms = clocks_start_ms(world) + family->delay_ms};
        ARRAY_LAST(&ledger->entries)->gateway = site;
        struct record record = ledger_record(ledger, ledger->entries.count, &texts[i]);
        ARRAY_LAST(&ledger->entries)->key_id = seals_close(site, id.topic_id, &record);
        packer_add(&packer, id, &record);
    }
    packer.salt = (uint32_t)prng_next(&world->prng);
    packer_pack(&packer, NULL, NULL);
    buffer_put(batches, buffer_slice(&packer.batches));
    packer_free(&packer);
    seals_release(site);
    for (size_t i = 0; i < RECORDS_MAX; i++)
        buffer_free(&texts[i]);
}

static bool has_data_keys(struct site *site, const struct family *family)
{
    uint64_t first = site->world->ledger.entries.count + 1;
    bool has_all = true;
    for (uint64_t serial = first; serial < first + BATCHES_MAX * RECORDS_MAX; serial++)
        has_all &= seals_prepare(site, family->topics[ROLE_SOURCE].id, ledger_key(serial));
    return has_all;
}

static void produce(struct site *site, struct family *family, uint32_t partition,
                    size_t batch_count, struct produce_command command)
{
    struct world *world = site->world;
    struct buffer batches = {0};
    if (!has_data_keys(site, family))
        return;
    struct produce_request *request = NEW(struct produce_request);
    uint32_t partition_count = clients_partition_count(site, &family->topics[ROLE_SOURCE]);
    request->site = site;
    request->batch_count = batch_count;
    request->topic = &family->topics[ROLE_SOURCE];
    for (uint32_t i = 0; i < request->batch_count; i++) {
        request->first_serials[i] = world->ledger.entries.count + 1;
        add_batch(site, family, (partition + i) % partition_count, &batches);
    }
    request->first_serials[request->batch_count] = world->ledger.entries.count + 1;
    command.batches = &batches;
    command.base_offsets = request->base_offsets;
    command.done = on_produced;
    request->command = command;
    world->open_requests++;
    gateway_produce(&site_touch(site)->gateway, &request->command);
    buffer_free(&batches);
}

void clients_produce(struct site *site, struct family *family, uint32_t partition)
{
    static const enum acks levels[] = {ACKS_DEFAULT, ACKS_DEFAULT, ACKS_LEADER, ACKS_MAJORITY,
                                       ACKS_ALL};
    struct world *world = site->world;
    struct produce_command command = {.level = levels[world_draw(world, COUNT_OF(levels))]};
    /* A short one ends while a failover is under way. */
    if (!world->forbids_errors && world_one_in(world, 2))
        command.timeout_ms = 1 + world_draw(world, 1500);
    produce(site, family, partition, world_one_in(world, 6) ? BATCHES_MAX : 1, command);
}

void clients_produce_at(struct site *site, struct family *family, uint32_t partition,
                        enum acks level)
{
    produce(site, family, partition, 1, (struct produce_command){.level = level});
}
