/* shelves_audit.c: rewrites must lose nothing, as clients see it and in each copy's own files. */
#include "base/memory.h"
#include "meta/placement.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/clocks.h"
#include "sim/cluster/copy_walk.h"
#include "sim/cluster/seals.h"
#include "sim/cluster/shelves.h"
#include "sim/cluster/watch.h"

#define PATIENCE_MS 90000

/* One reading of a shelf, from its start to its end. */
struct reading {
    struct site *site;
    enum shelf_kind kind;
    uint64_t start;
    bool *is_found; /* By ware. */
    bool is_opened; /* By a client, who gets nothing that was erased. */
    struct copy_walk walk;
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
    return (struct reading){site, kind, start,
                            .is_found =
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

static bool is_hidden(const struct reading *reading, const struct ware *ware)
{
    return reading->is_opened && seals_is_erased(reading->site->world, ware->key_id);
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
        /* The files show whether it is there. */
        if (is_hidden(reading, ware) && (!ware->is_placed || ware->offset > missing->offset))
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

static void expect_old_if_aged(const struct reading *reading, const struct ware *trimmed)
{
    const struct world *world = reading->site->world;
    uint64_t age_ms = world->shelves->items[trimmed->shelf].config.settings[TOPIC_RETENTION_MS];
    EXPECT(clocks_latest_ms(world) >= trimmed->sent_ms + age_ms,
           "offset %" PRIu64 " of %s was trimmed before its time", trimmed->offset,
           name_of(reading));
    watch_add(SIGHT_AGED, age_ms > 0);
}

static void judge(struct reading *reading)
{
    const struct shelves *shelves = reading->site->world->shelves;
    EXPECT(reading->start == 0 || reading->kind == SHELF_BOUNDED, "%s was trimmed on %s",
           name_of(reading), reading->site->name);
    ARRAY_EACH (ware, &shelves->wares) {
        bool is_found = reading->is_found[ware - shelves->wares.items];
        if (ware->shelf != reading->kind || !ware->is_accepted)
            continue;
        EXPECT(!is_found || !is_hidden(reading, ware),
               "offset %" PRIu64 " of %s can be read after its erase", ware->offset,
               name_of(reading));
        EXPECT(
            ware->delivered_tick || !topic_refuses_when_full(&shelves->items[ware->shelf].config) ||
                seals_is_erased(reading->site->world, ware->key_id),
            "offset %" PRIu64 " of %s was trimmed before its ack", ware->offset, name_of(reading));
        if (ware->is_placed && ware->offset < reading->start)
            expect_old_if_aged(reading, ware);
        if (is_found || ware->offset < reading->start || is_hidden(reading, ware))
            continue;
        EXPECT(reading->kind == SHELF_COMPACTED, "%s has lost offset %" PRIu64 " on %s",
               name_of(reading), ware->offset, reading->site->name);
        expect_superseded(reading, ware);
        watch_count(SIGHT_COMPACTED);
    }
}

static void on_stored(struct copy_walk *walk, const struct record *record)
{
    struct reading *reading = CONTAINER_OF(walk, struct reading, walk);
    const struct ware *ware = note(reading, walk->offset, record);
    EXPECT(record->is_sealed == (ware->key_id != 0), "offset %" PRIu64 " of %s has lost its seal",
           walk->offset, name_of(reading));
}

static void audit_files(struct world *world, enum shelf_kind kind)
{
    const struct placement *placement =
        placement_of(world_catalogue(world), shelves_id(world, kind));
    SITES_EACH (site, world) {
        if (!placement_has(placement, site->machine.node->broker.self))
            continue;
        struct reading reading = begin(site, kind);
        reading.walk = (struct copy_walk){site, shelves_id(world, kind), .visit = on_stored};
        bool is_whole = copy_walk_run(&reading.walk);
        EXPECT(is_whole || site->has_rot, "the copy of %s on %s lacks offset %" PRIu64,
               name_of(&reading), site->name, reading.walk.offset);
        if (is_whole)
            judge(&reading);
        free(reading.is_found);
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
    /* What the drain has acked may go at any time. */
    if (result == BROKER_AGED_OUT && reading->kind == SHELF_BOUNDED) {
        reading->start = MAX(reading->start, command->oldest_offset);
        free(request);
        return;
    }
    EXPECT(message || (result == BROKER_GONE &&
                       (reading->kind == SHELF_COMPACTED || reading->site->world->erases.count)),
           "the replay of offset %" PRIu64 " of %s ends with %d", command->offset, name_of(reading),
           result);
    const struct ware *ware = message ? note(reading, command->offset, &message->record) : NULL;
    EXPECT(!ware ||
               ware->delivered_tick >
                   reading->site->world->shelves->items[reading->kind].seek_tick ||
               may_be_skipped(reading->site->world->shelves, ware),
           "offset %" PRIu64 " of %s was never delivered, or not since a seek", command->offset,
           name_of(reading));
    free(request);
}

static void audit_replays(struct world *world, enum shelf_kind kind)
{
    struct reading reading = begin(shelves_owner(world, kind), kind);
    reading.is_opened = true;
    for (uint64_t offset = reading.start; offset < log_of(reading.site, kind)->high_watermark;
         offset++) {
        struct replay_request *request = NEW(struct replay_request);
        *request = (struct replay_request){
            {shelves_id(world, kind).topic_id, 0, offset, .done = on_replayed}, &reading};
        world->open_requests++;
        gateway_replay(&site_touch(reading.site)->gateway, &request->command);
    }
    audit_await_answers(world);
    watch_add(SIGHT_SWEEP, reading.start > 0);
    judge(&reading);
    free(reading.is_found);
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

/* NULL if it ends, or else what is left. */
static const char *run_upkeep(struct world *world)
{
    uint64_t end_ms = world->now_ms + PATIENCE_MS;
    const char *left;
    while ((left = upkeep_left(world)) && world->now_ms < end_ms)
        world_run(world, 250);
    return left;
}

/* What a deposed leader uploaded late is left for the next day's sweep, too far off to wait for. */
static void hasten_sweep(struct world *world, enum shelf_kind kind)
{
    struct partition *partition =
        site_partition(shelves_owner(world, kind), shelves_id(world, kind));
    if (log_epoch(&partition->log) > 1) {
        partition->chores.swept_until_ms = world->now_ms;
        upkeep_schedule(partition);
    }
}

static void await_upkeep(struct world *world)
{
    const char *left = run_upkeep(world);
    if (left && !world->shelves->items[SHELF_BOUNDED].is_deleted) {
        hasten_sweep(world, SHELF_BOUNDED);
        left = run_upkeep(world);
    }
    EXPECT(!left, "the upkeep does not end: %s", left);
}

void shelves_audit(struct world *world)
{
    await_upkeep(world);
    for (enum shelf_kind kind = 0; kind < SHELF_KINDS; kind++) {
        if (world->shelves->items[kind].is_deleted)
            continue;
        drain(world, kind);
        audit_replays(world, kind);
        audit_files(world, kind);
    }
}
