/* audit_copies.c: every message is in the sinks that one version of its link gives it to, once, in
 * order, and not early. */
#include "base/memory.h"
#include "broker/census.h"
#include "sim/copies.h"

/* Longer than a link waits for a missing file. */
#define CATCH_UP_SECONDS 700

struct sighting {
    unsigned sinks;   /* A bit for each that holds a copy. */
    bool was_refused; /* That of sink 0 says so. */
    uint64_t times_ms[COPIES_PORTS];
};

struct survey {
    struct world *world;
    const struct copies_link *link;
    struct sighting *sightings; /* By serial. */
    uint64_t lost_copies;       /* Offsets of the sinks that cannot be read. */
    uint64_t copies[COPIES_PORTS];

    struct replay_command command;
    int sink;
    uint64_t ends[LEDGER_PARTITIONS_MAX]; /* Of each source partition, in this one of the sink. */
};

void copies_free(struct world *world)
{
    ARRAY_EACH (link, &world->links) {
        ARRAY_FREE(&(*link)->versions);
        free(*link);
    }
    ARRAY_FREE(&world->links);
}

void copies_excuse_replaced_routes(struct world *world)
{
    ARRAY_EACH (link, &world->links)
        (*link)->excused |= (*link)->versions.count > 1 || (*link)->is_guarded;
}

void copies_excuse_metadata(struct world *world)
{
    copies_excuse_replaced_routes(world);
    ARRAY_EACH (link, &world->links)
        (*link)->presence = PRESENCE_UNSURE;
}

void audit_links(struct world *world)
{
    ARRAY_EACH (member, &world->links) {
        struct copies_link *link = *member;
        const struct link *served = copies_served_link(world, link);
        EXPECT(served || link->presence != PRESENCE_OWED, "a link is gone");
        if (link->is_changing &&
            (!served || link_current(served)->id != ARRAY_LAST(&link->versions)->id))
            link->versions.count--;
        link->is_changing = false;
        EXPECT(!served || link->excused ||
                   link_current(served)->id == ARRAY_LAST(&link->versions)->id,
               "a link has gone back to an earlier version");
        link->was_ended |= !served;
    }
}

/* False if its last header is not that of a refusal. */
static bool remove_refusal(struct record *record)
{
    struct slice name;
    struct slice value;
    for (struct slice rest = record->headers, at = rest; record_take_header(&rest, &name, &value);
         at = rest) {
        if (rest.size == 0 && slice_is(name, "leat-invalid")) {
            record->headers.size -= at.size;
            return true;
        }
    }
    return false;
}

static bool fits_schema(const struct ledger *ledger, uint64_t serial, uint64_t version)
{
    return ledger_is_json(serial) &&
           ledger_message(ledger, serial)->size <= version * COPIES_SIZE_STEP;
}

static void check_schemas(const struct survey *survey, uint64_t serial, bool was_refused)
{
    const struct ledger *ledger = &survey->world->ledger;
    const struct copies_link *link = survey->link;
    if (was_refused)
        EXPECT(link->is_guarded && survey->sink == 0 && !fits_schema(ledger, serial, 1),
               "message %" PRIu64 " was refused without cause", serial);
    else if (link->is_guarded && survey->sink > 0)
        EXPECT(fits_schema(ledger, serial, link->schema_versions),
               "message %" PRIu64 " has passed a schema that refuses it", serial);
}

static void on_replayed(struct replay_command *command, enum broker_result result,
                        const struct message *copy)
{
    struct survey *survey = CONTAINER_OF(command, struct survey, command);
    struct ledger *ledger = &survey->world->ledger;
    survey->world->open_requests--;
    if (!copy) {
        EXPECT(result == BROKER_LOST || result == BROKER_AGED_OUT, "a sink answers %d", result);
        survey->lost_copies++;
        return;
    }
    struct record record = copy->record;
    bool was_refused = remove_refusal(&record);
    uint64_t serial = ledger_identify(ledger, &record);
    check_schemas(survey, serial, was_refused);
    const struct ledger_message *message = ledger_message(ledger, serial);
    struct sighting *sighting = &survey->sightings[serial];
    EXPECT(message->topic == survey->link->source && message->presence != PRESENCE_BARRED,
           "message %" PRIu64 " was copied, but is not in the source", serial);
    EXPECT(!(sighting->sinks >> survey->sink & 1), "message %" PRIu64 " was copied twice", serial);
    sighting->sinks |= 1U << survey->sink;
    sighting->was_refused |= was_refused;
    sighting->times_ms[survey->sink] = copy->time_ms;
    survey->copies[survey->sink]++;
    if (message->offset == NEVER)
        return;
    EXPECT(message->offset >= survey->link->start_offsets[message->partition],
           "message %" PRIu64 " is from before the link", serial);
    EXPECT(message->offset >= survey->ends[message->partition], "message %" PRIu64 " was overtaken",
           serial);
    survey->ends[message->partition] = message->offset + 1;
}

