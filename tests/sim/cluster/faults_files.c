/* faults_files.c: files that are not as the node has synced them. */
#include "check/check.h"
#include "format/file_header.h"
#include "format/frame.h"
#include "sim/cluster/api/relics.h"
#include "sim/cluster/faults.h"

struct picked_file {
    struct path path;
    struct buffer content;
};

void faults_note_lone_files(struct site *site)
{
    site->lone_paths.size = 0;
    ARRAY_EACH (member, &site->machine.node->broker.topics.members) {
        const struct topic *topic = *member;
        ARRAY_EACH (partition, &topic->partitions) {
            const struct log *log = &(*partition)->log;
            ARRAY_EACH (segment, &log->segments) {
                if (log_flushed_part(log, segment).end_offset > log->high_watermark)
                    buffer_put_text(&site->lone_paths,
                                    layout_stored(log->id, &segment->summary).text);
            }
        }
    }
}

/* Any that has `part` in its path. Its content is empty if there is none. */
static struct picked_file pick_file(struct site *site, const char *part)
{
    struct picked_file file = {0};
    struct buffer paths = {0};
    uint64_t seen = 0;
    if (site->machine.node)
        faults_note_lone_files(site);
    sim_disk_list_files(site->machine.disk, &paths);
    for (struct slice rest = buffer_slice(&paths); rest.size;) {
        const char *path = slice_cut(&rest, '\0').data;
        if (strstr(path, part) && !strstr(path, "/repair-") &&
            !strstr(buffer_text(&site->lone_paths), path) && world_draw(site->world, ++seen) == 0)
            file.path = layout_path("%s", path);
    }
    if (seen)
        sim_disk_read_file(site->machine.disk, file.path.text, &file.content);
    buffer_free(&paths);
    return file;
}

/* Not in the zeros that a file is filled with ahead. */
static uint64_t draw_position(struct world *world, const struct picked_file *file)
{
    uint64_t position = world_draw(world, file->content.size);
    while (position && file->content.data[position] == 0)
        position--;
    return position;
}

static void note_damage(struct site *site)
{
    site->may_be_damaged = site->has_rot = site->world->ledger.has_lost_a_disk = true;
}

bool faults_harm_file(struct site *site, const char *part)
{
    struct sim_disk *disk = site->machine.disk;
    struct picked_file file = pick_file(site, part);
    bool is_found = file.content.size > 0;
    if (is_found) {
        uint64_t position = draw_position(site->world, &file);
        uint64_t choice = site->machine.node ? 2 : world_draw(site->world, 4);
        world_trace(site->world, "%s on %s is harmed in way %" PRIu64 ", at %" PRIu64,
                    file.path.text, site->name, choice, position);
        if (choice == 0)
            sim_disk_delete(disk, file.path.text);
        else if (choice == 1)
            sim_disk_truncate(disk, file.path.text, position);
        else
            sim_disk_flip_byte(disk, file.path.text, position);
        note_damage(site);
    }
    buffer_free(&file.content);
    return is_found;
}

bool faults_misdirect_write(struct site *site, const char *part)
{
    struct world *world = site->world;
    struct picked_file from = pick_file(site, part);
    struct picked_file to = pick_file(site, part);
    bool is_found = from.content.size && to.content.size;
    if (is_found) {
        uint64_t source = draw_position(world, &from) / FS_BLOCK_SIZE * FS_BLOCK_SIZE;
        uint64_t target = draw_position(world, &to) / FS_BLOCK_SIZE * FS_BLOCK_SIZE;
        /* The same position in another file is the hardest to tell. */
        if (source < to.content.size && world_one_in(world, 2))
            target = source;
        world_trace(world, "%s on %s gets at %" PRIu64 " what %s has at %" PRIu64, to.path.text,
                    site->name, target, from.path.text, source);
        sim_disk_overwrite(site->machine.disk, to.path.text, target,
                           slice_prefix(slice_after(buffer_slice(&from.content), source),
                                        MIN(FS_BLOCK_SIZE, to.content.size - target)));
        note_damage(site);
    }
    buffer_free(&from.content);
    buffer_free(&to.content);
    return is_found;
}

/* A last write that no empty frame follows would pass for torn. */
static bool is_unconfirmed(struct slice log, uint64_t position)
{
    struct frame_walk walk = {.bytes = log, .position = FILE_HEADER_SIZE};
    uint64_t start = NEVER;
    struct slice payload;
    for (enum frame_result result; (result = frame_walk_next(&walk, &payload)) != FRAME_NONE;) {
        if (result == FRAME_OK)
            start = payload.size ? walk.position - payload.size - FRAME_HEADER_SIZE : NEVER;
    }
    return position >= start;
}

