/* queue.c: makes the queue, and watches who serves it. */
#include "sim/cluster/queue.h"

#include "base/memory.h"
#include "broker/groups/group.h"
#include "meta/groups.h"
#include "meta/placement.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/watch.h"

#define FILTER "{\"field\":\"colour\",\"op\":\"!=\",\"value\":0}"
#define PATIENCE_MS 60000

static uint64_t draw_id(struct world *world)
{
    return prng_next(&world->prng) | 1;
}

static void draw_topic(struct world *world, struct topic_config *config, uint64_t partitions)
{
    config->id = draw_id(world);
    config->settings[TOPIC_PARTITIONS] = partitions;
    config->settings[TOPIC_VISIBILITY_MS] = world->queue->history.visibility_ms;
    config->settings[TOPIC_MAX_IN_FLIGHT] = 4 + world_draw(world, 30);
    config->settings[TOPIC_DEDUP_WINDOW_MS] = TOPIC_DEDUP_WINDOW_MS_MAX;
    operator_draw_copies(world_pick(world, site_is_serving), NULL, config);
    operator_draw_storage(world, NULL, config);
}

void queue_add(struct world *world)
{
    static const char *const names[QUEUE_GROUPS] = {DEFAULT_GROUP_NAME, "one", "two"};
    struct queue *queue = world->queue = NEW(struct queue);
    struct topic_config *jobs = &queue->topics[QUEUE_JOBS];
    struct topic_config *dead = &queue->topics[QUEUE_DEAD];
    queue->history.visibility_ms = 300 + world_draw(world, 1200);
    queue->last_group_ms = world->now_ms + world_draw(world, 8000);
    *jobs = (struct topic_config){.name = "jobs", .is_ordered = true};
    *dead = (struct topic_config){.name = "dead", .is_ordered = world_one_in(world, 4)};
    draw_topic(world, jobs, QUEUE_PARTITIONS);
    draw_topic(world, dead, 1 + world_draw(world, QUEUE_PARTITIONS));
    for (size_t i = 0; i < QUEUE_GROUPS; i++) {
        uint32_t most = queue->history.max_deliveries[i] = 1 + (uint32_t)world_draw(world, 3);
        queue->groups[i] =
            (struct group_config){i ? draw_id(world) : DEFAULT_GROUP_ID, slice_of(names[i]),
                                  .failure.dead_letter = {dead->id, most},
                                  .when = slice_of(i == FILTERED_GROUP ? FILTER : "")};
    }
    jobs->failure = queue->groups[0].failure;
    if (world_one_in(world, 2))
        jobs->failure.retry = (struct retry_policy){30, 200, 2 * PER_MILLE, PER_MILLE / 5};
}

static bool has_jobs(void *context)
{
    const struct world *world = context;
    return world->queue->history.turns.count > 0;
}

struct world *queue_world(uint64_t seed, struct recipe recipe)
{
    struct world *world = world_formed(seed, recipe);
    queue_add(world);
    world->pace_ms = 10 << world_draw(world, 2);
    EXPECT(world_run_until(world, has_jobs, world, PATIENCE_MS), "no job is ever delivered");
    world_run(world, world_draw(world, 1000));
    return world;
}

void queue_free(struct queue *queue)
{
    if (!queue)
        return;
    history_free(&queue->history);
    ARRAY_FREE(&queue->unanswered);
    ARRAY_FREE(&queue->held);
    for (size_t i = 0; i < QUEUE_PARTITIONS; i++)
        ARRAY_FREE(&queue->burials_ms[i]);
    free(queue);
}

static void make_group(struct site *site, const struct group_config *group)
{
    struct buffer positions = {0};
    for (uint32_t i = 0; i < QUEUE_PARTITIONS; i++)
        group_command_put_position(&positions, i, (struct position){draw_id(site->world), 0});
    operator_propose(site,
                     &(struct meta_command){META_PUT_GROUP,
                                            {.id = site->world->queue->topics[QUEUE_JOBS].id},
                                            .group = {*group, true, buffer_slice(&positions)}});
    buffer_free(&positions);
}

void queue_pause(struct site *site, const struct group_config *group, bool is_paused)
{
    operator_propose(site,
                     &(struct meta_command){META_PAUSE_GROUP,
                                            {.id = site->world->queue->topics[QUEUE_JOBS].id},
                                            .group.config = {group->id, .is_paused = is_paused}});
}

bool queue_make(struct site *site)
{
    const struct queue *queue = site->world->queue;
    const struct topic_entry *entry = NULL;
    for (size_t i = QUEUE_TOPICS; i-- > 0;) {
        entry = catalogue_entry(&site->machine.node->catalogue, queue->topics[i].id);
        if (entry)
            continue;
        operator_propose(site, &(struct meta_command){META_CREATE_TOPIC, queue->topics[i],
                                                      .mask = META_ALL_SETTINGS | META_RETRY |
                                                              META_DEAD_LETTER});
        return true;
    }
    size_t count = QUEUE_GROUPS - (site->world->now_ms < queue->last_group_ms);
    for (const struct group_config *group = queue->groups; group < queue->groups + count; group++) {
        const struct group_entry *known = groups_get(entry, group->id);
        if (!known)
            make_group(site, group);
        else if (known->config.is_paused && site->world->now_ms >= queue->resume_ms)
            queue_pause(site, group, false);
        else
            continue;
        return true;
    }
    return false;
}

