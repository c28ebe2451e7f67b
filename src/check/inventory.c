#include "check/inventory.h"

#include "broker/log/rebuild.h"
#include "broker/produce/ingress.h"
#include "check/file_parts.h"
#include "meta/members.h"
#include "store/limits.h"
#include "store/salvage.h"

void inventory_init(struct inventory *inventory, struct fs *read_only, struct host *host,
                    struct findings *findings)
{
    *inventory =
        (struct inventory){.disk = {read_only, host->logger, .sync_failed = false}, findings};
    struct store_limits limits = store_limits_for(UINT64_MAX);
    broker_init(&inventory->broker, host, NULL, &limits.broker);
    catalogue_init(&inventory->catalogue);
}

void inventory_free(struct inventory *inventory)
{
    broker_free(&inventory->broker);
    catalogue_free(&inventory->catalogue);
    buffer_free(&inventory->metadata);
    ARRAY_FREE(&inventory->journal.numbers);
    ARRAY_FREE(&inventory->damaged_files);
    ARRAY_FREE(&inventory->headless_packs);
    ARRAY_FREE(&inventory->orphans);
}

void inventory_report(struct inventory *inventory, struct path file, const char *fault,
                      struct extent bytes)
{
    findings_add(inventory->findings, &(struct finding){file, fault, .bytes = bytes});
    ARRAY_EACH (known, &inventory->damaged_files) {
        if (strcmp(known->text, file.text) == 0)
            return;
    }
    *ARRAY_PUSH(&inventory->damaged_files) = file;
}

bool inventory_header(struct inventory *inventory, struct path file, enum file_kind kind)
{
    bool is_sound;
    if (!file_part_check_header(&inventory->disk, file.text, kind, &is_sound))
        return disk_is_missing(&inventory->disk);
    if (!is_sound)
        inventory_report(inventory, file, FAULT_HEADER, (struct extent){0, FILE_HEADER_SIZE});
    return true;
}

const struct checkpoint_file *inventory_newer_checkpoint(const struct inventory *inventory)
{
    const struct checkpoint_file *files = inventory->checkpoints;
    return &files[files[1].mark.number >= files[0].mark.number];
}

static bool judge_checkpoint(struct inventory *inventory, const struct checkpoint_file *file)
{
    struct path path = layout_checkpoint(file->slot);
    uint64_t size = disk_file_size(&inventory->disk, path.text);
    uint64_t newest = inventory_newer_checkpoint(inventory)->mark.number;
    /* The first journal file is reused only once both exist. */
    bool must_exist = newest > 1 || (newest == 0 && inventory->journal.numbers.count &&
                                     inventory->journal.numbers.items[0] > 1);
    if (size && !inventory_header(inventory, path, FILE_CHECKPOINT))
        return false;
    /* Nothing has relied on an addition that is torn. */
    if (file->damaged && !file->is_torn)
        inventory_report(inventory, path, "the checkpoint is damaged",
                         (struct extent){file->size, size});
    else if (file->mark.number == 0 && must_exist)
        inventory_report(inventory, path, "the checkpoint is missing or empty", (struct extent){0});
    return true;
}

static bool inventory_checkpoints(struct inventory *inventory)
{
    bool ok = true;
    for (int slot = 0; slot < CHECKPOINT_SLOTS; slot++)
        ok = ok && checkpoint_file_load(&inventory->disk, slot, &inventory->checkpoints[slot]);
    for (int slot = 0; slot < CHECKPOINT_SLOTS; slot++)
        ok = ok && judge_checkpoint(inventory, &inventory->checkpoints[slot]);
    return ok && checkpoint_file_apply(&inventory->disk, inventory_newer_checkpoint(inventory),
                                       &inventory->broker);
}

static bool is_accounted_for(const struct catalogue *catalogue, uint64_t id)
{
    bool is_known = catalogue_entry(catalogue, id) || catalogue_was_deleted(catalogue, id);
    for (int kind = 0; kind < INGRESS_KINDS; kind++) {
        uint64_t twin_id = ingress_twin_id(id, kind);
        is_known |=
            catalogue_entry(catalogue, twin_id) || catalogue_was_deleted(catalogue, twin_id);
    }
    return is_known;
}

/* A member's metadata may be behind, and is brought up to date by the others. */
static bool is_alone(const struct inventory *inventory)
{
    size_t members = members_count(&inventory->catalogue);
    return !inventory->identity.cluster_id && members <= 1 &&
           (inventory->identity.log_id || members);
}

static bool inventory_folders(struct inventory *inventory)
{
    struct buffer names = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < inventory->broker.topics.members.count; i++) {
        uint64_t id = ((const struct topic *)inventory->broker.topics.members.items[i])->id;
        ok = disk_list(&inventory->disk, layout_topic(id).text, &names);
        if (is_accounted_for(&inventory->catalogue, id) || !is_alone(inventory)) {
            ok = ok && inventory_packs(inventory, id, buffer_slice(&names));
        } else if (names.size) {
            *ARRAY_PUSH(&inventory->orphans) = id;
            findings_add(inventory->findings,
                         &(struct finding){layout_topic(id),
                                           "the metadata does not know this topic",
                                           .partition.topic_id = id, .is_whole_topic = true});
        }
    }
    buffer_free(&names);
    return ok;
}

/* Without any, nothing tells whether the node is alone, or which partitions have other copies. */
static void judge_lost_metadata(struct inventory *inventory)
{
    if (inventory->metadata.size ||
        !(inventory->metadata_is_damaged || inventory->broker.topics.members.count ||
          inventory_newer_checkpoint(inventory)->mark.number))
        return;
    inventory->forbids_repair = true;
    findings_add(
        inventory->findings,
        &(struct finding){layout_path(LAYOUT_METADATA_LOG), "the metadata is missing or unreadable",
                          .way_out = "start a member of a cluster without it, with peers or join; "
                                     "on a lone node put back metastore/ from a copy, or else a "
                                     "start sets its topics aside"});
}

bool inventory_take(struct inventory *inventory)
{
    struct salvage salvage = {0};
    if (!inventory_header(inventory, layout_path(LAYOUT_NODE), FILE_NODE) ||
        !inventory_metadata(inventory) || !journal_list(&inventory->disk, &inventory->journal) ||
        !inventory_checkpoints(inventory) || !inventory_journal(inventory, &salvage.history_lost) ||
        !salvage_topics(&inventory->disk, &inventory->broker, &salvage) ||
        !inventory_folders(inventory))
        return false;
    if (salvage.journal_fell_short)
        findings_add(
            inventory->findings,
            &(struct finding){layout_path(LAYOUT_JOURNAL),
                              .fault = "its end is lost: the segments hold later messages"});
    rebuild_finish(&inventory->broker, salvage_shows_gaps(&salvage));
    judge_lost_metadata(inventory);
    return true;
}