bool faults_damage_metadata(struct site *site)
{
    struct buffer content = {0};
    sim_disk_read_file(site->machine.disk, LAYOUT_METADATA_LOG, &content);
    size_t used = content.size;
    while (used && content.data[used - 1] == 0)
        used--;
    uint64_t position = used ? world_draw(site->world, used) : 0;
    bool is_found = used && !is_unconfirmed(buffer_slice(&content), position);
    buffer_free(&content);
    if (!is_found)
        return false;
    /* It is admitted anew, and its copies then count as those of a new disk. */
    site->world->ledger.has_lost_a_disk = true;
    world_trace(site->world, "the metadata of %s is damaged", site->name);
    sim_disk_flip_byte(site->machine.disk, LAYOUT_METADATA_LOG, position);
    return true;
}

bool faults_replace_metadata(struct site *site, struct slice copy)
{
    struct buffer content = {0};
    bool is_found = sim_disk_read_file(site->machine.disk, LAYOUT_METADATA_LOG, &content);
    buffer_free(&content);
    if (!is_found)
        return false;
    world_trace(site->world, "the metadata of %s is %s", site->name, copy.size ? "old" : "gone");
    site->may_be_damaged = site->world->ledger.has_lost_a_disk = true;
    if (copy.size)
        sim_disk_put_file(site->machine.disk, LAYOUT_METADATA_LOG, copy);
    else
        sim_disk_delete(site->machine.disk, LAYOUT_METADATA_LOG);
    return true;
}

/* A power cut may take an index, which is never synced, and leave holes in a checkpoint. */
static const struct finding *find_loss(const struct site *site, const struct findings *findings)
{
    for (size_t i = 0; i < findings->counts.listed; i++) {
        const struct finding *found = &findings->listed[i];
        bool may_be_torn = strstr(found->file.text, ".index") ||
                           strcmp(found->fault, "the checkpoint is damaged") == 0;
        if (!may_be_torn || !site->has_lost_power)
            return found;
    }
    return NULL;
}

bool faults_check(struct site *site, bool repairs)
{
    struct machine *machine = &site->machine;
    const struct relics *relics = site->world->relics;
    uint64_t mutations = sim_disk_counts(machine->disk).mutations;
    struct check_report report;
    struct error error;
    world_trace(site->world, "%s is %s", site->name, repairs ? "repaired" : "checked");
    bool ok =
        check_files(&(struct check_order){machine->parts.fs, &machine->host, .repairs = repairs},
                    &report, &error);
    EXPECT(ok || (repairs && site->is_disk_full), "the check of %s fails: %s", site->name,
           error.text);
    EXPECT(repairs || sim_disk_counts(machine->disk).mutations == mutations,
           "the check of %s has touched the disk", site->name);
    const struct finding *loss = find_loss(site, &report.findings);
    EXPECT(!loss || site->may_be_damaged || (relics && relics->damaged_count),
           "the check takes the sound disk of %s for damaged: %s: %s", site->name, loss->file.text,
           loss->fault);
    findings_free(&report.findings);
    sim_disk_kill(machine->disk);
    return !repairs || report.is_repaired;
}

bool faults_try_newer_format(struct site *site)
{
    static const char *const parts[] = {[FILE_NODE] = LAYOUT_NODE,
                                        [FILE_JOURNAL] = ".journal",
                                        [FILE_CHECKPOINT] = LAYOUT_CHECKPOINTS "/",
                                        [FILE_METADATA] = LAYOUT_METADATA_LOG};
    enum file_kind kind = (enum file_kind)world_draw(site->world, COUNT_OF(parts));
    struct picked_file file = pick_file(site, parts[kind]);
    struct slice content = buffer_slice(&file.content);
    uint32_t version;
    /* No start reads what was kept after damage. */
    bool is_found = !strstr(file.path.text, ".damaged") &&
                    file_header_check(content, kind, &version) == FILE_HEADER_OK;
    if (is_found) {
        world_trace(site->world, "%s on %s is of a later version", file.path.text, site->name);
        machine_expect_newer_refused(&site->machine, file.path.text, content);
    }
    buffer_free(&file.content);
    return is_found;
}
