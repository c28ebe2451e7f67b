/* api.h: Leat's HTTP API, as a handler for a listener. It runs on the core thread. */
#ifndef LEAT_API_API_H
#define LEAT_API_API_H
#include "api/guard/identities.h"
#include "api/request_stats.h"
#include "net/http_server.h"
#include "store/store.h"

/* How many compressed bodies are decoded at once. */
#define API_DECODERS 2

struct api_options {
    struct topic_policy topics;
    uint64_t consume_wait_ms_max;
    uint64_t in_flight_max[TRAFFIC_KINDS]; /* For each identity; 0 is no cap. */
    const char *node_id;
    const char *metrics_prefix;
    bool has_metrics_port;
};

enum api_phase { API_STARTING, API_SERVING, API_STOPPING };

/* The caller fills in the fields down to `options`, and they outlive the api. */
struct api {
    struct host *host;
    struct executor *executor;
    struct catalogue *catalogue;
    struct consensus *consensus;
    struct broker *broker;
    const struct store *store;
    struct api_options options;

    enum api_phase phase;
    bool recovered;          /* Until then, only the probes may be answered. */
    struct list early_calls; /* Waiting for that. */
    struct list undecoded_calls;
    unsigned decoding_count;
    struct identities identities;
    struct request_stats stats;

    /* Scratch, valid until a handler returns. */
    struct buffer query_text;
    struct buffer path_text;
    struct buffer text;
    struct drafts *drafts;
};

void api_init(struct api *api);
void api_free(struct api *api);
/* The node has recovered: serves the requests that came early, and all later ones. */
void api_start(struct api *api);
/* The probes say so from now on. If it never started, the requests that came early get 503. */
void api_stop(struct api *api);

struct http_handler api_handler(struct api *api);
/* Serves only the metrics and the probes. */
struct http_handler api_metrics_handler(struct api *api);
#endif
