/* scenarios_repair.c: one copy's files are damaged, which must cost nothing. */
#include "sim/cluster/audit.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/scenarios.h"
#include "sim/cluster/subject.h"
#include "sim/cluster/watch.h"
#include "store/layout.h"

#define PATIENCE_MS 20000

/* Flips a byte of that message in the node's segments. False if they do not have it. */
static bool damage(const struct subject *subject, struct site *site, uint64_t serial)
{
    struct world *world = subject->world;
    struct buffer bytes = {0};
    struct buffer content = {0};
    struct slice payload = ledger_record(&world->ledger, serial, &bytes).payload;
    const char *found = NULL;
    ARRAY_EACH (segment, &site_partition(site, subject->id)->log.segments) {
        struct path path =
            layout_segment(&(struct segment_id){subject->id, segment->summary.base_offset});
        if (found || !sim_disk_read_file(site->machine.disk, path.text, &content))
            continue;
        found = memmem(buffer_text(&content), content.size, payload.data, payload.size);
        /* Before a batch's first payload lies its header. */
        if (found)
            sim_disk_flip_byte(site->machine.disk, path.text,
                               (uint64_t)(found - content.data) + payload.size - 1 -
                                   world_draw(world, payload.size + BATCH_HEADER_SIZE));
    }
    buffer_free(&bytes);
    buffer_free(&content);
    return found != NULL;
}

void a_leader_meets_a_damaged_record(uint64_t seed)
{
    struct world *world = subject_world(seed, (struct recipe){2, 5, .floors = FLOOR_ANY});
    struct subject subject = subject_pick(world);
    struct ledger_topic *topic = &subject.family->topics[ROLE_SOURCE];
    world->pace_ms = 0;
    uint64_t first = world->ledger.entries.count + 1;
    for (int i = 0; i < 12; i++, world_run(world, 10))
        subject_produce(&subject, world_pick(world, site_is_serving), ACKS_ALL);
    uint64_t serial = first + world_draw(world, world->ledger.entries.count + 1 - first);
    audit_convergence(world);
    world_run(world, 1500);

    struct site *leader = subject.known->writer;
    struct partition *partition = site_partition(leader, subject.id);
    const struct trace *trace = &ledger_entry(&world->ledger, serial)->copies[ROLE_SOURCE];
    EXPECT(damage(&subject, leader, serial), "message %" PRIu64 " is in no segment", serial);
    cold_forget(&leader->machine.node->broker.cold, partition);
    if (trace->is_placed && world_one_in(world, 2))
        clients_replay(world_pick(world, site_is_serving), topic, subject.id.index, trace->offset,
                       false);
    struct buffer records = {0};
    for (uint64_t end_ms = world->now_ms + PATIENCE_MS;
         !trace->delivered_tick || !audit_read_copy(leader, subject.id, &records);
         world_run(world, 100)) {
        EXPECT(world->now_ms < end_ms, "a damaged record is not %s",
               trace->delivered_tick ? "repaired" : "delivered");
        subject_consume(&subject, world_pick(world, site_is_serving));
    }
    buffer_free(&records);
    EXPECT(partition_share(partition)->skipped_damaged == 0, "a damaged record is skipped");
    watch_count(SIGHT_REPAIR);
    /* Only a checkpoint syncs the patch. Without one, it is made again when next needed. */
    faults_stop(leader);
    audit_and_end(world);
}

/* Flips a byte in one of the files that have `part` in their path, cuts it short or deletes it. */
static void harm_a_file(struct site *site, const char *part)
{
    struct world *world = site->world;
    struct sim_disk *disk = site->machine.disk;
    struct buffer paths = {0};
    struct buffer content = {0};
    const char *picked = NULL;
    uint64_t seen = 0;
    sim_disk_list_files(disk, &paths);
    for (struct slice rest = buffer_slice(&paths); rest.size;) {
        const char *path = slice_cut(&rest, '\0').data;
        if (strstr(path, part) && world_draw(world, ++seen) == 0)
            picked = path;
    }
    if (picked && sim_disk_read_file(disk, picked, &content) && content.size) {
        uint64_t position = world_draw(world, content.size);
        while (position && content.data[position] == 0)
            position--;
        uint64_t choice = world_draw(world, 4);
        world_trace(world, "%s on %s is harmed in way %" PRIu64 ", at %" PRIu64, picked, site->name,
                    choice, position);
        if (choice == 0)
            sim_disk_delete(disk, picked);
        else if (choice == 1)
            sim_disk_truncate(disk, picked, position);
        else
            sim_disk_flip_byte(disk, picked, position);
    }
    buffer_free(&paths);
    buffer_free(&content);
}

void a_node_returns_with_damaged_files(uint64_t seed)
{
    static const char *const parts[] = {".segment", ".journal", LAYOUT_CHECKPOINTS "/"};
    struct world *world =
        subject_world(seed, (struct recipe){2, 5, .floors = FLOOR_MAJORITY | FLOOR_ALL});
    struct subject subject = subject_pick(world);
    struct site *victim = subject.leader;
    subject_use(&subject, 1000 + world_draw(world, 2000));
    faults_crash(victim);
    victim->may_be_damaged = world->ledger.has_lost_a_disk = true;
    for (uint64_t count = 1 + world_draw(world, 6); count > 0; count--)
        harm_a_file(victim, parts[world_one_in(world, 2) ? seed % 3 : world_draw(world, 3)]);
    subject_use(&subject, faults_draw_absence_ms(world) / 2);
    uint64_t error_count = victim->machine.error_count;
    faults_recover(world);
    /* It gets its share of the leaderships back, and so comes to read what is damaged. */
    subject_use(&subject, 3000);
    watch_add(SIGHT_NOTICED_DAMAGE, victim->machine.error_count > error_count);
    audit_and_end(world);
}
