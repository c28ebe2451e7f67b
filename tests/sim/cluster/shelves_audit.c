/* shelves_audit.c: rewrites must lose nothing, as clients see it and in each copy's own files. */
#include "base/memory.h"
#include "meta/placement.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/shelves.h"
#include "sim/cluster/watch.h"
#include "store/segment_walk.h"

#define PATIENCE_MS 90000

/* One reading of a shelf, from its start to its end. */
struct reading {
    struct site *site;
    enum shelf_kind kind;
    uint64_t start;
    uint64_t next;
    bool *is_found; /* By ware. */
};

struct replay_request {
    struct replay_command command;
    struct reading *reading;
};

static struct log *log_of(const struct site *site, enum shelf_kind kind)
{
    return &site_partition(site, shelves_id(site->world, kind))->log;
}

static const char *name_of(const struct reading *reading)
{
    return reading->site->world->shelves->items[reading->kind].config.name;
}

static struct reading begin(struct site *site, enum shelf_kind kind)
{
    uint64_t start = log_of(site, kind)->start_offset;
    return (struct reading){site, kind, start, start,
                            memory_zeroed(site->world->shelves->wares.count + 1, sizeof(bool))};
}

static const struct ware *note(struct reading *reading, uint64_t offset,
                               const struct record *record)
{
    struct shelves *shelves = reading->site->world->shelves;
    const struct ware *ware = shelves_recognize(shelves, reading->kind, offset, record);
    reading->is_found[ware - shelves->wares.items] = true;
    return ware;
}

/* A later message of its key must be there, or else a tombstone has expired, and all before it. */
static void expect_superseded(const struct reading *reading, const struct ware *missing)
{
    const struct shelves *shelves = reading->site->world->shelves;
    bool may_be_deleted = false;
    bool has_older = false;
    ARRAY_EACH (ware, &shelves->wares) {
        bool is_found = reading->is_found[ware - shelves->wares.items];
        if (ware->shelf != missing->shelf || ware->key != missing->key || ware->is_refused)
            continue;
        if (is_found && ware->offset > missing->offset)
            return;
        has_older |= is_found;
        may_be_deleted |=
            ware->is_tombstone && (!ware->is_placed || ware->offset >= missing->offset);
    }
    EXPECT(may_be_deleted && shelves->items[missing->shelf].config.settings[TOPIC_RETENTION_MS],
           "%s has lost the latest message of a key, at %" PRIu64, reading->site->name,
           missing->offset);
    EXPECT(!has_older, "a deleted key has come back on %s, from before %" PRIu64,
           reading->site->name, missing->offset);
    watch_count(SIGHT_EXPIRED_TOMBSTONE);
}

static void judge(struct reading *reading)
{
    const struct shelves *shelves = reading->site->world->shelves;
    EXPECT(reading->start == 0 || reading->kind == SHELF_BOUNDED, "%s was trimmed on %s",
           name_of(reading), reading->site->name);
    ARRAY_EACH (ware, &shelves->wares) {
        if (ware->shelf != reading->kind || !ware->is_accepted || ware->offset < reading->start ||
            reading->is_found[ware - shelves->wares.items])
            continue;
        EXPECT(reading->kind == SHELF_COMPACTED, "%s has lost offset %" PRIu64 " on %s",
               name_of(reading), ware->offset, reading->site->name);
        expect_superseded(reading, ware);
        watch_count(SIGHT_COMPACTED);
    }
    free(reading->is_found);
}

/* Objects may overlap each other, and the first file. */
static bool read_batch(struct reading *reading, const char *batch)
{
    struct batch_header header = batch_header_of(batch);
    if (header.base_offset > reading->next || !batch_is_sound(batch))
        return false;
    for (; reading->next < batch_end_offset(batch); reading->next++) {
        struct record record;
        if (batch_record(batch, (uint32_t)(reading->next - header.base_offset), &record))
            note(reading, reading->next, &record);
    }
    return true;
}

static bool read_segment(struct reading *reading, const struct segment_summary *summary)
{
    const struct store *store = &reading->site->machine.node->store;
    struct disk disk = {.fs = store->disk.fs, .logger = store->disk.logger};
    struct archive archive = store_archive(store);
    struct segment_walk walk;
    if (reading->next >= summary->end_offset || summary->end_offset == summary->base_offset)
        return true;
    if (!segment_walk_open(&walk, &disk, &archive, shelves_id(reading->site->world, reading->kind),
                           summary, 64 * KIB))
        return false;
    bool is_whole = segment_walk_seek(&walk, MAX(reading->next, summary->base_offset), 0, 0);
    while (is_whole && reading->next < summary->end_offset) {
        const char *batch = segment_walk_next(&walk);
        is_whole = batch && read_batch(reading, batch);
    }
    segment_walk_close(&walk);
    watch_add(SIGHT_READ_PACK, summary->form == SEGMENT_PACKED);
    watch_add(SIGHT_READ_OBJECT, summary->form == SEGMENT_OFFLOADED);
    return is_whole;
}

static bool read_copy(struct reading *reading)
{
    const struct log *log = log_of(reading->site, reading->kind);
    ARRAY_EACH (segment, &log->segments) {
        struct segment_summary flushed = log_flushed_part(log, segment);
        if (!read_segment(reading, &flushed))
            return false;
    }
    ARRAY_EACH (batch, &log->tail) {
        if (!read_batch(reading, batch->bytes))
            return false;
    }
    return reading->next == log->next_offset;
}

bool shelves_copy_is_whole(struct site *site, enum shelf_kind kind)
{
    struct reading reading = begin(site, kind);
    bool is_whole = read_copy(&reading);
    free(reading.is_found);
    return is_whole;
}

