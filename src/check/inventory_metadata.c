/* inventory_metadata.c: the metadata log, and the catalogue that it gives. */
#include "check/inventory.h"
#include "format/frame.h"
#include "store/meta_file.h"

static void report(struct inventory *inventory, const char *fault, struct extent bytes)
{
    findings_add(inventory->findings,
                 &(struct finding){layout_path(LAYOUT_METADATA_LOG), fault, .bytes = bytes});
}

/* Whatever lies between two good frames. What follows the last one is spare room, or was torn. */
static void locate_damage(struct inventory *inventory, struct slice content)
{
    struct frame_walk walk = {.bytes = content, .position = FILE_HEADER_SIZE};
    uint64_t good_end = FILE_HEADER_SIZE;
    uint64_t count = inventory->findings->counts.all;
    struct slice payload;
    for (enum frame_result result; (result = frame_walk_next(&walk, &payload)) != FRAME_NONE;) {
        uint64_t start = walk.position - payload.size - FRAME_HEADER_SIZE;
        if (result != FRAME_OK)
            continue;
        if (start > good_end)
            report(inventory, "the metadata is damaged", (struct extent){good_end, start});
        good_end = walk.position;
    }
    if (inventory->findings->counts.all == count)
        report(inventory, "the metadata is damaged", (struct extent){good_end, walk.position});
}

static void build_catalogue(struct inventory *inventory)
{
    struct raft_log log = {0};
    raft_log_load(&log, buffer_slice(&inventory->metadata), &inventory->catalogue);
    for (size_t i = 0; i < log.entries.count; i++) {
        if (log.first_index + i > log.snapshot.index)
            raft_entry_apply(&log.entries.items[i], &inventory->catalogue);
    }
    inventory->identity = log.identity;
    raft_log_free(&log);
}

bool inventory_metadata(struct inventory *inventory)
{
    struct meta_file file;
    struct buffer content = {0};
    uint32_t version;
    bool ok = meta_file_load(&inventory->disk, &file, &inventory->metadata) &&
              disk_read_file(&inventory->disk, LAYOUT_METADATA_LOG, &content);
    inventory->metadata_is_damaged = ok && file.damaged;
    if (ok && inventory->metadata.size) {
        inventory->metadata_lacks_header =
            file_header_check(buffer_slice(&content), FILE_METADATA, &version) != FILE_HEADER_OK;
        if (inventory->metadata_lacks_header)
            report(inventory, FAULT_HEADER, (struct extent){0, FILE_HEADER_SIZE});
        if (file.damaged)
            locate_damage(inventory, buffer_slice(&content));
        build_catalogue(inventory);
    }
    buffer_free(&content);
    return ok;
}