/* False if it is gone. */
static bool read_sink(struct survey *survey, int sink)
{
    struct world *world = survey->world;
    struct broker *broker = &world->machine.node->broker;
    const struct topic *topic = broker_topic(broker, survey->link->sink_ids[sink]);
    survey->sink = sink;
    for (uint32_t index = 0; topic && index < topic->partitions.count; index++) {
        memset(survey->ends, 0, sizeof survey->ends);
        for (uint64_t offset = 0; offset < topic->partitions.items[index]->log.high_watermark;
             offset++) {
            survey->command =
                (struct replay_command){topic->id, index, offset, .done = on_replayed};
            world->open_requests++;
            broker_replay(broker, &survey->command);
            if (world->open_requests)
                world_await_answers(world);
        }
    }
    return topic || survey->link->sink_ids[sink] == 0;
}

static bool port_gets(const struct copies_version *version, size_t port, uint64_t serial,
                      const struct ledger_message *message)
{
    if (version->mode == ROUTE_ROUND_ROBIN)
        return port == (message->offset + message->partition) % version->port_count;
    if (version->mode == ROUTE_CONDITIONAL)
        return port == (serial % 3 < version->port_count ? serial % 3 : 0);
    return !version->filters_last || port + 1 < version->port_count || serial % 5 == 0;
}

/* How many copies are missing if that version applied, or NEVER if it cannot have. */
static uint64_t count_missing(const struct survey *survey, const struct copies_version *version,
                              uint64_t serial)
{
    const struct ledger_message *message = ledger_message(&survey->world->ledger, serial);
    const struct sighting *sighting = &survey->sightings[serial];
    unsigned due = 0;
    for (size_t port = 0; port < version->port_count; port++) {
        int sink = version->sinks[port];
        due |= (unsigned)port_gets(version, port, serial, message) << sink;
        if (sighting->sinks >> sink & 1 && version->delays_ms[port] &&
            sighting->times_ms[sink] <= message->time_ms + version->delays_ms[port])
            return NEVER;
    }
    if (sighting->was_refused)
        due = due > 1;
    return sighting->sinks & ~due ? NEVER : (uint64_t)__builtin_popcount(due & ~sighting->sinks);
}

/* `*least` is the earliest version that may apply. It only rises along a partition. */
static uint64_t check_message(const struct survey *survey, uint64_t serial, size_t *least)
{
    const struct world *world = survey->world;
    const struct copies_link *link = survey->link;
    for (size_t i = *least; i < link->versions.count; i++) {
        if (link->versions.items[i].binds_from <= serial)
            *least = i;
    }
    uint64_t fewest = NEVER;
    size_t first_fit = 0;
    size_t first_whole = 0;
    for (size_t i = link->versions.count; i-- > *least;) {
        uint64_t missing = count_missing(survey, &link->versions.items[i], serial);
        first_fit = missing != NEVER ? i : first_fit;
        first_whole = missing <= fewest ? i : first_whole;
        fewest = MIN(fewest, missing);
    }
    EXPECT(fewest != NEVER, "no version of the link gives message %" PRIu64 " to the sinks %x then",
           serial, survey->sightings[serial].sinks);
    const struct ledger_message *message = ledger_message(&world->ledger, serial);
    bool is_owed =
        !link->was_ended && !message->excused && !ledger_may_have_aged(&world->ledger, message);
    bool may_lack = !is_owed || survey->lost_copies || world->machine.error_count;
    *least = may_lack ? first_fit : first_whole;
    if (is_owed && fewest && seeds_are_traced())
        print_message("message %" PRIu64 " lacks a copy\n", serial);
    return is_owed ? fewest : 0;
}

