#include "sim/cluster/harms.h"

#include "base/duration.h"
#include "cluster/consensus_parts.h"
#include "cluster/controller.h"
#include "sim/cluster/api/relics.h"
#include "sim/cluster/api/shop.h"
#include "sim/cluster/clocks.h"
#include "sim/cluster/faults.h"
#include "store/layout.h"

/* Less in all than the longest window for ids. */
#define CLOCKS_GAIN_MS_MAX (TOPIC_DEDUP_WINDOW_MS_MAX / 4)

static bool crash(UNUSED struct nemesis *nemesis, struct site *site)
{
    bool was_up = site->machine.node;
    faults_crash(site);
    return was_up;
}

static bool cut_all_power(struct nemesis *nemesis, UNUSED struct site *site)
{
    SITES_EACH (each, nemesis->world)
        site_cut_power(each);
    SITES_EACH (each, nemesis->world) {
        if (!world_one_in(nemesis->world, 4))
            site_boot(each);
    }
    return true;
}

static bool cut_power_in_recovery(struct nemesis *nemesis, struct site *site)
{
    (world_one_in(nemesis->world, 2) ? site_kill : site_cut_power)(site);
    sim_disk_stop_after(site->machine.disk, 1 + world_draw(nemesis->world, 20));
    if (site_try_boot(site))
        return false;
    site->may_fail_sync = false;
    site_cut_power(site);
    site_boot(site);
    return true;
}

/* The next process finds what was never synced, and serves before the power fails. */
static bool die_on_unsynced_bytes(struct nemesis *nemesis, struct site *site)
{
    struct world *world = nemesis->world;
    site->keeps_power = true;
    bool has_died = faults_stop_disk(site, 1 + world_draw(world, 6), 200);
    site->keeps_power = false;
    if (!has_died || !site->is_enlisted)
        return false;
    site_boot(site);
    world_run(world, world_draw(world, 600));
    if (site->is_enlisted)
        site_cut_power(site);
    return true;
}

/* The sight is counted when the node stops for it. */
static bool fail_a_sync(struct nemesis *nemesis, struct site *site)
{
    faults_fail_sync(site, 1 + world_draw(nemesis->world, 12));
    return false;
}

static bool stop(UNUSED struct nemesis *nemesis, struct site *site)
{
    bool was_running = site_is_running(site);
    faults_stop(site);
    return was_running;
}

static bool pause_process(struct nemesis *nemesis, struct site *site)
{
    world_trace(nemesis->world, "%s is paused", site->name);
    site->is_paused = site->machine.node != NULL;
    return site->is_paused;
}

static bool cut_network(struct nemesis *nemesis, UNUSED struct site *site)
{
    faults_partition(nemesis->world);
    return true;
}

static bool break_channel(UNUSED struct nemesis *nemesis, struct site *site)
{
    socket_break_channel(site->socket);
    return site->socket->channels.count > 0;
}

static bool slow_disk(UNUSED struct nemesis *nemesis, struct site *site)
{
    faults_slow_disk(site);
    return true;
}

static bool hang_disk(struct nemesis *nemesis, struct site *site)
{
    world_trace(nemesis->world, "the disk of %s hangs", site->name);
    site->is_disk_hung = true;
    return true;
}

static bool fill_disk(UNUSED struct nemesis *nemesis, struct site *site)
{
    faults_fill_disk(site);
    return true;
}

static bool take_descriptors(struct nemesis *nemesis, struct site *site)
{
    if (!site->machine.node)
        return false;
    world_trace(nemesis->world, "%s runs out of descriptors", site->name);
    sim_disk_fail_opens(site->machine.disk, 1 + world_draw(nemesis->world, 6));
    site->lacks_descriptors = true;
    if (site->front)
        front_lack_descriptors(site->front, world_draw(nemesis->world, 1500));
    return true;
}

static bool step_clock(struct nemesis *nemesis, struct site *site)
{
    struct world *world = nemesis->world;
    int64_t ms = (int64_t)world_draw(world, world_one_in(world, 3) ? 2 * MS_PER_HOUR : 3000);
    if (world->clocks.gained_ms > CLOCKS_GAIN_MS_MAX ||
        world->clocks.least_lead_ms < -CLOCKS_GAIN_MS_MAX)
        return false;
    clocks_step(world, world_one_in(world, 2) ? site : NULL, world_one_in(world, 2) ? ms : -ms);
    return true;
}

static bool start_second_process(UNUSED struct nemesis *nemesis, struct site *site)
{
    if (!machine_is_well(&site->machine) || site->lacks_descriptors)
        return false;
    machine_expect_refusal(&site->machine, "in use by another process");
    return true;
}

static bool start_on_newer_format(struct nemesis *nemesis, struct site *site)
{
    (world_one_in(nemesis->world, 2) ? site_kill : site_cut_power)(site);
    return faults_try_newer_format(site);
}

