/* metrics.c: GET /metrics, and the metrics of the node as a whole. */
#include "api/remotes/metrics.h"
#include "api/access_metrics.h"
#include "api/cluster_metrics.h"
#include "api/group_metrics.h"
#include "api/handlers.h"
#include "api/link_metrics.h"
#include "api/topic_metrics.h"

static void label_series(struct exposition *exposition, const struct request_series *series,
                         struct buffer *endpoint)
{
    endpoint->size = 0;
    if (series->endpoint)
        buffer_printf(endpoint, "%s %s", series->endpoint->method, series->endpoint->pattern);
    exposition_label(exposition, "route", series->endpoint ? buffer_text(endpoint) : "unmatched");
    exposition_label(exposition, "method", series->method);
    exposition_label_number(exposition, "status", series->status);
}

static void put_requests(struct exposition *exposition, struct api *api)
{
    exposition_family(exposition, "http_requests_total", "counter", "Requests answered.");
    ARRAY_EACH (series, &api->stats.series) {
        label_series(exposition, series, &api->text);
        exposition_sample(exposition, series->durations.count);
    }
    exposition_family(exposition, "http_request_duration_seconds", "histogram",
                      "Time from a request's last byte to its answer.");
    ARRAY_EACH (series, &api->stats.series) {
        label_series(exposition, series, &api->text);
        exposition_histogram(exposition, &series->durations);
    }
    exposition_gauge(exposition, "http_requests_in_flight", "Requests not answered yet.",
                     api->stats.in_flight);
}

static void put_errors(struct exposition *exposition, const struct api *api)
{
    const struct store_stats *stats = &api->store->stats;
    const struct {
        const char *component;
        const char *kind;
        uint64_t count;
    } errors[] = {
        {"journal", "damage", stats->damaged_journal_units},
        {"checkpoint", "damage", stats->damaged_checkpoints},
        {"metadata", "damage", stats->damaged_metadata},
        {"storage", "read", stats->failed_reads},
        {"storage", "retry", stats->retries},
        {"storage", "rewrite", api->store->rewriter.failures},
        {"offload", "request", api->store->offloader.failures},
        {"produce", "after_answer", api->detached_failures},
    };
    exposition_family(exposition, "errors_total", "counter", "Faults that the node has met.");
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        exposition_label(exposition, "component", errors[i].component);
        exposition_label(exposition, "kind", errors[i].kind);
        exposition_sample(exposition, errors[i].count);
    }
}

static uint64_t segment_bytes(const struct broker *broker)
{
    uint64_t bytes = 0;
    ARRAY_EACH (topic, &broker->topics.members)
        bytes += topic_size_bytes(*topic);
    return bytes;
}

static void put_storage(struct exposition *exposition, const struct store *store)
{
    exposition_gauge(exposition, "data_dir_size_bytes", "Bytes in the data directory.",
                     segment_bytes(store->broker) + store_overhead_bytes(store));
    exposition_gauge(exposition, "data_dir_available_bytes", "Free bytes on its disk.",
                     store->space.known.available_bytes);
    exposition_gauge(exposition, "disk_full", "Whether produce is refused for lack of space.",
                     space_is_full(&store->space));
    exposition_gauge(exposition, "quarantined_copies", "Copies that were set aside.",
                     store->space.known.set_aside.folders);
    exposition_gauge(exposition, "quarantined_bytes", "Bytes in those.",
                     store->space.known.set_aside.bytes);
    exposition_family(exposition, "checkpoints_total", "counter", "Checkpoints written.");
    exposition_sample(exposition, store->stats.checkpoints);
    exposition_family(exposition, "journal_sync_seconds", "histogram",
                      "Time to write and sync a journal unit.");
    exposition_histogram(exposition, &store->stats.journal_sync_time);
}

static void put_upkeep(struct exposition *exposition, const struct store *store)
{
    const struct broker *broker = store->broker;
    const struct {
        const char *name;
        const char *help;
        uint64_t count;
    } counters[] = {
        {"packs_total", "Segments that were compacted, compressed or mended.",
         store->rewriter.packs},
        {"compacted_messages_total", "Messages that compaction has removed.",
         broker->upkeep.compacted_messages},
        {"offload_uploaded_bytes_total", "Bytes put into the object store.",
         store->offloader.uploaded_bytes},
        {"scrub_passes_total", "Times that all replicated segments were checked.",
         broker->scrub.passes},
    };
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        exposition_family(exposition, counters[i].name, "counter", counters[i].help);
        exposition_sample(exposition, counters[i].count);
    }
    exposition_gauge(exposition, "offload_failing",
                     "Whether the last request to the object store failed.",
                     store->offloader.is_failing);
    exposition_gauge(exposition, "data_keys", "Data keys of encrypted topics.",
                     broker->catalogue ? broker->catalogue->keyring.keys.count : 0);
}

void handle_metrics(struct call *call, UNUSED const struct request *request)
{
    struct api *api = call->api;
    struct exposition exposition = {.out = &call->exchange->answer,
                                    .prefix = api->options.metrics_prefix};
    /* Where no login is needed, the operator has chosen to show everything. */
    struct caller viewer = call->caller.user ? call->caller : (struct caller){.is_unchecked = true};
    exposition_gauge(&exposition, "topics_total", "Topics.", api->catalogue->by_id.members.count);
    put_requests(&exposition, api);
    access_metrics_put(&exposition, api, &viewer);
    cluster_metrics_put(&exposition, api);
    put_storage(&exposition, api->store);
    put_upkeep(&exposition, api->store);
    put_errors(&exposition, api);
    topic_metrics_put(&exposition, api->broker);
    group_metrics_put(&exposition, api->broker, &viewer);
    link_metrics_put(&exposition, api->catalogue, api->broker, &viewer);
    remote_metrics_put(&exposition, api);
    buffer_free(&exposition.labels);
    call_reply_typed(call, 200, "text/plain; version=0.0.4; charset=utf-8");
}