static uint64_t check_messages(const struct survey *survey)
{
    uint64_t missing = 0;
    for (size_t partition = 0; partition < LEDGER_PARTITIONS_MAX; partition++) {
        __auto_type serials = &survey->link->source->serials[partition];
        size_t least = 0;
        for (uint64_t offset = survey->link->start_offsets[partition]; offset < serials->count;
             offset++)
            missing +=
                serials->items[offset] ? check_message(survey, serials->items[offset], &least) : 0;
    }
    return missing;
}

struct tally {
    uint64_t input;
    uint64_t lag;
    uint64_t skipped;
    uint64_t unexplained;
    uint64_t sent[COPIES_PORTS];
};

static struct tally tally_of(const struct world *world, const struct copies_link *link)
{
    const struct link *served = copies_served_link(world, link);
    const struct topic *source = broker_topic(&world->machine.node->broker, served->source_id);
    struct census census = census_of_own(source);
    struct tally tally = {.input = census_input(&census, served)};
    ARRAY_EACH (version, &served->versions) {
        for (size_t i = 0; i < (*version)->port_count; i++) {
            struct account account = census_port(&census, (*version)->ports[i].id)->account;
            tally.skipped += account.fates[FATE_SKIPPED];
            tally.lag += account.lag_messages;
            tally.unexplained += accounts_unexplained(&account, tally.input);
            for (int sink = 0; sink < COPIES_PORTS; sink++) {
                if (link->sink_ids[sink] == (*version)->ports[i].target_id)
                    tally.sent[sink] = account.fates[FATE_SENT];
            }
        }
    }
    census_free(&census);
    return tally;
}

static void catch_up(struct world *world, struct copies_link *link)
{
    if (copies_served_link(world, link)->paused)
        clients_pause_route(world, link, false);
    for (int seconds = 0; tally_of(world, link).lag || world->open_requests; seconds++) {
        EXPECT(tally_of(world, link).unexplained == 0, "a link's accounts do not balance");
        EXPECT(seconds < CATCH_UP_SECONDS, "a link never catches up");
        world_rest(world, 1000);
    }
}

static void check_accounts(const struct survey *survey, uint64_t missing)
{
    const struct copies_link *link = survey->link;
    struct tally tally = tally_of(survey->world, link);
    EXPECT(tally.unexplained == 0, "a link's accounts do not balance");
    /* A port that was removed takes its counts with it, and starts anew if it is added again. */
    bool has_all_counts = link->versions.count <= 2;
    bool may_skip = machine_logged(&survey->world->machine, "a link skips");
    EXPECT(missing <= survey->lost_copies + (may_skip ? tally.skipped : 0) ||
               (may_skip && !has_all_counts),
           "%" PRIu64 " copies are missing", missing);
    for (int sink = 0; sink < COPIES_PORTS && has_all_counts; sink++)
        EXPECT(tally.sent[sink] == survey->copies[sink] || survey->lost_copies,
               "a port counts %" PRIu64 " copies, and made %" PRIu64, tally.sent[sink],
               survey->copies[sink]);
}

void audit_copies(struct world *world)
{
    world_move_wall_clock(
        world, (int64_t)(world->ledger.latest_wall_ms - machine_wall_ms(&world->machine)));
    ARRAY_EACH (member, &world->links) {
        struct copies_link *link = *member;
        if (link->versions.count == 0)
            continue;
        bool is_served = copies_served_link(world, link) != NULL;
        if (is_served)
            catch_up(world, link);
        if (link->excused)
            continue;
        struct survey survey = {
            .world = world,
            .link = link,
            .sightings = memory_zeroed(world->ledger.messages.count + 1, sizeof(struct sighting))};
        bool has_all_sinks = true;
        for (int sink = 0; sink < COPIES_PORTS; sink++)
            has_all_sinks &= read_sink(&survey, sink);
        uint64_t missing = check_messages(&survey);
        if (is_served && has_all_sinks)
            check_accounts(&survey, missing);
        free(survey.sightings);
    }
}
