#include "gateway/survey.h"

#include "gateway/services.h"

#define PATIENCE_MS 2000
/* A partition that changes hands between two answers is in neither. */
#define ROUNDS_MAX 4
#define ROUND_PAUSE_MS 20

static size_t index_from(const struct survey *survey, uint64_t topic_id)
{
    size_t index;
    ARRAY_SEARCH(index, &survey->topics, survey->topics.items[index].census.topic_id < topic_id);
    return index;
}

static struct surveyed_topic *find(const struct survey *survey, uint64_t topic_id)
{
    size_t index = index_from(survey, topic_id);
    return index < survey->topics.count && survey->topics.items[index].census.topic_id == topic_id
               ? &survey->topics.items[index]
               : NULL;
}

const struct census *survey_census(const struct survey *survey, uint64_t topic_id)
{
    const struct surveyed_topic *topic = find(survey, topic_id);
    return topic ? &topic->census : NULL;
}

void survey_add(struct survey *survey, uint64_t topic_id)
{
    if (find(survey, topic_id))
        return;
    size_t index = index_from(survey, topic_id);
    ARRAY_OPEN(&survey->topics, index);
    survey->topics.items[index] = (struct surveyed_topic){.census.topic_id = topic_id};
}

/* `index` is where the port is, or belongs. */
static bool has_port(const struct surveyed_topic *topic, uint64_t port_id, size_t *index)
{
    ARRAY_SEARCH(*index, &topic->port_ids, topic->port_ids.items[*index] < port_id);
    return *index < topic->port_ids.count && topic->port_ids.items[*index] == port_id;
}

void survey_add_link(struct survey *survey, const struct link *link)
{
    survey_add(survey, link->source_id);
    struct surveyed_topic *source = find(survey, link->source_id);
    ARRAY_EACH (version, &link->versions) {
        for (size_t i = 0, index; i < (*version)->port_count; i++) {
            if (has_port(source, (*version)->ports[i].id, &index))
                continue;
            ARRAY_OPEN(&source->port_ids, index);
            source->port_ids.items[index] = (*version)->ports[i].id;
        }
    }
}

bool survey_covers(const struct survey *survey, const struct survey *wanted)
{
    ARRAY_EACH (topic, &wanted->topics) {
        const struct surveyed_topic *known = find(survey, topic->census.topic_id);
        if (!known)
            return false;
        for (size_t i = 0, index; !survey->with_ports && i < topic->port_ids.count; i++) {
            if (!has_port(known, topic->port_ids.items[i], &index))
                return false;
        }
    }
    return survey->with_ports || !wanted->with_ports;
}

void survey_free(struct survey *survey)
{
    ARRAY_EACH (topic, &survey->topics) {
        census_free(&topic->census);
        ARRAY_FREE(&topic->port_ids);
    }
    ARRAY_FREE(&survey->topics);
}

/* A request has `with_ports`, and then this for each topic. */
static void code_topic(struct codec *codec, struct surveyed_topic *topic)
{
    uint64_t count = topic->port_ids.count;
    codec_id(codec, &topic->census.topic_id);
    codec_number(codec, &count);
    for (size_t i = 0; i < count && !codec->failed; i++)
        codec_id(codec, codec->out ? &topic->port_ids.items[i] : ARRAY_PUSH(&topic->port_ids));
}

static bool describe(const struct broker *broker, struct slice request, struct buffer *answer)
{
    struct codec in = {.in = request};
    struct codec out = {.out = answer};
    struct buffer figures = {0};
    struct surveyed_topic asked = {0};
    bool with_ports = false;
    codec_flag(&in, &with_ports);
    while (in.in.size) {
        asked.port_ids.count = 0;
        code_topic(&in, &asked);
        const struct topic *topic = broker_topic(broker, asked.census.topic_id);
        if (!topic)
            continue;
        figures.size = 0;
        if (with_ports)
            census_put(&figures, topic);
        else
            census_put_ports(&figures, topic, asked.port_ids.items, asked.port_ids.count);
        struct slice bytes = buffer_slice(&figures);
        codec_id(&out, &asked.census.topic_id);
        codec_bytes(&out, &bytes);
    }
    ARRAY_FREE(&asked.port_ids);
    buffer_free(&figures);
    return !in.failed;
}

