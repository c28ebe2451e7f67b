/* operator_copies.c: chooses how many copies a topic has, and promotes one by hand. */
#include "meta/placement.h"
#include "sim/cluster/api/relics.h"
#include "sim/cluster/api/shop.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/queue.h"
#include "sim/cluster/watch.h"

/* Without the one that leaves, or its drain could never end. */
static uint32_t count_hosts(const struct site *site)
{
    const struct site *leaver = site->world->leaver;
    uint32_t count = 0;
    MEMBERS_EACH (member, &site->machine.node->catalogue)
        count += member_can_receive(member) && !(leaver && slice_is(member->name, leaver->name));
    return count;
}

static uint64_t draw_floor(struct world *world, unsigned floors, uint32_t replicas)
{
    unsigned floor;
    do
        floor = 1U << world_draw(world, 3);
    while (!(floor & floors));
    if ((floors & FLOOR_MAJORITY) && world_one_in(world, 3))
        floor = FLOOR_MAJORITY;
    return floor == FLOOR_ONE ? 1 : floor == FLOOR_ALL ? replicas : 0;
}

void operator_draw_copies(const struct site *site, const struct ledger_topic *topic,
                          struct topic_config *config)
{
    static const uint32_t counts[] = {1, 1, 2, 3, 3, 5};
    struct world *world = site->world;
    const struct recipe *recipe = &world->recipe;
    if (!recipe->most_copies || (recipe->has_single_sources && topic && topic->role == ROLE_SOURCE))
        return;
    bool must_be_safe = recipe->risks_loss && !topic;
    uint32_t most = MIN(recipe->most_copies, count_hosts(site));
    uint32_t replicas = counts[world_draw(world, COUNT_OF(counts))];
    replicas = MAX(MIN(replicas, most), MAX(recipe->fewest_copies, must_be_safe ? 2 : 1));
    world->most_copies = MAX(world->most_copies, replicas);
    config->settings[TOPIC_REPLICAS] = replicas;
    config->settings[TOPIC_MIN_IN_SYNC] =
        draw_floor(world, must_be_safe ? FLOORS_SAFE : recipe->floors, replicas);
}

void operator_note_copies(struct ledger_topic *topic, const struct topic_config *config)
{
    topic->was_single |= topic_replicas(config) == 1;
    topic->was_replicated |= topic_replicas(config) > 1;
    topic->had_floor_of_one |= topic->was_single || config->settings[TOPIC_MIN_IN_SYNC] == 1;
}

void operator_change_copies(struct site *site, uint64_t topic_id)
{
    const struct topic_entry *entry = catalogue_entry(&site->machine.node->catalogue, topic_id);
    struct ledger_topic *topic = ledger_find_topic(&site->world->ledger, topic_id);
    struct meta_command command = {META_UPDATE_TOPIC,
                                   {.id = topic_id},
                                   .mask = 1U << TOPIC_REPLICAS | 1U << TOPIC_MIN_IN_SYNC};
    /* A family's topic whose maker has yet to hear of it. */
    if (!topic && !operator_is_done(site->world))
        return;
    operator_draw_copies(site, topic, &command.topic);
    if (!command.topic.settings[TOPIC_REPLICAS])
        return;
    world_trace(site->world, "%s is to have %u copies, and a floor of %" PRIu64,
                entry ? entry->config.name : "a topic", topic_replicas(&command.topic),
                command.topic.settings[TOPIC_MIN_IN_SYNC]);
    if (topic)
        operator_note_copies(topic, &command.topic);
    operator_propose(site, &command);
}

/* A node that dies while it joins comes back as another, and so loses a copy that is new. So any
 * partition that has committed nothing may need this. */
static void promote(struct site *site, struct partition_id id, bool may_need_it)
{
    struct world *world = site->world;
    const struct catalogue *catalogue = &site->machine.node->catalogue;
    const struct placement *placement = placement_of(catalogue, id);
    const struct copies *copies = placement ? &placement->copies : NULL;
    if (!copies || !copies->is_leaderless || copies_count(copies, STANDING_ELIGIBLE))
        return;
    const char *name = catalogue_entry(catalogue, id.topic_id)->config.name;
    EXPECT(may_need_it, "%s/%u has no copy that can lead", name, id.index);
    struct placement wanted = {.owner = copies->items[world_draw(world, copies->count)].member};
    world_trace(world, "a copy of %s/%u is promoted", name, id.index);
    operator_propose(site, &(struct meta_command){META_PROMOTE, .move = {id, .placement = wanted}});
}

void operator_promote(struct site *site)
{
    const struct world *world = site->world;
    ARRAY_EACH (family, &world->ledger.families) {
        for (int role = 0; role < ROLES && !(*family)->is_ended; role++) {
            const struct ledger_topic *topic = &(*family)->topics[role];
            bool may_lose = world->may_lose && topic->had_floor_of_one;
            for (struct partition_id id = {topic->id, 0}; id.index < PARTITIONS_MAX; id.index++)
                promote(site, id, may_lose || !topic->partitions[id.index].has_committed);
        }
    }
    for (enum queue_topic topic = 0; world->queue && topic < QUEUE_TOPICS; topic++) {
        for (struct partition_id id = {world->queue->topics[topic].id, 0};
             id.index < QUEUE_PARTITIONS; id.index++)
            promote(site, id, !queue_has_committed(world->queue, topic, id.index));
    }
    for (uint32_t i = 0; world->shop && i < SHOP_PARTITIONS; i++)
        promote(site, (struct partition_id){world->shop->topic.id, i},
                !shop_has_accepted(world->shop, i));
    for (uint32_t i = 0; world->relics && i < RELIC_PARTITIONS; i++)
        promote(site, (struct partition_id){world->relics->topic_id, i},
                !relics_has_accepted(world->relics, i));
}
