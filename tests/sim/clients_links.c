/* clients_links.c: makes, replaces, pauses and ends links, and grows their sinks. */
#include <stdio.h>

#include "base/memory.h"
#include "broker/census.h"
#include "model/link_rules.h"
#include "sim/copies.h"

#define LINKS_MAX 4
#define VERSIONS_MAX 12

struct link_request {
    struct proposal proposal;
    struct world *world;
    struct copies_link *link; /* NULL unless it makes a version. */
};

static void on_applied(struct proposal *proposal, enum meta_result result,
                       UNUSED const struct topic_config *config)
{
    struct link_request *request = CONTAINER_OF(proposal, struct link_request, proposal);
    struct world *world = request->world;
    struct copies_link *link = request->link;
    free(request);
    world->open_requests--;
    if (!link || world->machine.dying || result == META_NO_LEADER)
        return;
    EXPECT(result == META_OK || result == META_NO_SPACE || result == META_NOT_FOUND,
           "a link was refused with %d", result);
    link->is_changing = false;
    if (result != META_OK) {
        link->versions.count--;
        return;
    }
    ARRAY_LAST(&link->versions)->binds_from = world->ledger.messages.count + 1;
    link->presence = link->was_ended ? PRESENCE_UNSURE : PRESENCE_OWED;
}

static void propose(struct world *world, struct copies_link *link, struct meta_command command)
{
    struct link_request *request = NEW(struct link_request);
    *request = (struct link_request){{.done = on_applied}, world, link};
    world->open_requests++;
    consensus_propose(world->machine.node->consensus, &command, &request->proposal);
}

const struct link *copies_served_link(const struct world *world, const struct copies_link *link)
{
    const struct catalogue *catalogue = &world->machine.node->catalogue;
    const struct topic_entry *child = catalogue_entry(catalogue, link->sink_ids[0]);
    return link->name[0] ? catalogue_route(catalogue, slice_of(link->name))
           : child       ? child->parent
                         : NULL;
}

static struct meta_command draw_sink(struct world *world, uint64_t *id)
{
    struct meta_command command = {.kind = META_CREATE_TOPIC, .mask = META_ALL_SETTINGS};
    *id = command.topic.id = prng_next(&world->prng) | 1;
    memcpy(command.topic.name, topic_id_format(*id).digits, sizeof(struct topic_id_text));
    command.topic.settings[TOPIC_PARTITIONS] = 1 + world_draw(world, 3);
    return command;
}

static void propose_with_schema(struct world *world, struct copies_link *link,
                                struct meta_command command)
{
    struct buffer text = {0};
    link->schema_versions += command.kind == META_UPDATE_TOPIC;
    buffer_printf(&text, "{\"maxLength\":%" PRIu64 "}",
                  link->schema_versions * COPIES_SIZE_STEP - 2);
    command.schema = (struct schema_command){buffer_slice(&text), .base_version = SCHEMA_BASE_ANY};
    propose(world, NULL, command);
    buffer_free(&text);
}

static struct copies_version draw_version(struct world *world, const struct copies_link *link,
                                          bool may_delay)
{
    struct copies_version version = {
        .id = prng_next(&world->prng) | 1, .port_count = 1, .binds_from = NEVER};
    if (link->is_guarded) {
        version.mode = ROUTE_CONDITIONAL;
        version.port_count = 2 + world_draw(world, COPIES_PORTS - 1);
    } else if (link->name[0]) {
        version.mode = (enum route_mode)world_draw(world, 3);
        version.port_count += world_draw(world, COPIES_PORTS);
        version.filters_last = version.mode == ROUTE_CLONE && prng_one_in(&world->prng, 2);
        version.sinks[0] = (int)world_draw(world, COPIES_PORTS);
    }
    for (size_t i = 0; i < version.port_count; i++) {
        version.sinks[i] = (version.sinks[0] + (int)i) % COPIES_PORTS;
        if (may_delay && prng_one_in(&world->prng, 3))
            version.delays_ms[i] = 1 + world_draw(world, COPIES_DELAY_MS_MAX);
    }
    return version;
}

static void put_rules(struct buffer *out, const struct copies_link *link,
                      const struct copies_version *version)
{
    static const char *const modes[] = {"clone", "round-robin", "conditional"};
    buffer_printf(out, "{\"from\":\"%s\",\"mode\":\"%s\",\"ports\":{", link->source->config.name,
                  modes[version->mode]);
    for (size_t i = 0; i < version->port_count; i++) {
        buffer_printf(out, "%s\"p%d\":{\"to\":\"%s\",\"delay_ms\":%" PRIu64, i ? "," : "",
                      version->sinks[i], topic_id_format(link->sink_ids[version->sinks[i]]).digits,
                      version->delays_ms[i]);
        if (version->mode == ROUTE_CONDITIONAL && i > 0)
            buffer_printf(out, ",\"match\":[\"%.*s\"]", (int)i * 5, LEDGER_KEY);
        if (version->filters_last && i + 1 == version->port_count)
            buffer_put_text(out, ",\"when\":{\"field\":\"$header.trace\",\"op\":\"exists\"}");
        buffer_put_char(out, '}');
    }
    buffer_put_char(out, '}');
    if (version->mode == ROUTE_CONDITIONAL)
        buffer_printf(out, ",\"field\":\"$key\",\"fallback\":\"p%d\"", version->sinks[0]);
    buffer_put_char(out, '}');
}