static bool run_check(struct nemesis *nemesis, struct site *site)
{
    (world_one_in(nemesis->world, 2) ? site_kill : site_cut_power)(site);
    return faults_check(site, false);
}

static bool run_repair(UNUSED struct nemesis *nemesis, struct site *site)
{
    site_cut_power(site);
    return site->may_be_damaged && faults_check(site, true);
}

static bool send_bad_clients(struct nemesis *nemesis, struct site *site)
{
    struct world *world = nemesis->world;
    world->shop->bad_clients += 1 + world_draw(world, 6);
    while (world->shop->bad_clients && site_is_serving(site) && !site->is_stopping &&
           !world_one_in(world, 4))
        shop_act(site);
    return true;
}

static bool damage_relic(struct nemesis *nemesis, UNUSED struct site *site)
{
    bool is_found = false;
    SITES_EACH (each, nemesis->world) {
        if (!relics_damage(each))
            continue;
        is_found = true;
        /* Or its cache may hide the damage. */
        if (world_one_in(nemesis->world, 2))
            site_cut_power(each);
    }
    return is_found;
}

/* The others must be a cluster without it, and without one that is leaving or has just left. */
static bool can_lose_its_vote(const struct site *site)
{
    const struct site *leader = world_leader(site->world);
    if (!leader || site == site->world->leaver)
        return false;
    const struct node *node = leader->machine.node;
    /* They may not have heard yet that they are voters. */
    if (site == leader && consensus_status(node->consensus).is_reconfiguring)
        return false;
    unsigned others = 0;
    MEMBERS_EACH (member, &node->catalogue) {
        const struct site *other = world_member(site->world, &node->catalogue, member->number);
        others += other != site && other != site->world->leaver &&
                  controller_is_voter(&node->cluster, member->number);
    }
    return others > consensus_status(node->consensus).voters / 2;
}

static bool wipe_disk(struct nemesis *nemesis, struct site *site)
{
    if (!can_lose_its_vote(site))
        return false;
    image_free(&nemesis->image);
    buffer_free(&nemesis->old_metadata);
    faults_replace_disk(site);
    return true;
}

static bool stop_to_lose_metadata(struct nemesis *nemesis, struct site *site)
{
    if (!can_lose_its_vote(site))
        return false;
    site_cut_power(site);
    /* It is admitted anew, and would then be refused with that. */
    buffer_free(&nemesis->old_metadata);
    return true;
}

static bool damage_metadata(struct nemesis *nemesis, struct site *site)
{
    if (!stop_to_lose_metadata(nemesis, site))
        return false;
    site->may_be_damaged = true;
    return faults_damage_metadata(site);
}

static bool delete_metadata(struct nemesis *nemesis, struct site *site)
{
    return stop_to_lose_metadata(nemesis, site) && faults_replace_metadata(site, (struct slice){0});
}

/* Raft cannot tell what it has forgotten, so each other node must have synced all of that. */
static bool can_forget_entries(void *context)
{
    const struct site *site = context;
    const struct site *leader = world_leader(site->world);
    if (!site_is_serving(site) || site == leader || !can_lose_its_vote(site))
        return false;
    struct consensus_status own = consensus_status(site->machine.node->consensus);
    SITES_EACH (other, site->world) {
        if (!site_is_serving(other))
            return false;
        const struct consensus *consensus = other->machine.node->consensus;
        struct consensus_status status = consensus_status(consensus);
        if (status.term != own.term || status.applied != own.applied ||
            consensus->writes_done < consensus->writes_taken || consensus->unwritten.records.size)
            return false;
    }
    return true;
}

/* With a copy from such a time it would lead alone. */
static bool may_be_sole_voter(const struct site *site)
{
    if (site->world->founder_count > 1 || site != site->world->sites)
        return false;
    if (!site->machine.node)
        return true;
    struct consensus_status status = consensus_status(site->machine.node->consensus);
    return status.voters == 1 || status.is_reconfiguring;
}

static bool bring_old_metadata_back(struct nemesis *nemesis, struct site *site)
{
    struct buffer *old = &nemesis->old_metadata;
    if (old->size == 0 && !may_be_sole_voter(site)) {
        sim_disk_read_file(site->machine.disk, LAYOUT_METADATA_LOG, old);
        nemesis->old_dismissals = site->dismissals;
        world_run(nemesis->world, world_draw(nemesis->world, 1500));
    }
    if (old->size == 0 || !world_run_until(nemesis->world, can_forget_entries, site, 300))
        return false;
    /* With that of a removed member it would rightly be refused. */
    bool is_its_own = nemesis->old_dismissals == site->dismissals;
    if (is_its_own) {
        site_cut_power(site);
        faults_replace_metadata(site, buffer_slice(old));
    }
    buffer_free(old);
    return is_its_own;
}

