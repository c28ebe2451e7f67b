/* scenarios_loss.c: files of the journal or of the topics go missing, for good or for a while. */
#include "sim/audit.h"
#include "sim/clients.h"
#include "sim/copies.h"
#include "sim/files.h"
#include "sim/harm.h"
#include "sim/scenarios.h"

void the_end_of_the_journal_is_lost(uint64_t seed)
{
    struct world *world = flushed_world(seed);
    struct sim_disk *disk = world->machine.disk;
    struct stored_file file;
    /* The file that took the last message, if the journal still has that. */
    struct path newest;
    size_t position;
    if (!files_find_payload(world, ".journal", world->ledger.messages.count, &newest, &position))
        newest = layout_path(".journal");
    files_pick(world, newest.text, &file);
    size_t start = world_draw(world, position ? position : file.content.size);
    start = MAX(start / FS_BLOCK_SIZE * FS_BLOCK_SIZE, JOURNAL_FIRST_UNIT);
    memset(file.content.data + start, 0, file.content.size - start);
    if (seed % 2)
        sim_disk_put_file(disk, file.path.text, buffer_slice(&file.content));
    else
        sim_disk_delete(disk, file.path.text);
    buffer_free(&file.content);
    ledger_excuse_acks(&world->ledger);
    copies_excuse_replaced_routes(world);

    world_boot(world);
    world_kill(world);
    uint64_t error_count = world->machine.error_count;
    world_boot(world);
    EXPECT(world->machine.error_count == error_count, "the loss was met a second time");
    live_on(world);
}

typedef ARRAY(struct stored_file) stored_files;

static void excuse_all(struct world *world, bool excused)
{
    ARRAY_EACH (message, &world->ledger.messages)
        message->excused = excused;
}

static stored_files take_segments_away(struct world *world)
{
    stored_files away = {0};
    for (struct stored_file file;
         !prng_one_in(&world->prng, 8) && files_pick(world, ".segment", &file);) {
        *ARRAY_PUSH(&away) = file;
        sim_disk_delete(world->machine.disk, file.path.text);
    }
    excuse_all(world, true);
    return away;
}

static void put_back_and_live_on(struct world *world, stored_files away)
{
    world_end_somehow(world);
    ARRAY_EACH (file, &away) {
        sim_disk_put_file(world->machine.disk, file->path.text, buffer_slice(&file->content));
        buffer_free(&file->content);
    }
    free(away.items);
    excuse_all(world, false);
    world_boot(world);
    live_on(world);
}

void segments_are_away_for_a_while(uint64_t seed)
{
    struct world *world = seed % 2 ? flushed_world(seed) : stopped_world(seed);
    stored_files away = take_segments_away(world);
    world_boot(world);
    world_run(world, world_draw(world, 500));
    audit_deliveries(world);
    world_run(world, world_draw(world, 200));
    put_back_and_live_on(world, away);
}

/* One segment holds old and young messages, so retention must read it to tell them apart. */
void retention_searches_a_segment_that_is_away(uint64_t seed)
{
    struct world *world = world_new(seed);
    world_boot(world);
    struct ledger_topic *topic = clients_create_topic(world, 0);
    for (int round = 0; round < 2; round++) {
        world_await_answers(world);
        world_move_wall_clock(world, 2 * HOUR_MS);
        clients_produce(world, topic);
    }
    world_stop(world);
    stored_files away = take_segments_away(world);
    world_boot(world);
    clients_update_topic(world, topic, TOPIC_RETENTION_MS, HOUR_MS);
    world_rest(world, 3000);
    put_back_and_live_on(world, away);
}

void only_the_segments_are_left(uint64_t seed)
{
    struct world *world = stopped_world(seed);
    if (seed % 3 != 0)
        files_delete_all(world, LAYOUT_CHECKPOINTS);
    if (seed % 3 != 1)
        files_delete_all(world, ".journal");
    ledger_excuse_acks(&world->ledger);
    copies_excuse_replaced_routes(world);
    world_boot(world);
    live_on(world);
}
