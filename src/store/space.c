#include "store/space.h"

#include "store/store.h"

#define PROBE_BUSY_MS 50
#define PROBE_IDLE_MS 250
#define TALLY_EVERY_MS 5000

static bool measure(struct disk *disk, struct space_probe *probe)
{
    struct fs_space space = {0};
    int status = disk->fs->space(disk->fs, &space);
    probe->available_bytes = space.available_bytes;
    return status == 0 || error_set_system(&disk->error, status, "measuring free space failed");
}

/* A failure only means that there is no ballast for now. */
static bool make_ballast(struct disk *disk, uint64_t size)
{
    struct file file;
    if (!disk_open(disk, LAYOUT_BALLAST, FS_WRITE | FS_CREATE, &file))
        return false;
    bool made = disk_allocate(disk, &file, size);
    disk_close(disk, &file);
    if (!made)
        (void)disk_remove(disk, LAYOUT_BALLAST);
    return made;
}

static bool probe_disk(struct lane *lane)
{
    struct space_probe *probe = &CONTAINER_OF(lane, struct space, lane)->probe;
    uint64_t reserve_bytes = lane->store->limits.reserve_bytes;
    if (probe->tally_set_aside)
        set_aside_count(&lane->disk, &probe->set_aside);
    if (probe->drop_ballast) {
        if (!disk_remove(&lane->disk, LAYOUT_BALLAST))
            return false;
        probe->has_ballast = false;
    }
    if (!measure(&lane->disk, probe))
        return false;
    if (probe->has_ballast || !probe->may_make_ballast ||
        probe->available_bytes < 2 * reserve_bytes)
        return true;
    probe->has_ballast = make_ballast(&lane->disk, reserve_bytes);
    return measure(&lane->disk, probe);
}

static void set_room(struct space *space, uint64_t room_bytes)
{
    struct store *store = space->lane.store;
    struct broker *broker = store->broker;
    /* What was not flushed when the probe began is not in its figure yet. */
    broker->reserved_bytes_max = room_bytes ? space->flushed_bytes_at_probe + room_bytes : 0;
    bool full =
        broker->reserved_bytes + store->limits.journal_file_bytes > broker->reserved_bytes_max;
    if (full && !space->full)
        LOG(store->host->logger, ERROR, "the disk is full: produce is refused until there is room",
            LOG_NUMBER("available_bytes", space->known.available_bytes));
    else if (space->full && !full)
        LOG(store->host->logger, INFO, "the disk has room again");
    space->full = full;
}

static void probed(struct lane *lane)
{
    struct space *space = CONTAINER_OF(lane, struct space, lane);
    space->known = space->probe;
    uint64_t kept = lane->store->limits.reserve_bytes * (space->known.has_ballast ? 1 : 2);
    bool has_room =
        space->known.available_bytes > kept && !space->ran_out && !store_lacks_space(lane->store);
    set_room(space, has_room ? space->known.available_bytes - kept : 0);
}

void space_init(struct space *space, struct store *store)
{
    lane_init(&space->lane, store, probe_disk, probed);
}

static void plan_probe(struct space *space)
{
    struct store *store = space->lane.store;
    space->probe = space->known;
    space->probe.drop_ballast = space->ran_out;
    space->probe.may_make_ballast = !space->ran_out && !store_lacks_space(store);
    space->ran_out = false;
    space->probed_ms = host_steady_ms(store->host);
    space->probe.tally_set_aside = space->probed_ms >= space->tally_due_ms;
    if (space->probe.tally_set_aside)
        space->tally_due_ms = space->probed_ms + TALLY_EVERY_MS;
    space->flushed_bytes_at_probe = store->broker->flushed_bytes;
    space->reserved_bytes_at_probe = store->broker->reserved_bytes;
}

void space_poll(struct space *space)
{
    struct store *store = space->lane.store;
    bool busy = store->broker->reserved_bytes != space->reserved_bytes_at_probe;
    if (!lane_is_free(&space->lane))
        return;
    if (space->ran_out ||
        (!store->stopping &&
         store_is_due(store, space->probed_ms + (busy ? PROBE_BUSY_MS : PROBE_IDLE_MS)))) {
        plan_probe(space);
        lane_start(&space->lane);
    }
}

bool space_run_now(struct space *space)
{
    struct disk *disk = &space->lane.disk;
    space->known.has_ballast =
        disk_file_size(disk, LAYOUT_BALLAST) >= space->lane.store->limits.reserve_bytes;

    plan_probe(space);
    if (!probe_disk(&space->lane)) {
        space->lane.store->disk.error = disk->error;
        return false;
    }
    probed(&space->lane);
    return true;
}

void space_ran_out(struct space *space)
{
    space->ran_out = true;
    set_room(space, 0);
}

bool space_is_full(const struct space *space)
{
    return space->full;
}
