/* operator.c: makes, changes and deletes families of topics. */
#include "sim/cluster/operator.h"

#include <stdio.h>

#include "base/memory.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/watch.h"

/* Each topic, and then the route. They are deleted in the opposite order. */
#define STEPS (ROLES + 1)
#define ROUTE_VERSIONS_MAX 12

struct step_request {
    struct proposal proposal;
    struct site *site;
    struct family *family;
};

/* A command, and the bytes that it points to. */
struct draft {
    struct meta_command command;
    char route_name[16];
    struct buffer ports;
    struct buffer rules;
};

static void free_draft(struct draft *draft)
{
    buffer_free(&draft->ports);
    buffer_free(&draft->rules);
}

static uint64_t draw_id(struct world *world)
{
    return prng_next(&world->prng) | 1;
}

void operator_draw_storage(struct world *world, const struct ledger_topic *topic,
                           struct topic_config *config)
{
    config->is_encrypted = world_uses(world, FEATURE_ENCRYPTION) && world_one_in(world, 2);
    /* What a lost disk excuses is read from its files, which lack what was offloaded. */
    if (world_uses(world, FEATURE_OFFLOAD) && !(topic && world->recipe.risks_loss) &&
        world_one_in(world, 2))
        config->settings[TOPIC_OFFLOAD] = OFFLOAD_ON + 4 * KIB * world_draw(world, 3);
}

static void draft_link(struct world *world, const struct family *family, struct draft *draft)
{
    draft->command.link =
        (struct link_command){family->topics[ROLE_SOURCE].id, draw_id(world),
                              slice_of(draft->route_name), .ports = buffer_slice(&draft->ports)};
}

/* Each try has an id of its own: one whose answer was lost may be applied at any time. */
static void draft_topic(const struct site *site, const struct family *family, enum role role,
                        struct draft *draft)
{
    static const enum acks levels[] = {ACKS_DEFAULT, ACKS_ALL, ACKS_MAJORITY, ACKS_LEADER};
    struct world *world = site->world;
    struct topic_config *config = &draft->command.topic;
    draft->command.kind = META_CREATE_TOPIC;
    draft->command.mask = META_ALL_SETTINGS;
    config->id = draw_id(world);
    (void)snprintf(config->name, sizeof config->name, "t%u-%d", family->name, role);
    config->settings[TOPIC_PARTITIONS] = 1 + world_draw(world, 3) + (role == ROLE_SOURCE);
    config->settings[TOPIC_VISIBILITY_MS] = family->visibility_ms;
    config->settings[TOPIC_MAX_IN_FLIGHT] = 20 + world_draw(world, 200);
    config->settings[TOPIC_ACKS] = levels[world_draw(world, COUNT_OF(levels))];
    operator_draw_copies(site, &family->topics[role], config);
    operator_draw_storage(world, &family->topics[role], config);
    if (role != ROLE_REPLICA && role != ROLE_DELAYED)
        return;
    link_command_put_port(&draft->ports,
                          (struct link_port){draw_id(world), config->id,
                                             role == ROLE_DELAYED ? family->delay_ms : 0});
    draft_link(world, family, draft);
}

/* Each life has its own, since a delete goes by the name, and may be applied at any time. */
static void name_route(const struct family *family, struct draft *draft)
{
    (void)snprintf(draft->route_name, sizeof draft->route_name, "r%zu", family->index);
}

static void draft_route(struct world *world, struct family *family, struct draft *draft)
{
    uint64_t port_count = family->clones ? 2 : 1 + world_draw(world, SINKS);
    uint64_t first = world_draw(world, SINKS);
    buffer_printf(&draft->rules, "{\"from\":\"t%u-0\",\"mode\":\"%s\",\"ports\":{", family->name,
                  family->clones ? "clone" : "round-robin");
    for (uint64_t i = 0; i < port_count; i++) {
        int role = ROLE_SINK + (int)((first + i) % SINKS);
        buffer_printf(&draft->rules, "%s\"p%d\":{\"to\":\"t%u-%d\"}", i ? "," : "", role,
                      family->name, role);
        link_command_put_port(&draft->ports,
                              (struct link_port){draw_id(world), family->topics[role].id, 0});
    }
    buffer_put_text(&draft->rules, "}}");
    draft->command.kind = META_PUT_ROUTE;
    name_route(family, draft);
    draft_link(world, family, draft);
    family->route_versions++;
    world_trace(world, "the route is to be %s", buffer_text(&draft->rules));
    draft->command.rules = buffer_slice(&draft->rules);
}

static void draft_step(const struct site *site, struct family *family, struct draft *draft)
{
    struct world *world = site->world;
    unsigned step = family->steps_done;
    if (step < ROLES) {
        draft_topic(site, family, (enum role)step, draft);
    } else if (step == ROLES) {
        draft_route(world, family, draft);
    } else if (step == STEPS) {
        name_route(family, draft);
        draft->command.kind = META_DELETE_ROUTE;
        draft_link(world, family, draft);
    } else {
        draft->command.kind = META_DELETE_TOPIC;
        draft->command.topic.id = family->topics[2 * STEPS - 1 - step].id;
    }
}

