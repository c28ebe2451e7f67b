/* site.c: the life of one machine in the cluster. */
#include <errno.h>
#include <zstd.h>

#include "sim/cluster/api/ocean.h"
#include "sim/cluster/watch.h"

bool site_is_enlisted(const struct site *site)
{
    return site->is_enlisted;
}

bool site_is_running(const struct site *site)
{
    return site->machine.node && !site->is_paused;
}

bool site_is_serving(const struct site *site)
{
    return site_is_running(site) && node_is_serving(site->machine.node);
}

struct partition *site_partition(const struct site *site, struct partition_id id)
{
    const struct node *node = site->machine.node;
    return node && node_is_serving(node) ? broker_partition(&node->broker, id) : NULL;
}

struct node *site_touch(struct site *site)
{
    site->has_input = true;
    return site->machine.node;
}

static bool is_staying(const struct site *site)
{
    return site->is_enlisted && site != site->world->leaver;
}

/* The first start of a founder is as its operator wrote it down. Any later one names a member. */
static void choose_way_in(struct site *site, bool founds)
{
    struct world *world = site->world;
    struct site *member = NULL;
    while (!founds && (!member || member == site))
        member = world_pick(world, is_staying);
    static const char *const others[] = {"another"};
    bool is_listed = (size_t)(site - world->sites) < world->founder_count;
    site->options = (struct cluster_options){
        .name = site->name,
        .address = site->address,
        .url = "",
        .rack = site->rack,
        .peers = world->founders,
        .peer_count = world->founder_count > 1 && (is_listed || founds) ? world->founder_count : 0,
        .founders = others,
        .founder_count = !founds,
        .join = member ? member->address : "",
        .dead_after_ms = world->dead_after_ms,
        .move_bytes_per_second = world->move_bytes_per_second,
    };
    site->machine.parts.consensus.awaits_others = member || site->options.peer_count;
}

static void equip_for_rewrites(struct site *site)
{
    struct world *world = site->world;
    struct node_parts *parts = &site->machine.parts;
    parts->objects = &world->objects.objects;
    parts->limits.broker.segment_bytes = KIB << world_draw(world, 4);
    bool may_compress = !world->recipe.features || world_uses(world, FEATURE_COMPRESSION);
    parts->limits.broker.compression = may_compress && !world_one_in(world, 3);
}

void site_enlist(struct site *site)
{
    struct world *world = site->world;
    struct machine *machine = &site->machine;
    bool founds = world->ledger.tick == 0 && (size_t)(site - world->sites) < world->founder_count;
    machine_init(machine, prng_next(&world->prng));
    machine->steady_us = world->now_ms * 1000;
    machine->wall_offset_ms += site->clock_lead_ms;
    world_give_master_key(world, machine);
    machine->parts.consensus.node_id = site->name;
    machine->parts.consensus.snapshot_interval_ms = 200;
    machine->cluster = &site->options;
    machine->network = &site->socket->network;
    choose_way_in(site, founds);
    if (world->recipe.rewrites)
        equip_for_rewrites(site);
    site->is_enlisted = true;
    site->disk_delay_ms = world_draw(world, DISK_DELAY_MS + 1);
    site_boot(site);
}

void site_dismiss(struct site *site)
{
    site_kill(site);
    machine_free(&site->machine);
    buffer_free(&site->lone_paths);
    site->dismissals++;
    site->is_enlisted = site->has_joined = site->may_fail_sync = false;
}

/* A node without metadata must be told of a member, and the one that it was told of may be none. */
static void renew_way_in(struct site *site)
{
    const struct site *member = NULL;
    SITES_EACH (other, site->world) {
        if (other == site || !other->has_joined || !is_staying(other))
            continue;
        if (!member || other->address == site->options.join)
            member = other;
    }
    if (!member || !site->world->recipe.features || !(*site->options.join || site->has_joined))
        return;
    site->options.join = member->address;
    site->machine.parts.consensus.awaits_others = true;
}

bool site_try_boot(struct site *site)
{
    if (site->machine.node)
        return true;
    world_trace(site->world, "%s starts", site->name);
    renew_way_in(site);
    site->seen_install = 0;
    site->socket->is_plugged = true;
    site->socket->is_plugged = machine_boot(&site->machine);
    const struct node *node = site->machine.node;
    /* It would distrust all its copies, and if each node did, none could lead. */
    EXPECT(!node || site->may_be_damaged || node->store.stats.damaged_journal_units == 0,
           "%s takes its sound disk for damaged", site->name);
    struct ocean *ocean = site->world->ocean;
    site->booted_tick = site->world->ledger.tick;
    if (node && world_uses(site->world, FEATURE_SHOP))
        site->front =
            front_open(site->world, &site->machine,
                       ocean ? &ocean->harbours[site - site->world->sites].way_out : NULL);
    return node != NULL;
}

/* False if it has stopped for a failed sync, and may be started again. */
static bool boot_or_give_up(struct site *site)
{
    if (site_try_boot(site))
        return true;
    /* What it saves from damage, it must write down before it serves. */
    if (site->may_be_damaged && site->is_disk_full && site->machine.boot_error.code == ENOSPC)
        return true;
    EXPECT(site->may_fail_sync && strstr(site->machine.boot_error.text, "the sync of"),
           "the recovery of %s failed: %s", site->name, site->machine.boot_error.text);
    site->may_fail_sync = false;
    return false;
}

void site_boot(struct site *site)
{
    while (!boot_or_give_up(site))
        watch_count(SIGHT_FAILED_SYNC);
}

static void end_process(struct site *site, bool is_power_cut)
{
    if (!site->machine.node)
        return;
    world_trace(site->world, "%s %s", site->name, is_power_cut ? "loses power" : "is killed");
    watch_end(site);
    socket_unplug(site->socket, is_power_cut);
    if (site->front)
        front_kill(site->front);
    else
        machine_kill(&site->machine);
    site->front = NULL;
    site->is_paused = site->is_stopping = site->may_fail_sync = false;
}

void site_kill(struct site *site)
{
    end_process(site, false);
}

void site_cut_power(struct site *site)
{
    end_process(site, true);
    sim_disk_power_cut(site->machine.disk);
    site->has_lost_power = true;
}

static void excuse_compressed(struct ledger *ledger, struct slice bytes)
{
    static const char magic[] = {'\x28', '\xb5', '\x2f', '\xfd'};
    static char block[256 * KIB];
    for (const char *at; bytes.size && (at = memmem(bytes.data, bytes.size, magic, sizeof magic));
         bytes = slice_after(bytes, sizeof magic)) {
        bytes = slice_after(bytes, (size_t)(at - bytes.data));
        size_t size = ZSTD_findFrameCompressedSize(at, bytes.size);
        if (!ZSTD_isError(size))
            size = ZSTD_decompress(block, sizeof block, at, size);
        if (!ZSTD_isError(size))
            ledger_excuse(ledger, (struct slice){block, size});
    }
}

size_t site_excuse_files(struct site *site, const char *part)
{
    struct buffer paths = {0};
    struct buffer content = {0};
    size_t count = 0;
    sim_disk_list_files(site->machine.disk, &paths);
    for (struct slice rest = buffer_slice(&paths); rest.size;) {
        const char *path = slice_cut(&rest, '\0').data;
        if (!strstr(path, part))
            continue;
        sim_disk_read_file(site->machine.disk, path, &content);
        ledger_excuse(&site->world->ledger, buffer_slice(&content));
        excuse_compressed(&site->world->ledger, buffer_slice(&content));
        count++;
    }
    buffer_free(&paths);
    buffer_free(&content);
    return count;
}