static void put_version(struct world *world, struct copies_link *link, struct meta_command command)
{
    struct copies_version *version = ARRAY_PUSH(&link->versions);
    *version =
        draw_version(world, link,
                     retention_covers_delay(link->source->config.settings[TOPIC_RETENTION_MS],
                                            COPIES_DELAY_MS_MAX));
    const struct topic *source =
        broker_topic(&world->machine.node->broker, link->source->config.id);
    const struct link *served = copies_served_link(world, link);
    struct buffer ports = {0};
    struct buffer offsets = {0};
    struct buffer spent = {0};
    struct buffer rules = {0};
    for (size_t i = 0; i < version->port_count; i++)
        link_command_put_port(&ports, (struct link_port){prng_next(&world->prng),
                                                         link->sink_ids[version->sinks[i]],
                                                         version->delays_ms[i]});
    for (size_t i = 0; i < LEDGER_PARTITIONS_MAX; i++)
        link_command_put_number(&offsets, link->start_offsets[i]);
    for (size_t i = 0; served && i < served->versions.count; i++) {
        struct census census = census_of_own(source);
        if (!census_needs_version(&census, served->versions.items[i]))
            link_command_put_number(&spent, served->versions.items[i]->id);
        census_free(&census);
    }
    if (link->name[0])
        put_rules(&rules, link, version);

    command.rules = buffer_slice(&rules);
    command.link = (struct link_command){source->id,
                                         version->id,
                                         slice_of(link->name),
                                         buffer_slice(&ports),
                                         buffer_slice(&offsets),
                                         .spent_versions = buffer_slice(&spent)};
    link->is_changing = true;
    propose(world, link, command);
    buffer_free(&ports);
    buffer_free(&offsets);
    buffer_free(&spent);
    buffer_free(&rules);
}

static void make_link(struct world *world, struct ledger_topic *topic)
{
    struct copies_link *link = *ARRAY_PUSH(&world->links) = NEW(struct copies_link);
    link->source = topic;
    const struct topic *source = broker_topic(&world->machine.node->broker, topic->config.id);
    bool from_earliest = prng_one_in(&world->prng, 3);
    for (size_t i = 0; i < source->partitions.count; i++) {
        const struct log *log = &source->partitions.items[i]->log;
        link->start_offsets[i] = from_earliest ? log->start_offset : log->high_watermark;
    }
    if (prng_one_in(&world->prng, 3)) {
        put_version(world, link, draw_sink(world, &link->sink_ids[0]));
        return;
    }
    (void)snprintf(link->name, sizeof link->name, "route-%u", (unsigned)world->links.count % 1000);
    link->is_guarded = prng_one_in(&world->prng, 3);
    link->schema_versions = link->is_guarded;
    for (int i = 0; i < COPIES_PORTS; i++) {
        if (link->is_guarded && i > 0)
            propose_with_schema(world, link, draw_sink(world, &link->sink_ids[i]));
        else
            propose(world, NULL, draw_sink(world, &link->sink_ids[i]));
    }
    put_version(world, link, (struct meta_command){.kind = META_PUT_ROUTE});
}

static void end_link(struct world *world, struct copies_link *link)
{
    link->was_ended = true;
    link->presence = PRESENCE_UNSURE;
    propose(world, NULL,
            (struct meta_command){link->name[0] ? META_DELETE_ROUTE : META_DETACH,
                                  .topic.id = link->sink_ids[0],
                                  .link = {link->source->config.id, .name = slice_of(link->name)}});
}

void clients_pause_route(struct world *world, struct copies_link *link, bool paused)
{
    propose(world, NULL,
            (struct meta_command){META_PAUSE_ROUTE,
                                  .link = {.name = slice_of(link->name), .paused = paused}});
}

static void change_link(struct world *world, struct copies_link *link)
{
    uint64_t choice = world_draw(world, 24);
    if (choice == 0)
        end_link(world, link);
    else if (choice < 4)
        propose(world, NULL,
                (struct meta_command){
                    META_UPDATE_TOPIC,
                    {link->sink_ids[choice - 1], .settings = {2 + world_draw(world, 3)}},
                    .mask = 1U << TOPIC_PARTITIONS});
    else if (choice < 10)
        clients_pause_route(world, link, choice < 6);
    else if (link->is_guarded && choice < 18)
        propose_with_schema(
            world, link,
            (struct meta_command){META_UPDATE_TOPIC, .topic.id = link->sink_ids[1 + choice % 2]});
    else if (link->name[0] && link->versions.count < VERSIONS_MAX)
        put_version(world, link, (struct meta_command){.kind = META_PUT_ROUTE});
}

void clients_change_links(struct world *world, struct ledger_topic *topic)
{
    struct copies_link *picked = NULL;
    size_t count = 0;
    ARRAY_EACH (link, &world->links) {
        if (!(*link)->was_ended && world_draw(world, ++count) == 0)
            picked = *link;
    }
    if (count < LINKS_MAX && world_draw(world, 2 * count + 1) == 0 && !topic->is_changing)
        make_link(world, topic);
    else if (picked && !picked->is_changing && !picked->source->is_changing &&
             copies_served_link(world, picked))
        change_link(world, picked);
}

void clients_delete_links(struct world *world, const struct ledger_topic *topic)
{
    ARRAY_EACH (link, &world->links) {
        if ((*link)->source != topic)
            continue;
        end_link(world, *link);
        for (int i = 0; i < COPIES_PORTS && (*link)->sink_ids[i]; i++)
            propose(world, NULL,
                    (struct meta_command){META_DELETE_TOPIC, .topic.id = (*link)->sink_ids[i]});
    }
}
