/* mappings.c: GET and PUT /v1/mappings. */
#include <inttypes.h>

#include "api/call/body.h"
#include "api/call/change.h"
#include "api/call/first_fault.h"
#include "api/call/inquest.h"
#include "api/handlers.h"
#include "base/json_put.h"
#include "routing/mapping_coverage.h"
#include "routing/mapping_moves.h"

/* The error names uncovered subjects up to this size. The answer's list has them all. */
#define NAMED_BYTES_MAX 300

static void open_answer(struct buffer *out, const struct mappings *mappings)
{
    buffer_put_text(out, "{\"mappings\":");
    mappings_put(out, mappings);
}

static void close_answer(struct buffer *out, bool is_incomplete)
{
    buffer_put_text(out, is_incomplete ? ",\"incomplete\":true}" : "}");
}

void handle_get_mappings(struct call *call, UNUSED const struct request *request)
{
    open_answer(&call->exchange->answer, call->api->catalogue->mappings);
    close_answer(&call->exchange->answer, false);
    call_reply_json(call, 200);
}

static void put_uncovered(struct buffer *out, const struct coverage *coverage)
{
    ARRAY_EACH (subject, &coverage->uncovered) {
        buffer_put_text(out, subject == coverage->uncovered.items ? ",\"uncovered\":[" : ",");
        json_put_string(out, slice_of(*subject));
    }
    if (coverage->uncovered.count)
        buffer_put_char(out, ']');
}

static void describe_uncovered(struct buffer *words, const struct coverage *coverage)
{
    buffer_put_text(words, coverage->uncovered.count
                               ? "some partition numbers would reach no topic"
                               : "the mappings are too intricate to check against the topics");
    ARRAY_EACH (subject, &coverage->uncovered) {
        bool is_first = subject == coverage->uncovered.items;
        if (!is_first && words->size + strlen(*subject) > NAMED_BYTES_MAX) {
            buffer_put_text(words, ", and more");
            return;
        }
        buffer_printf(words, "%s %s", is_first ? ":" : ",", *subject);
    }
}

static void refuse_uncovered(struct call *call, const struct coverage *coverage)
{
    struct buffer *out = &call->exchange->answer;
    struct buffer words = {0};
    describe_uncovered(&words, coverage);
    buffer_put_text(out, "{\"error\":");
    json_put_string(out, buffer_slice(&words));
    buffer_free(&words);
    buffer_put_text(out,
                    ",\"detail\":\"let a topic claim each number first, or force the change\"");
    put_uncovered(out, coverage);
    close_answer(out, coverage->has_more || coverage->gave_up);
    call_reply_json(call, 409);
}

static uint64_t count_unacked(const struct census *census)
{
    uint64_t count = 0;
    ARRAY_EACH (partition, &census->partitions)
        count += partition->unacked;
    return count;
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(const struct topic *const *)a)->config->name,
                  (*(const struct topic *const *)b)->config->name);
}

/* Returns whether every partition has reported. */
static bool put_moving(struct buffer *out, const struct api *api, const struct moves *moves,
                       const struct survey *survey)
{
    bool has_all = true;
    ARRAY(const struct topic *) topics = {0};
    ARRAY_EACH (id, &moves->topics)
        *ARRAY_PUSH(&topics) = broker_topic(api->broker, *id);
    if (topics.count)
        qsort(topics.items, topics.count, sizeof(const struct topic *), by_name);
    buffer_put_text(out, ",\"moving\":[");
    ARRAY_EACH (topic, &topics) {
        const struct census *census = survey_census(survey, (*topic)->id);
        buffer_printf(out, "%s{\"topic\":\"%s\",\"unacked_messages\":%" PRIu64 "}",
                      topic == topics.items ? "" : ",", (*topic)->config->name,
                      count_unacked(census));
        has_all &= census_is_complete(census, *topic);
    }
    buffer_put_char(out, ']');
    ARRAY_FREE(&topics);
    return has_all;
}

static void try_mappings(struct call *call, const struct meta_command *command,
                         const struct mappings *mappings, const struct coverage *coverage)
{
    const struct catalogue *catalogue = call->api->catalogue;
    struct moves moves = moves_find(catalogue->mappings, mappings, &catalogue->claims);
    struct survey wanted = {.with_ports = true};
    ARRAY_EACH (id, &moves.topics)
        survey_add(&wanted, *id);
    const struct survey *survey = inquest_of(call, &wanted, endpoint_serve);
    if (survey && change_check(call, command)) {
        struct buffer *out = &call->exchange->answer;
        open_answer(out, mappings);
        put_uncovered(out, coverage);
        bool has_all = put_moving(out, call->api, &moves, survey);
        close_answer(out, coverage->has_more || coverage->gave_up || moves.gave_up || !has_all);
        call_reply_json(call, 200);
    }
    ARRAY_FREE(&moves.topics);
}

/* A refusal would have replaced the answer, which was written before the proposal. */
static void reply_as_written(struct call *call, UNUSED const struct meta_command *command,
                             UNUSED const struct topic_config *topic)
{
    call_reply_json(call, 200);
}

static void set_mappings(struct call *call, const struct meta_command *command,
                         const struct mappings *mappings, const struct coverage *coverage)
{
    struct buffer *out = &call->exchange->answer;
    open_answer(out, mappings);
    put_uncovered(out, coverage);
    close_answer(out, coverage->has_more || coverage->gave_up);
    change_propose(call, command, reply_as_written);
}

/* Makes the pointer start at the body. */
static void note_fault(struct fault_sink *sink, const struct fault *fault)
{
    struct error pointer;
    error_set(&pointer, "/mappings%s", fault->pointer);
    first_fault_note(sink, &(struct fault){pointer.text, fault->problem, fault->fix});
}

static bool read_rules(struct call *call, struct slice text, struct slice *rules)
{
    static const char *const names[] = {"mappings", NULL};
    struct body body;
    body_start(&body, call, text);
    while (body_next_field(&body, names) >= 0)
        body_value(&body, JSON_KIND_OBJECT, rules);
    return body_finish(&body) &&
           (rules->size || call_refuse(call, 400, "invalid argument: mappings is required",
                                       "{\"mappings\": {}} removes them all"));
}

void handle_put_mappings(struct call *call, const struct request *request)
{
    bool force;
    bool is_dry_run;
    struct meta_command command = {.kind = META_SET_MAPPINGS};
    if (!query_flag(call, &request->query, "force", &force) ||
        !query_flag(call, &request->query, "dry_run", &is_dry_run) ||
        !read_rules(call, request->http->body, &command.rules))
        return;
    struct first_fault fault = {.sink.report = note_fault};
    struct mappings *mappings = mappings_parse(command.rules, &fault.sink);
    if (!mappings) {
        first_fault_refuse(call, &fault);
        return;
    }
    struct coverage coverage;
    if (coverage_check(&coverage, mappings, &call->api->catalogue->claims) || force)
        (is_dry_run ? try_mappings : set_mappings)(call, &command, mappings, &coverage);
    else
        refuse_uncovered(call, &coverage);
    coverage_free(&coverage);
    mappings_free(mappings);
}
