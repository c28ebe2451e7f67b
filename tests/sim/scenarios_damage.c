/* scenarios_damage.c: files change while the node is down. */
#include "format/unit.h"
#include "sim/audit.h"
#include "sim/clients.h"
#include "sim/copies.h"
#include "sim/files.h"
#include "sim/harm.h"
#include "sim/scenarios.h"

/* Damages the payload of an unacked message, and nothing else. Returns its serial, or 0. */
static uint64_t damage_a_payload(struct world *world, const char *part)
{
    for (uint64_t serial = world->ledger.messages.count; serial; serial--) {
        struct ledger_message *message = ledger_message(&world->ledger, serial);
        struct path path;
        size_t position;
        if (message->presence != PRESENCE_OWED || message->topic->presence != PRESENCE_OWED ||
            message->ever_acked || !prng_one_in(&world->prng, 8) ||
            !files_find_payload(world, part, serial, &path, &position))
            continue;
        sim_disk_flip_byte(world->machine.disk, path.text,
                           position + world_draw(world, message->size));
        message->excused = true;
        return serial;
    }
    return 0;
}

static uint64_t count_skipped(const struct world *world, const struct ledger_message *message)
{
    const struct topic *topic =
        broker_topic(&world->machine.node->broker, message->topic->config.id);
    return topic->group.shares.items[message->partition]->skipped_damaged;
}

void a_record_in_a_segment_is_damaged(uint64_t seed)
{
    struct world *world = stopped_world(seed);
    uint64_t serial = damage_a_payload(world, ".segment");
    world_boot(world);
    audit_deliveries(world);
    if (serial) {
        const struct ledger_message *message = ledger_message(&world->ledger, serial);
        EXPECT(!message->ever_acked, "a damaged message was served");
        EXPECT(count_skipped(world, message) == 1 &&
                   machine_logged(&world->machine, "skipped damaged messages"),
               "the damage was not counted and logged");
    }
    live_on(world);
}

static void expect_journal_damage_reported(struct world *world)
{
    EXPECT(world->machine.node->store.stats.damaged_journal_units == 1 &&
               machine_logged(&world->machine, "the journal is damaged"),
           "the damage was not counted and logged");
}

void a_record_in_the_journal_is_damaged(uint64_t seed)
{
    struct world *world = settled_world(seed);
    world_kill(world);
    uint64_t serial = damage_a_payload(world, ".journal");
    struct path path;
    size_t position;
    bool is_lost = serial && !files_find_payload(world, ".segment", serial, &path, &position);
    if (serial)
        ledger_message(&world->ledger, serial)->excused = is_lost;
    world_boot(world);
    if (is_lost)
        expect_journal_damage_reported(world);
    live_on(world);
}

/* Nothing follows it in its partition, and no segment has it yet. Its offsets must stay taken. */
void the_newest_batch_is_destroyed(uint64_t seed)
{
    struct world *world = settled_world(seed);
    struct ledger_topic *topic = clients_create_topic(world, 0);
    uint64_t serial = world->ledger.messages.count + 1;
    world_await_answers(world);
    clients_produce(world, topic);
    if (seed % 2) {
        world_settle(world);
        world_kill(world);
    } else {
        /* No unit follows it, unless recovery writes one. */
        world_await_answers(world);
        world_kill(world);
        world_boot(world);
        world_cut_power(world);
    }

    struct stored_file file = {0};
    size_t position;
    bool is_flushed = files_find_payload(world, ".segment", serial, &file.path, &position);
    if (!is_flushed && files_find_payload(world, ".journal", serial, &file.path, &position)) {
        static const char zeros[BATCH_HEADER_SIZE];
        position -= sizeof zeros;
        sim_disk_read_file(world->machine.disk, file.path.text, &file.content);
        files_excuse(world, &file, position, sizeof zeros);
        sim_disk_overwrite(world->machine.disk, file.path.text, position,
                           (struct slice){zeros, sizeof zeros});
        buffer_free(&file.content);
    }
    world_boot(world);
    if (!is_flushed)
        expect_journal_damage_reported(world);
    live_on(world);
}

static bool pick_log_file(struct world *world, struct stored_file *file)
{
    bool journal = prng_one_in(&world->prng, 2);
    if (journal)
        ledger_excuse_acks(&world->ledger);
    return files_pick(world, journal ? ".journal" : ".segment", file) && file->content.size;
}

