#include "api/cluster/node_status.h"

#include "api/call/render.h"
#include "api/guard/gate.h"
#include "base/json_put.h"
#include "base/memory.h"

#define PATIENCE_MS 2000

/* Its bytes are the node's JSON, and then a partition and its JSON for each worker. */
struct node_report {
    const struct peer *peer; /* NULL for this node. */
    struct buffer bytes;
};

struct gathering {
    struct canvass canvass;
    struct call *call;
    void (*then)(struct call *call);
    ARRAY(struct node_report) reports;
};

const char *node_status_block_name(enum intake_block block)
{
    static const char *const names[INTAKE_BLOCKS] = {NULL, "copy_unverifiable",
                                                     "source_dead_copy_behind"};
    return names[block];
}

static void put_worker(struct buffer *out, const struct api *api, const struct intake *intake)
{
    const struct move_end *end = &intake->end;
    const struct member *source = members_get(api->catalogue, end->placement.owner);
    buffer_printf(out, "{\"topic\":\"%s\"",
                  catalogue_entry(api->catalogue, end->id.topic_id)->config.name);
    render_number(out, ",\"partition\":", end->id.index);
    buffer_printf(out, ",\"source\":\"%.*s\",\"target\":\"%s\"",
                  SLICE_PRINT(source ? source->name : SLICE("")), api->options.node_id);
    render_time(out, ",\"started_at\":", end->placement.move_started_ms);
    buffer_printf(out, ",\"phase\":\"%s\"", intake_phase(intake));
    render_number(out, ",\"attempts\":", intake->attempts + 1);
    buffer_printf(out, ",\"last_error\":\"%s\"", intake->last_error ? intake->last_error : "");
    render_number(out, ",\"copied_bytes\":", intake->copied_bytes);
    if (intake->block)
        buffer_printf(out, ",\"blocked\":\"%s\"", node_status_block_name(intake->block));
    buffer_put_char(out, '}');
}

static void put_copy(struct buffer *out, const struct api *api, const struct set_aside_copy *copy)
{
    const struct topic_entry *entry = catalogue_entry(api->catalogue, copy->partition.topic_id);
    bool is_whole = copy->partition.index == WHOLE_TOPIC;
    struct buffer folder = {0};
    buffer_printf(out, "{\"kind\":\"%s\",\"topic\":\"%s\",\"partition\":%d,\"dir\":",
                  is_whole ? "topic_incarnation" : "partition",
                  entry ? entry->config.name : topic_id_format(copy->partition.topic_id).digits,
                  is_whole ? -1 : (int)copy->partition.index);
    buffer_printf(&folder, "%s/" LAYOUT_SET_ASIDE "/%s", api->options.data_dir, copy->name);
    json_put_string(out, buffer_slice(&folder));
    buffer_free(&folder);
    render_number(out, ",\"bytes\":", copy->bytes);
    render_time(out, ",\"mod_time\":", copy->time_ms);
    buffer_put_char(out, '}');
}

static void put_quarantine(struct buffer *out, const struct api *api)
{
    const struct set_aside_tally *tally = &api->store->space.known.set_aside;
    render_number(out, ",\"quarantine\":{\"copies\":", tally->folders);
    render_number(out, ",\"bytes\":", tally->bytes);
    buffer_put_text(out, ",\"list\":[");
    for (size_t i = 0; i < MIN(tally->folders, SET_ASIDE_LISTED_MAX); i++) {
        buffer_put_text(out, i ? "," : "");
        put_copy(out, api, &tally->first[i]);
    }
    buffer_put_text(out, "]}");
}