bool serve_survey(void *context, const struct rpc_request *request)
{
    struct gateway *gateway = context;
    struct buffer *answer = gateway_write(gateway).out;
    bool is_readable = describe(gateway->broker, request->body, answer);
    rpc_answer(&gateway->cluster->peers, request->origin, buffer_slice(answer));
    return is_readable;
}

static void on_answer(struct canvass *canvass, UNUSED const struct peer *peer, struct slice answer)
{
    struct survey *survey = CONTAINER_OF(canvass, struct survey, canvass);
    survey->unanswered--;
    for (struct codec codec = {.in = answer}; codec.in.size;) {
        uint64_t topic_id = 0;
        struct slice figures = {0};
        codec_id(&codec, &topic_id);
        codec_bytes(&codec, &figures);
        struct surveyed_topic *topic = find(survey, topic_id);
        if (topic)
            census_merge(&topic->census, figures);
    }
}

static bool owns_any(const struct survey *survey, uint32_t member)
{
    ARRAY_EACH (topic, &survey->topics) {
        const struct topic_entry *entry =
            catalogue_entry(survey->gateway->cluster->catalogue, topic->census.topic_id);
        for (size_t i = 0; entry && i < entry->placements.count; i++) {
            if (entry->placements.items[i].owner == member)
                return true;
        }
    }
    return false;
}

static bool ask(struct survey *survey)
{
    struct gateway *gateway = survey->gateway;
    struct buffer request = {0};
    struct codec codec = {.out = &request};
    codec_flag(&codec, &survey->with_ports);
    ARRAY_EACH (topic, &survey->topics)
        code_topic(&codec, topic);

    survey->rounds++;
    survey->unanswered = 1;
    describe(gateway->broker, buffer_slice(&request), gateway_write(gateway).out);
    on_answer(&survey->canvass, NULL, buffer_slice(&gateway->bytes));
    MEMBERS_EACH (member, gateway->cluster->catalogue) {
        if (member->number == gateway->broker->self || !owns_any(survey, member->number))
            continue;
        survey->unanswered++;
        canvass_ask(&survey->canvass, cluster_peer(gateway->cluster, member->number), WIRE_SURVEY,
                    buffer_slice(&request), PATIENCE_MS);
    }
    buffer_free(&request);
    return survey->canvass.open_count == 0;
}

static void ask_again(struct timer *timer)
{
    struct survey *survey = CONTAINER_OF(timer, struct survey, timer);
    if (ask(survey))
        survey->done(survey);
}

static void on_round_over(struct canvass *canvass)
{
    struct survey *survey = CONTAINER_OF(canvass, struct survey, canvass);
    struct gateway *gateway = survey->gateway;
    bool is_complete = true;
    ARRAY_EACH (surveyed, &survey->topics) {
        const struct census *census = &surveyed->census;
        const struct topic *topic = broker_topic(gateway->broker, census->topic_id);
        is_complete &= !topic || census_is_complete(census, topic);
    }
    if (is_complete || survey->unanswered || survey->rounds == ROUNDS_MAX)
        survey->done(survey);
    else
        timers_set(&gateway->timers, &survey->timer,
                   host_steady_ms(gateway->host) + ROUND_PAUSE_MS);
}

bool survey_start(struct survey *survey, struct gateway *gateway)
{
    survey->gateway = gateway;
    survey->canvass = (struct canvass){on_answer, on_round_over, 0};
    survey->timer = (struct timer){.fire = ask_again};
    return ask(survey);
}
