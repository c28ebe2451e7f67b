#include "sim/cluster/nemesis.h"

#include "base/duration.h"
#include "cluster/controller.h"
#include "meta/placement.h"
#include "sim/cluster/api/ocean.h"
#include "sim/cluster/api/relics.h"
#include "sim/cluster/api/shop.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/clocks.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/watch.h"

/* Less in all than the longest window for ids. */
#define CLOCKS_GAIN_MS_MAX (TOPIC_DEDUP_WINDOW_MS_MAX / 4)

/* Each returns whether it has struck. */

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
    faults_replace_disk(site);
    return true;
}

static bool damage_metadata(UNUSED struct nemesis *nemesis, struct site *site)
{
    if (!can_lose_its_vote(site))
        return false;
    site_cut_power(site);
    site->may_be_damaged = true;
    return faults_damage_metadata(site);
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

/* In the order of their decay. */
static const struct harm {
    bool (*strike)(struct nemesis *nemesis, struct site *site);
    enum sight sight;
    enum decay decay;
    enum feature feature; /* That it needs, or 0. */
} faults[] = {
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
    {start_second_process, SIGHT_SECOND_PROCESS, DECAY_NONE, FEATURE_INTRUDERS},
    {start_on_newer_format, SIGHT_NEWER_FORMAT, DECAY_NONE, FEATURE_INTRUDERS},
    {send_bad_clients, SIGHT_BAD_CLIENTS, DECAY_NONE, FEATURE_SHOP},
    {damage_relic, SIGHT_DAMAGED_RELIC, DECAY_NONE, FEATURE_RELICS},
    {wipe_disk, SIGHT_WIPED_DISK, DECAY_WHOLE, 0},
    {damage_metadata, SIGHT_DAMAGED_METADATA, DECAY_WHOLE, 0},
    {rot_segment, SIGHT_ROT, DECAY_ANY, 0},
    {damage_checkpoint, SIGHT_DAMAGED_CHECKPOINT, DECAY_ANY, 0},
    {damage_journal, SIGHT_DAMAGED_JOURNAL, DECAY_ANY, 0},
    {misdirect_write, SIGHT_MISDIRECTED_WRITE, DECAY_ANY, 0},
    {lose_tail, SIGHT_FORGETFUL_DISK, DECAY_ANY, 0},
};

_Static_assert(COUNT_OF(faults) <= NEMESIS_FAULTS_MAX, "each fault has a weight");

static bool is_possible(const struct world *world, const struct harm *fault, enum decay decay)
{
    return fault->decay <= decay && (!fault->feature || world_uses(world, fault->feature));
}

static const struct harm *fault_of_turn(const struct world *world, enum decay decay, uint64_t turn)
{
    const struct harm *takers[COUNT_OF(faults)];
    size_t count = 0;
    for (const struct harm *fault = faults; fault < faults + COUNT_OF(faults); fault++) {
        if (fault->decay == decay && is_possible(world, fault, decay))
            takers[count++] = fault;
    }
    return count ? takers[turn % count] : NULL;
}

struct nemesis nemesis_draw(struct world *world, enum decay decay, uint64_t turn)
{
    struct nemesis nemesis = {world, .unlucky = world_pick(world, site_is_enlisted)};
    const struct harm *frequent = fault_of_turn(world, decay, turn);
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        /* The relics are there for nothing else. */
        if (&faults[i] == frequent || (world->relics && faults[i].feature == FEATURE_RELICS))
            nemesis.weights[i] = 8;
        else if (is_possible(world, &faults[i], decay) && world_one_in(world, 2))
            nemesis.weights[i] = 1 << world_draw(world, 3);
        nemesis.total_weight += nemesis.weights[i];
    }
    world->board.lost_answer_odds = world_one_in(world, 2) ? 0 : 25 << world_draw(world, 4);
    world->board.stall_odds = world_one_in(world, 2) ? 0 : 1000 << world_draw(world, 3);
    world->objects.fault_odds = world_one_in(world, 2) ? 0 : 8 << world_draw(world, 3);
    world->has_decay = decay != DECAY_NONE;
    if (world->ocean)
        world->ocean->fault_odds = world_one_in(world, 4) ? 0 : 8 << world_draw(world, 3);
    return nemesis;
}

void nemesis_free(struct nemesis *nemesis)
{
    image_free(&nemesis->image);
}

/* Often an end of a move, if there is one. */
static struct site *pick_victim(struct world *world)
{
    const struct catalogue *catalogue = world_catalogue(world);
    struct site *end = NULL;
    if (catalogue && catalogue->moves.count && !world_one_in(world, 3)) {
        const struct placement *placement = placement_of(
            catalogue, catalogue->moves.items[world_draw(world, catalogue->moves.count)]);
        end =
            world_member(world, catalogue,
                         world_one_in(world, 3) ? placement->target : placement_source(placement));
    }
    return end ? end : faults_pick_victim(world);
}

/* So that it holds what no other node has yet. */
static void keep_busy(struct site *site)
{
    for (uint64_t count = world_draw(site->world, 12); count > 0 && site_is_serving(site); count--)
        clients_act(site->world, site);
    for (uint64_t steps = world_draw(site->world, 30); steps > 0; steps--)
        world_step(site->world, site->world->now_ms + 10);
}

void nemesis_strike(struct nemesis *nemesis)
{
    size_t index = 0;
    for (uint64_t lot = world_draw(nemesis->world, nemesis->total_weight);
         lot >= nemesis->weights[index]; index++)
        lot -= nemesis->weights[index];
    const struct harm *fault = &faults[index];
    struct site *site = fault->decay ? nemesis->unlucky : pick_victim(nemesis->world);
    if (world_one_in(nemesis->world, 2))
        keep_busy(site);
    if (site->is_enlisted)
        watch_add(fault->sight, fault->strike(nemesis, site));
}

void nemesis_relent(struct nemesis *nemesis)
{
    struct world *world = nemesis->world;
    uint64_t choice = world_draw(world, 6);
    if (choice == 0)
        world_heal(world);
    else if (choice < 3)
        switchboard_heal(&world->board);
    SITES_EACH (site, world) {
        if (site->is_paused && world_one_in(world, 2))
            faults_resume(site);
        else if (world_one_in(world, 2))
            site_boot(site);
    }
}