static void describe(const struct api *api, struct buffer *out)
{
    struct backlog backlog = gateway_backlog(api->gateway);
    struct buffer json = {0};
    struct buffer workers = {0};
    render_word(&json, "{\"node\":", api->options.node_id);
    render_boolean(&json, ",\"draining\":", backlog.is_draining);
    render_number(&json, ",\"produce_in_flight\":", backlog.produces);
    render_number(&json, ",\"dispatch_backlog\":", backlog.records);
    buffer_put_text(&json, ",\"moves\":[");
    LIST_EACH (link, &api->moves->intakes) {
        struct intake *intake = CONTAINER_OF(link, struct intake, end.link);
        if (intake->end.is_over || !catalogue_entry(api->catalogue, intake->end.id.topic_id))
            continue;
        buffer_put_text(&json, workers.size ? "," : "");
        size_t start = json.size;
        put_worker(&json, api, intake);
        codec_partition(&(struct codec){.out = &workers}, &intake->end.id);
        codec_bytes(&(struct codec){.out = &workers},
                    &(struct slice){json.data + start, json.size - start});
    }
    buffer_put_char(&json, ']');
    put_quarantine(&json, api);
    buffer_put_char(&json, '}');

    codec_bytes(&(struct codec){.out = out}, &(struct slice){json.data, json.size});
    buffer_put(out, buffer_slice(&workers));
    buffer_free(&workers);
    buffer_free(&json);
}

bool node_status_serve(void *context, const struct rpc_request *request)
{
    struct api *api = context;
    struct buffer bytes = {0};
    describe(api, &bytes);
    rpc_answer(&api->cluster->peers, request->origin, buffer_slice(&bytes));
    buffer_free(&bytes);
    return true;
}

static struct buffer *add_report(struct gathering *gathering, const struct peer *peer)
{
    *ARRAY_PUSH(&gathering->reports) = (struct node_report){.peer = peer};
    return &ARRAY_LAST(&gathering->reports)->bytes;
}

static void on_answer(struct canvass *canvass, const struct peer *peer, struct slice answer)
{
    buffer_put(add_report(CONTAINER_OF(canvass, struct gathering, canvass), peer), answer);
}

static void on_all_answered(struct canvass *canvass)
{
    struct gathering *gathering = CONTAINER_OF(canvass, struct gathering, canvass);
    if (gate_renew_or_refuse(gathering->call))
        gathering->then(gathering->call);
    ARRAY_EACH (report, &gathering->reports)
        buffer_free(&report->bytes);
    ARRAY_FREE(&gathering->reports);
    free(gathering);
}

void node_status_gather(struct call *call, void (*then)(struct call *call))
{
    struct gathering *gathering = call->gathering = NEW(struct gathering);
    *gathering = (struct gathering){{on_answer, on_all_answered, 0}, call, .then = then};
    describe(call->api, add_report(gathering, NULL));
    cluster_ask_all(call->api->cluster, &gathering->canvass, WIRE_STATUS, SLICE(""), PATIENCE_MS);
    if (gathering->canvass.open_count == 0)
        on_all_answered(&gathering->canvass);
}

/* Takes the node's JSON off its report. Empty if it gave none. */
static struct slice open_report(const struct call *call, const struct member *member,
                                struct codec *codec)
{
    struct slice json = {0};
    ARRAY_EACH (report, &call->gathering->reports) {
        if (member &&
            slice_is(member->name, report->peer ? report->peer->name : call->api->options.node_id))
            codec->in = buffer_slice(&report->bytes);
    }
    codec_bytes(codec, &json);
    return json;
}

void node_status_render(struct call *call, const struct member *member)
{
    struct slice json = open_report(call, member, &(struct codec){0});
    buffer_put_text(&call->exchange->answer, json.size
                                                 ? ",\"node_status\":"
                                                 : ",\"status_error\":\"the node did not answer\"");
    buffer_put(&call->exchange->answer, json);
}

void node_status_render_worker(struct call *call, const struct member *target,
                               struct partition_id id)
{
    struct buffer *out = &call->exchange->answer;
    struct codec codec = {0};
    bool has_answered = open_report(call, target, &codec).size;
    while (codec.in.size) {
        struct partition_id found = {0};
        struct slice json = {0};
        codec_partition(&codec, &found);
        codec_bytes(&codec, &json);
        if (json.size && partition_id_equal(found, id)) {
            buffer_put_text(out, ",\"worker\":");
            buffer_put(out, json);
            return;
        }
    }
    buffer_printf(out, ",\"worker_error\":\"the target %s\"",
                  has_answered ? "has not begun this move" : "did not answer");
}