void operator_add_family(struct world *world, unsigned name)
{
    struct family *family = *ARRAY_PUSH(&world->ledger.families) = NEW(struct family);
    family->index = world->ledger.families.count - 1;
    family->name = name;
    family->visibility_ms = 400 * (1 + name);
    family->delay_ms = 700;
    family->may_be_sealed = world_uses(world, FEATURE_ENCRYPTION);
    family->clones = world_one_in(world, 3);
    for (int role = 0; role < ROLES; role++)
        family->topics[role] = (struct ledger_topic){family, .role = (enum role)role};
}

void operator_remake_family(struct family *family)
{
    family->is_ended = true;
}

static void note_step(struct world *world, struct family *family, enum meta_result result,
                      const struct topic_config *config)
{
    /* A version that was long on its way has brought the route back. */
    if (family->is_ended && result == META_CONFLICT) {
        family->steps_done = STEPS;
        return;
    }
    /* A node that was to have a copy counts as dead by now. */
    if (family->steps_done < ROLES && result == META_CONFLICT && world->recipe.most_copies)
        return;
    bool was_done = family->is_ended ? result == META_NOT_FOUND || result == META_ABSENT
                                     : result == META_EXISTS;
    EXPECT(result == META_OK || was_done, "step %u of a family is refused with %d",
           family->steps_done, result);
    if (family->steps_done < ROLES) {
        struct ledger_topic *topic = &family->topics[family->steps_done];
        topic->id = config->id;
        topic->level = topic_acks(config, ACKS_DEFAULT);
        operator_note_copies(topic, config);
        world_trace(world, "%u.%d is %016" PRIx64 ", with %u copies and a floor of %" PRIu64,
                    family->name, topic->role, topic->id, topic_replicas(config),
                    config->settings[TOPIC_MIN_IN_SYNC]);
    }
    if (++family->steps_done == STEPS) {
        family->is_made = true;
        family->made_tick = world->ledger.tick;
    }
    if (family->steps_done < 2 * STEPS)
        return;
    operator_add_family(world, family->name);
    watch_count(SIGHT_REMADE_TOPIC);
}

/* A try of an earlier life that was applied late, and whose parent has been deleted since. */
static bool is_orphan(const struct step_request *request, const struct topic_config *config)
{
    unsigned step = request->family->steps_done;
    const struct topic_entry *entry =
        step == ROLE_REPLICA || step == ROLE_DELAYED
            ? catalogue_entry(&request->site->machine.node->catalogue, config->id)
            : NULL;
    return entry && !entry->parent;
}

static void on_step(struct proposal *proposal, enum meta_result result,
                    const struct topic_config *config)
{
    struct step_request *request = CONTAINER_OF(proposal, struct step_request, proposal);
    request->site->world->open_requests--;
    request->family->is_changing = false;
    if (result == META_EXISTS && is_orphan(request, config))
        request->family->orphan_id = config->id;
    else if (result < META_NO_RECEIVER)
        note_step(request->site->world, request->family, result, config);
    free(request);
}

static bool has_steps_left(const struct family *family)
{
    return family->steps_done < (family->is_ended ? 2 * STEPS : STEPS);
}

void operator_go_on(struct site *site)
{
    struct world *world = site->world;
    for (size_t i = 0; i < world->ledger.families.count; i++) {
        struct family *family = world->ledger.families.items[i];
        if (family->is_changing || !has_steps_left(family))
            continue;
        if (family->orphan_id)
            operator_propose(
                site, &(struct meta_command){META_DELETE_TOPIC, .topic.id = family->orphan_id});
        family->orphan_id = 0;
        struct draft draft = {0};
        struct step_request *request = NEW(struct step_request);
        *request = (struct step_request){{.done = on_step}, site, family};
        draft_step(site, family, &draft);
        family->is_changing = true;
        world->open_requests++;
        consensus_propose(site_touch(site)->consensus, &draft.command, &request->proposal);
        free_draft(&draft);
    }
}

bool operator_is_done(void *world)
{
    ARRAY_EACH (family, &((struct world *)world)->ledger.families) {
        if (has_steps_left(*family))
            return false;
    }
    return true;
}

void operator_grow(struct site *site, const struct ledger_topic *topic)
{
    uint32_t count = clients_partition_count(site, topic);
    if (count && count < PARTITIONS_MAX)
        operator_propose(site, &(struct meta_command){META_UPDATE_TOPIC,
                                                      {topic->id, .settings = {count + 1}},
                                                      .mask = 1U << TOPIC_PARTITIONS});
}

void operator_replace_route(struct site *site, struct family *family)
{
    struct draft draft = {0};
    if (family->route_versions >= ROUTE_VERSIONS_MAX)
        return;
    draft_route(site->world, family, &draft);
    operator_propose(site, &draft.command);
    free_draft(&draft);
}

void operator_act(struct site *site, struct family *family)
{
    struct world *world = site->world;
    struct ledger_topic *topic = &family->topics[world_draw(world, ROLES)];
    uint64_t choice = world_draw(world, 10);
    if (world->changes_copies && world_one_in(world, 4))
        operator_change_copies(site, topic->id);
    else if (choice < 2)
        operator_grow(site, topic);
    else if (choice < 3)
        operator_replace_route(site, family);
    else if (!world->changes_moves)
        return;
    else if (choice < 6)
        operator_move(site, (struct partition_id){topic->id, (uint32_t)world_draw(world, 2)});
    else if (choice < 7)
        operator_abort_a_move(site);
    else if (world->changes_members)
        operator_change_members(world);
}
