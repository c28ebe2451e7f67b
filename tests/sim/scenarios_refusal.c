/* scenarios_refusal.c: directories that a node must leave alone. */
#include "sim/audit.h"
#include "sim/files.h"
#include "sim/scenarios.h"

void a_second_process_is_refused(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    machine_expect_refusal(&world->machine, "in use by another process");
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
    machine_expect_newer_refused(&world->machine, file.path.text, buffer_slice(&file.content));
    buffer_free(&file.content);
    world_boot(world);
    audit_and_end(world);
}
