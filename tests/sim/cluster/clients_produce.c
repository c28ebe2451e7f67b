/* clients_produce.c: produces one batch, or a few for different partitions. */
#include "base/memory.h"
#include "broker/packer.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/watch.h"

#define BATCHES_MAX 3
#define RECORDS_MAX 3

struct produce_request {
    struct produce_command command;
    struct site *site;
    size_t batch_count;
    uint64_t first_serials[BATCHES_MAX + 1];
    uint64_t base_offsets[BATCHES_MAX];
};

static enum verdict verdict_of(enum broker_result result)
{
    if (result == BROKER_OK)
        return VERDICT_ACCEPTED;
    return result == BROKER_NO_ANSWER || result == BROKER_FAILED || result == BROKER_NO_TOPIC
               ? VERDICT_UNSURE
               : VERDICT_REFUSED;
}

static void note_batch(const struct produce_request *request, size_t batch, enum verdict verdict)
{
    struct ledger *ledger = &request->site->world->ledger;
    uint64_t offset = verdict == VERDICT_ACCEPTED ? request->base_offsets[batch] : NEVER;
    for (uint64_t serial = request->first_serials[batch];
         serial < request->first_serials[batch + 1]; serial++) {
        struct entry *entry = ledger_entry(ledger, serial);
        entry->verdict = verdict;
        if (offset != NEVER)
            ledger_place(ledger, &entry->family->topics[ROLE_SOURCE], serial,
                         (struct receipt_handle){entry->partition, offset++, 0});
    }
}

static void on_produced(struct produce_command *command, enum broker_result result)
{
    struct produce_request *request = CONTAINER_OF(command, struct produce_request, command);
    request->site->world->open_requests--;
    for (size_t i = 0; i < request->batch_count && !request->site->machine.dying; i++)
        note_batch(request, i, verdict_of(result));
    if (result == BROKER_OK || result == BROKER_NO_SPACE)
        watch_count(result == BROKER_OK ? SIGHT_ACCEPTED : SIGHT_NO_SPACE);
    free(request);
}

static void add_batch(struct world *world, struct family *family, uint32_t partition,
                      struct buffer *batches)
{
    static struct packer packer;
    struct ledger *ledger = &world->ledger;
    struct buffer texts[RECORDS_MAX] = {0};
    for (uint64_t i = 1 + world_draw(world, RECORDS_MAX); i-- > 0;) {
        uint64_t size = PAYLOAD_MIN + world_draw(world, world_one_in(world, 40) ? 6 * KIB : 100);
        *ARRAY_PUSH(&ledger->entries) =
            (struct entry){family, partition, (uint32_t)size, .sent_ms = world->now_ms};
        struct record record = ledger_record(ledger, ledger->entries.count, &texts[i]);
        packer_add(&packer, (struct partition_id){family->topics[ROLE_SOURCE].id, partition},
                   &record);
    }
    packer.salt = (uint32_t)prng_next(&world->prng);
    packer_pack(&packer, NULL, NULL);
    buffer_put(batches, buffer_slice(&packer.batches));
    packer_free(&packer);
    for (size_t i = 0; i < RECORDS_MAX; i++)
        buffer_free(&texts[i]);
}

void clients_produce(struct site *site, struct family *family, uint32_t partition)
{
    struct world *world = site->world;
    struct buffer batches = {0};
    struct produce_request *request = NEW(struct produce_request);
    uint32_t partition_count = clients_partition_count(site, &family->topics[ROLE_SOURCE]);
    request->site = site;
    request->batch_count = world_one_in(world, 6) ? BATCHES_MAX : 1;
    for (uint32_t i = 0; i < request->batch_count; i++) {
        request->first_serials[i] = world->ledger.entries.count + 1;
        add_batch(world, family, (partition + i) % partition_count, &batches);
    }
    request->first_serials[request->batch_count] = world->ledger.entries.count + 1;
    request->command = (struct produce_command){
        .batches = &batches, .base_offsets = request->base_offsets, .done = on_produced};
    world->open_requests++;
    gateway_produce(&site_touch(site)->gateway, &request->command);
    buffer_free(&batches);
}
