/* scenarios_refusal.c: directories that a node must leave alone. */
#include "base/bytes.h"
#include "base/crc32c.h"
#include "sim/audit.h"
#include "sim/files.h"
#include "sim/scenarios.h"

static void expect_refusal(struct world *world, const char *words)
{
    uint64_t mutations = sim_disk_counts(world->machine.disk).mutations;
    struct node node;
    struct error error;
    node_init(&node, &world->machine.parts);
    bool started = node_recover(&node, &error);
    node_free(&node);
    EXPECT(!started, "it has started");
    EXPECT(strstr(error.text, words), "it says: %s", error.text);
    EXPECT(sim_disk_counts(world->machine.disk).mutations == mutations, "it has touched the disk");
}

void a_second_process_is_refused(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    expect_refusal(world, "in use by another process");
    audit_and_end(world);
}

void a_newer_format_is_refused(uint64_t seed)
{
    static const char *const parts[] = {LAYOUT_NODE, ".journal", "checkpoints/",
                                        LAYOUT_METADATA_LOG};
    struct world *world = world_in_use(seed);
    world_stop(world);
    struct stored_file file;
    EXPECT(files_pick(world, parts[seed % COUNT_OF(parts)], &file), "a file is missing");
    char header[FILE_HEADER_SIZE];
    memcpy(header, file.content.data, sizeof header);
    put_u32(header + 8, FORMAT_VERSION + 1);
    put_u32(header + 12, crc32c(0, (struct slice){header, 12}));
    sim_disk_overwrite(world->machine.disk, file.path.text, 0,
                       (struct slice){header, sizeof header});
    expect_refusal(world, file.path.text);

    sim_disk_put_file(world->machine.disk, file.path.text, buffer_slice(&file.content));
    buffer_free(&file.content);
    world_boot(world);
    audit_and_end(world);
}