void any_byte_is_damaged(uint64_t seed)
{
    struct world *world = seed % 3 ? crashed_world(seed) : stopped_world(seed);
    struct stored_file file;
    if (pick_log_file(world, &file)) {
        /* Half of the time among the headers that start each block. */
        size_t position = world_draw(world, file.content.size);
        if (prng_one_in(&world->prng, 2))
            position = position / UNIT_ALIGNMENT * UNIT_ALIGNMENT + position % 100;
        position = MIN(position, file.content.size - 1);
        files_excuse(world, &file, position, 1);
        sim_disk_flip_byte(world->machine.disk, file.path.text, position);
    }
    buffer_free(&file.content);
    world_boot(world);
    live_on(world);
}

static size_t draw_block(struct world *world, const struct stored_file *file)
{
    return world_draw(world, file->content.size) / FS_BLOCK_SIZE * FS_BLOCK_SIZE;
}

void a_write_lands_in_the_wrong_place(uint64_t seed)
{
    struct world *world = crashed_world(seed);
    struct stored_file from = {0};
    struct stored_file to = {0};
    if (pick_log_file(world, &from) && pick_log_file(world, &to)) {
        size_t source = draw_block(world, &from);
        /* The same position in another file is the hardest to tell. */
        size_t target = source < to.content.size && seed % 2 ? source : draw_block(world, &to);
        struct slice block = slice_prefix(slice_after(buffer_slice(&from.content), source),
                                          MIN(FS_BLOCK_SIZE, to.content.size - target));
        files_excuse(world, &to, target, block.size);
        sim_disk_overwrite(world->machine.disk, to.path.text, target, block);
    }
    buffer_free(&from.content);
    buffer_free(&to.content);
    world_boot(world);
    live_on(world);
}

static void ruin_a_file(struct world *world, const char *part)
{
    struct stored_file file;
    if (!files_pick(world, part, &file))
        return;
    struct sim_disk *disk = world->machine.disk;
    uint64_t way = file.content.size ? world_draw(world, 4) : 0;
    if (way == 0)
        sim_disk_delete(disk, file.path.text);
    else if (way == 1)
        sim_disk_flip_byte(disk, file.path.text, world_draw(world, file.content.size));
    else
        sim_disk_truncate(disk, file.path.text,
                          way == 2 ? 0 : world_draw(world, file.content.size));
    buffer_free(&file.content);
}

void an_index_or_a_checkpoint_is_lost(uint64_t seed)
{
    struct world *world = seed % 2 ? crashed_world(seed) : stopped_world(seed);
    ruin_a_file(world, seed % 4 < 2 ? "checkpoints/a" : "checkpoints/b");
    for (int i = 0; i < 3; i++)
        ruin_a_file(world, ".index");
    world_boot(world);
    audit_silence(world);
    live_on(world);
}

static void expect_kept_aside(struct world *world, const struct ledger_topic *topic)
{
    for (uint64_t serial = 1; serial <= world->ledger.messages.count; serial++) {
        const struct ledger_message *message = ledger_message(&world->ledger, serial);
        struct path path;
        size_t position;
        EXPECT(message->topic != topic || message->presence != PRESENCE_OWED ||
                   files_find_payload(world, LAYOUT_SET_ASIDE, serial, &path, &position),
               "message %" PRIu64 " of a forgotten topic is not set aside", serial);
    }
}

static void harm_metadata(struct world *world, const struct stored_file *earlier)
{
    if (prng_one_in(&world->prng, 3))
        sim_disk_put_file(world->machine.disk, LAYOUT_METADATA_LOG,
                          buffer_slice(&earlier->content));
    else
        ruin_a_file(world, LAYOUT_METADATA_LOG);
}

void the_metadata_is_lost(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    struct stored_file earlier;
    files_pick(world, LAYOUT_METADATA_LOG, &earlier);
    world_run(world, 500);
    world_await_answers(world);
    world_end_somehow(world);
    harm_metadata(world, &earlier);
    copies_excuse_metadata(world);
    buffer_free(&earlier.content);

    EXPECT(machine_boot(&world->machine), "recovery failed: %s", world->machine.boot_error.text);
    world_rest(world, 3000);
    ARRAY_EACH (member, &world->ledger.topics) {
        struct ledger_topic *topic = *member;
        const struct topic *served = broker_topic(&world->machine.node->broker, topic->config.id);
        if (!served && topic->presence == PRESENCE_OWED)
            expect_kept_aside(world, topic);
        /* A deletion that is forgotten brings back the name, but not the messages. */
        if (served && topic->presence != PRESENCE_OWED)
            clients_delete_topic(world, topic);
        topic->presence = PRESENCE_UNSURE;
        topic->is_changing = true;
    }
    world_await_answers(world);
    audit_catalogue(world);
    live_on(world);
}