static bool rot_segment(struct nemesis *nemesis, struct site *site)
{
    static const char *const parts[] = {".segment", ".segment", ".pack", ".index"};
    if (world_one_in(nemesis->world, 2))
        site_cut_power(site);
    return faults_harm_file(site, parts[world_draw(nemesis->world, COUNT_OF(parts))]);
}

static bool damage_checkpoint(UNUSED struct nemesis *nemesis, struct site *site)
{
    site_cut_power(site);
    return faults_harm_file(site, LAYOUT_CHECKPOINTS "/");
}

/* Damage to its end looks like a write that was never finished. */
static bool damage_journal(UNUSED struct nemesis *nemesis, struct site *site)
{
    site_cut_power(site);
    world_forget_acks(site, 0);
    return faults_harm_file(site, ".journal");
}

static bool misdirect_write(struct nemesis *nemesis, struct site *site)
{
    bool is_journal = world_one_in(nemesis->world, 2);
    site_cut_power(site);
    if (is_journal)
        world_forget_acks(site, 0);
    return faults_misdirect_write(site, is_journal ? ".journal" : ".segment");
}

static bool lose_tail(struct nemesis *nemesis, struct site *site)
{
    if (nemesis->image.paths.size == 0) {
        nemesis->image = image_take(site);
        world_run(nemesis->world, world_draw(nemesis->world, 500));
        if (!site->is_enlisted || world_one_in(nemesis->world, 2))
            return false;
    }
    site_cut_power(site);
    world_forget_acks(site, nemesis->image.taken_ms - ACK_WINDOW_MS);
    image_restore(&nemesis->image, site);
    return true;
}

const struct harm harms[] = {
    {crash, SIGHT_CRASH, DECAY_NONE, 0},
    {cut_all_power, SIGHT_BLACKOUT, DECAY_NONE, 0},
    {cut_power_in_recovery, SIGHT_BROKEN_RECOVERY, DECAY_NONE, 0},
    {die_on_unsynced_bytes, SIGHT_UNSYNCED_BYTES, DECAY_NONE, 0},
    {fail_a_sync, SIGHT_FAILED_SYNC, DECAY_NONE, 0},
    {stop, SIGHT_STOP, DECAY_NONE, 0},
    {pause_process, SIGHT_PAUSE, DECAY_NONE, 0},
    {cut_network, SIGHT_CUT, DECAY_NONE, 0},
    {break_channel, SIGHT_BROKEN_CHANNEL, DECAY_NONE, 0},
    {slow_disk, SIGHT_SLOW_DISK, DECAY_NONE, 0},
    {hang_disk, SIGHT_HUNG_DISK, DECAY_NONE, 0},
    {fill_disk, SIGHT_FULL_DISK, DECAY_NONE, 0},
    {take_descriptors, SIGHT_NO_DESCRIPTORS, DECAY_NONE, 0},
    {step_clock, SIGHT_CLOCK_STEP, DECAY_NONE, 0},
    {start_second_process, SIGHT_SECOND_PROCESS, DECAY_NONE, FEATURE_MEDDLING},
    {start_on_newer_format, SIGHT_NEWER_FORMAT, DECAY_NONE, FEATURE_MEDDLING},
    {run_check, SIGHT_CHECK, DECAY_NONE, FEATURE_MEDDLING},
    {send_bad_clients, SIGHT_BAD_CLIENTS, DECAY_NONE, FEATURE_SHOP},
    {damage_relic, SIGHT_DAMAGED_RELIC, DECAY_NONE, FEATURE_RELICS},
    {wipe_disk, SIGHT_WIPED_DISK, DECAY_WHOLE, 0},
    {damage_metadata, SIGHT_DAMAGED_METADATA, DECAY_WHOLE, 0},
    {delete_metadata, SIGHT_MISSING_METADATA, DECAY_WHOLE, FEATURE_MEDDLING},
    {bring_old_metadata_back, SIGHT_STALE_METADATA, DECAY_WHOLE, FEATURE_MEDDLING},
    {rot_segment, SIGHT_ROT, DECAY_ANY, 0},
    {damage_checkpoint, SIGHT_DAMAGED_CHECKPOINT, DECAY_ANY, 0},
    {damage_journal, SIGHT_DAMAGED_JOURNAL, DECAY_ANY, 0},
    {misdirect_write, SIGHT_MISDIRECTED_WRITE, DECAY_ANY, 0},
    {lose_tail, SIGHT_FORGETFUL_DISK, DECAY_ANY, 0},
    {run_repair, SIGHT_OFFLINE_REPAIR, DECAY_ANY, FEATURE_MEDDLING},
};

const size_t harm_count = COUNT_OF(harms);
_Static_assert(COUNT_OF(harms) <= NEMESIS_FAULTS_MAX, "each has a weight");