static void audit_files(struct world *world, enum shelf_kind kind)
{
    const struct placement *placement =
        placement_of(world_catalogue(world), shelves_id(world, kind));
    SITES_EACH (site, world) {
        if (!placement_has(placement, site->machine.node->broker.self))
            continue;
        struct reading reading = begin(site, kind);
        EXPECT(read_copy(&reading), "the copy of %s on %s lacks offset %" PRIu64, name_of(&reading),
               site->name, reading.next);
        judge(&reading);
    }
}

/* Each copy compacts by itself, so an earlier owner may have removed it. */
static bool may_be_skipped(const struct shelves *shelves, const struct ware *skipped)
{
    if (skipped->shelf != SHELF_COMPACTED)
        return false;
    ARRAY_EACH (ware, &shelves->wares) {
        if (ware->shelf == skipped->shelf && ware->key == skipped->key && !ware->is_refused &&
            (!ware->is_placed || ware->offset > skipped->offset))
            return true;
    }
    return skipped->is_tombstone &&
           shelves->items[SHELF_COMPACTED].config.settings[TOPIC_RETENTION_MS];
}

static void on_replayed(struct replay_command *command, enum broker_result result,
                        const struct message *message)
{
    struct replay_request *request = CONTAINER_OF(command, struct replay_request, command);
    struct reading *reading = request->reading;
    reading->site->world->open_requests--;
    EXPECT(message || (result == BROKER_GONE && reading->kind == SHELF_COMPACTED),
           "the replay of offset %" PRIu64 " of %s ends with %d", command->offset, name_of(reading),
           result);
    const struct ware *ware = message ? note(reading, command->offset, &message->record) : NULL;
    EXPECT(!ware || ware->was_delivered || may_be_skipped(reading->site->world->shelves, ware),
           "offset %" PRIu64 " of %s was never delivered", command->offset, name_of(reading));
    free(request);
}

static void audit_replays(struct world *world, enum shelf_kind kind)
{
    struct reading reading = begin(shelves_owner(world, kind), kind);
    for (; reading.next < log_of(reading.site, kind)->high_watermark; reading.next++) {
        struct replay_request *request = NEW(struct replay_request);
        *request = (struct replay_request){
            {shelves_id(world, kind).topic_id, 0, reading.next, .done = on_replayed}, &reading};
        world->open_requests++;
        gateway_replay(&site_touch(reading.site)->gateway, &request->command);
    }
    audit_await_answers(world);
    watch_add(SIGHT_SWEEP, reading.start > 0);
    judge(&reading);
}

static void drain(struct world *world, enum shelf_kind kind)
{
    for (uint64_t end_ms = world->now_ms + PATIENCE_MS;; world_run(world, 1)) {
        const struct partition *partition =
            site_partition(shelves_owner(world, kind), shelves_id(world, kind));
        if (leases_frontier(&partition_share(partition)->leases) >= partition->log.high_watermark)
            return;
        EXPECT(world->now_ms < end_ms, "%s cannot be drained", partition->topic->config->name);
        shelves_consume(world_pick(world, site_is_serving), kind);
        audit_await_answers(world);
    }
}

/* These give NULL, or the work that is still to be done. */

static const char *offload_left(struct world *world, enum shelf_kind kind)
{
    if (world->shelves->items[kind].is_deleted)
        return NULL;
    const struct site *owner = shelves_owner(world, kind);
    const struct log *log = log_of(owner, kind);
    uint64_t allowance = world->shelves->items[kind].config.settings[TOPIC_OFFLOAD] - OFFLOAD_ON;
    /* The open segment may grow a little before the owner looks again. */
    if (log->segments.count &&
        log_size_bytes(log) > allowance + ARRAY_LAST(&log->segments)->summary.size)
        return "a segment is not offloaded";
    struct path folder = layout_object_folder(owner->machine.node->catalogue.cluster_id, log->id);
    ARRAY_EACH (object, &world->objects.stored) {
        struct slice name = slice_of(object->name.text);
        uint64_t end;
        if (slice_starts_with(name, slice_of(folder.text)) &&
            layout_parse_object(slice_after(name, strlen(folder.text)), &end) &&
            end <= log->start_offset)
            return "an object outlives its trim";
    }
    return NULL;
}

static const char *upkeep_left(struct world *world)
{
    SITES_EACH (site, world) {
        const struct store *store = &site->machine.node->store;
        if (store->rewriter.lane.busy || store->offloader.lane.busy)
            return "a rewrite is under way";
    }
    const char *left = offload_left(world, SHELF_OFFLOADED);
    return left ? left : offload_left(world, SHELF_BOUNDED);
}

static void await_upkeep(struct world *world)
{
    uint64_t end_ms = world->now_ms + PATIENCE_MS;
    for (const char *left; (left = upkeep_left(world)); world_run(world, 250))
        EXPECT(world->now_ms < end_ms, "the upkeep does not end: %s", left);
}

static void audit(struct world *world)
{
    world_heal(world);
    audit_convergence(world);
    await_upkeep(world);
    for (enum shelf_kind kind = 0; kind < SHELF_KINDS; kind++) {
        if (world->shelves->items[kind].is_deleted)
            continue;
        drain(world, kind);
        audit_replays(world, kind);
        audit_files(world, kind);
    }
}

void shelves_audit_and_end(struct world *world)
{
    world->objects.fault_odds = 0;
    audit(world);
    SITES_EACH (site, world)
        site_cut_power(site);
    audit(world);
    watch_add(SIGHT_FALSE_UPLOAD, world->objects.false_successes);
    world_free(world);
}