static void note_upset(const struct site *site, uint32_t partition, uint64_t span_ms, bool is_lossy)
{
    struct world *world = site->world;
    *ARRAY_PUSH(&world->queue->history.upsets) =
        (struct upset){partition, world->now_ms, world->now_ms + span_ms, is_lossy};
}

static void note_writer(struct site *site, uint32_t index, const struct copies *copies)
{
    struct queue_reign *reign = &site->world->queue->reigns[index];
    if (reign->writer == site && reign->epoch == copies->epoch)
        return;
    bool is_move = reign->writer && copies->epoch == reign->epoch;
    bool is_yield = reign->writer && copies->epoch == reign->epoch + 1 && copies->was_yielded;
    world_trace(site->world, "%s takes writes for jobs/%u in epoch %u%s", site->name, index,
                copies->epoch, is_yield ? ", by a yield" : "");
    bool is_contested = reign->writer && reign->writer != site && !is_move;
    if (!is_yield)
        note_upset(site, index, is_contested ? FENCE_MS : 0, !is_move);
    *reign = (struct queue_reign){site, .epoch = copies->epoch};
}

/* False if it is known. */
static bool note_issue(struct site *site, struct place place, const struct lease *lease)
{
    struct history *history = &site->world->queue->history;
    for (size_t i = history->issues.count; i-- > 0;) {
        if (history->issues.items[i].nonce == lease->nonce)
            return false;
    }
    *ARRAY_PUSH(&history->issues) = (struct issue){place, lease->nonce, site->world->now_ms};
    return true;
}

static void note_issues(struct site *site, const struct partition *partition)
{
    uint32_t index = partition->log.id.index;
    struct queue_reign *reign = &site->world->queue->reigns[index];
    for (size_t i = 0; i < QUEUE_GROUPS; i++) {
        const struct group *group = group_find(partition->topic, site->world->queue->groups[i].id);
        if (!group)
            continue;
        bool is_paused =
            groups_get(topic_entry_of(partition->topic->config), group->id)->config.is_paused;
        bool stays_paused = reign->writer == site && reign->is_paused[i] && is_paused;
        ARRAY_EACH (lease, &group->shares.items[index]->leases.entries) {
            if (lease->state == LEASE_HELD &&
                note_issue(site, (struct place){i, index, lease->offset}, lease))
                EXPECT(!stays_paused, "%s leases for a group that is paused", site->name);
        }
        if (reign->writer != site)
            continue;
        watch_add(SIGHT_PAUSED_GROUP, !reign->is_paused[i] && is_paused);
        reign->is_paused[i] = is_paused;
    }
}

static void note_burials(struct site *site, struct partition_id id)
{
    struct queue *queue = site->world->queue;
    const struct partition *partition = site_partition(site, id);
    while (partition && partition_is_owned(partition) &&
           queue->burials_ms[id.index].count < partition->log.high_watermark)
        *ARRAY_PUSH(&queue->burials_ms[id.index]) = site->world->now_ms;
}

void queue_watch(struct site *site)
{
    struct queue *queue = site->world->queue;
    for (struct partition_id id = {queue->topics[QUEUE_JOBS].id, 0}; id.index < QUEUE_PARTITIONS;
         id.index++) {
        const struct partition *partition = site_partition(site, id);
        note_burials(site, (struct partition_id){queue->topics[QUEUE_DEAD].id, id.index});
        if (!partition)
            continue;
        PARTITION_SHARES_EACH (share, partition)
            EXPECT(share->leases.counts[LEASE_LEAVING] || !share->partings.count,
                   "%s keeps memory for dead letters that have left", site->name);
        const struct copies *copies = &placement_of(&site->machine.node->catalogue, id)->copies;
        if (!partition_takes_writes(partition))
            continue;
        if (copies->epoch >= queue->reigns[id.index].epoch)
            note_writer(site, id.index, copies);
        note_issues(site, partition);
        queue->has_committed[id.index] |= partition->log.high_watermark > 0;
    }
}

bool queue_has_committed(const struct queue *queue, enum queue_topic topic, uint32_t index)
{
    return topic == QUEUE_JOBS ? queue->has_committed[index] : queue->burials_ms[index].count > 0;
}

void queue_watch_end(const struct site *site)
{
    struct queue *queue = site->world->queue;
    for (uint32_t i = 0; i < QUEUE_PARTITIONS; i++) {
        if (queue->reigns[i].writer != site)
            continue;
        note_upset(site, i, 0, true);
        queue->reigns[i].writer = NULL;
    }
}
