#include "server/options.h"

#include <sys/resource.h>

#include "net/s3.h"

#define METRICS_CONNECTIONS_MAX ((size_t)16)
/* Standard streams, the loop's own, listeners, the ring and the data directory. */
#define PROCESS_FILES ((size_t)16)
#define FILES_PER_SOCKET_THREAD ((size_t)4)
#define FEW_CONNECTIONS 500
/* The core thread can keep up with about this many. */
#define SOCKET_THREADS_AUTO_MAX 4U
#define CHECKS_AT_ONCE_MAX 16U
#define HASHES_AT_ONCE_MAX 4U
#define PRODUCE_MARGIN_MS 1000

/* The answer must leave before the write timeout cuts the connection. */
static uint64_t longest_produce_ms(const struct settings *settings)
{
    int64_t write_ms = settings->http.write_timeout_ms;
    return (uint64_t)(write_ms - MIN(write_ms / 2, PRODUCE_MARGIN_MS));
}

struct api_options options_for_api(const struct settings *settings)
{
    return (struct api_options){
        .topics.defaults =
            {
                [TOPIC_PARTITIONS] = settings->topic.default_partitions,
                [TOPIC_RETENTION_MS] = settings->topic.default_retention_age_ms,
                [TOPIC_VISIBILITY_MS] = settings->topic.default_visibility_timeout_ms,
                [TOPIC_MAX_IN_FLIGHT] = settings->topic.default_max_in_flight_per_partition,
                [TOPIC_MAX_ACKED_AHEAD] = settings->topic.default_max_acked_ahead_per_partition,
                [TOPIC_MAX_MESSAGE_BYTES] = TOPIC_MESSAGE_BYTES_DEFAULT,
                [TOPIC_REPLICAS] = 1,
                [TOPIC_ACKS] = ACKS_ALL,
                [TOPIC_DEDUP_WINDOW_MS] = TOPIC_DEDUP_WINDOW_MS_DEFAULT,
                [TOPIC_WHEN_FULL] = WHEN_FULL_DROP_OLDEST,
                [TOPIC_CLEANUP] = CLEANUP_DELETE,
                [TOPIC_SEGMENT_BYTES] = TOPIC_SEGMENT_BYTES_DEFAULT,
                [TOPIC_OFFLOAD] = OFFLOAD_OFF,
                [TOPIC_READ_ONLY] = SWITCH_OFF,
            },
        .topics.partitions_max = settings->topic.max_partitions,
        .consume_wait_ms_max = settings->http.max_consume_wait_ms,
        .produce_timeout_ms_max = longest_produce_ms(settings),
        .in_flight_max =
            {
                [TRAFFIC_PRODUCE] = settings->http.max_produce_in_flight_per_identity,
                [TRAFFIC_CONSUME] = settings->http.max_consume_in_flight_per_identity,
            },
        .node_id = settings->cluster.node_id,
        .data_dir = settings->storage.data_dir,
        .metrics_prefix = settings->metrics.prefix,
        .has_metrics_port = settings->http.metrics_addr[0] != '\0',
        .has_open_metrics = settings->http.metrics_unauthenticated,
        .is_secured = settings->security.enabled,
        .checks_at_once = MIN(uv_available_parallelism(), CHECKS_AT_ONCE_MAX),
    };
}

struct logins_options options_for_logins(const struct settings *settings)
{
    return (struct logins_options){
        .hashes_at_once = CLAMP(uv_available_parallelism() / 2, 1, HASHES_AT_ONCE_MAX),
        .issuer = {settings->jwt.jwks,
                   settings->jwt.ca_file,
                   {settings->jwt.issuer, settings->jwt.audience}},
    };
}

struct store_limits options_for_store(const struct settings *settings, uint64_t disk_bytes)
{
    struct store_limits limits = store_limits_for(disk_bytes);
    limits.broker.copy_records =
        MIN(limits.broker.copy_records, (size_t)settings->fanout.max_batch_records);
    limits.broker.copy_bytes =
        MIN(limits.broker.copy_bytes, (size_t)settings->fanout.max_batch_bytes);
    limits.broker.linger_ms = settings->fanout.linger_ms;
    static const int levels[] = {1, 3, 7, 11};
    if (settings->storage.codec == SETTINGS_CODEC_ZSTD)
        limits.broker.compression = levels[settings->storage.compression_level];
    limits.broker.export_bytes = settings->remotes.max_held_bytes;
    return limits;
}

struct consensus_options options_for_consensus(const struct settings *settings)
{
    return (struct consensus_options){
        .node_id = settings->cluster.node_id,
        .snapshot_threshold = settings->cluster.raft_snapshot_threshold,
        .snapshot_interval_ms = settings->cluster.raft_snapshot_interval_ms,
        .trailing_entries = settings->cluster.raft_trailing_logs,
        .awaits_others = settings->cluster.peers.count || *settings->cluster.join,
    };
}

struct http_server_options options_for_metrics_port(const struct settings *settings,
                                                    struct logger *logger)
{
    return (struct http_server_options){
        .address = settings->http.metrics_addr,
        .read_timeout_ms = settings->http.read_timeout_ms,
        .write_timeout_ms = settings->http.write_timeout_ms,
        .idle_timeout_ms = settings->http.idle_timeout_ms,
        .head_bytes_max = settings->http.max_header_bytes,
        .connections_max = METRICS_CONNECTIONS_MAX,
        .logger = logger,
    };
}

/* On few cores, handing requests between threads costs more than it saves. */
static unsigned socket_threads(const struct settings *settings)
{
    if (settings->http.socket_threads != SETTINGS_AUTO)
        return (unsigned)settings->http.socket_threads;
    unsigned cores = uv_available_parallelism();
    return cores < 4 ? 0 : MIN(cores / 2, SOCKET_THREADS_AUTO_MAX);
}

static size_t raise_open_file_limit(void)
{
    struct rlimit limit = {0};
    (void)getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

struct http_server_options options_for_api_port(const struct settings *settings,
                                                struct logger *logger)
{
    struct http_server_options options = options_for_metrics_port(settings, logger);
    options.address = settings->http.addr;
    options.large_body_budget = settings->http.max_batch_body_bytes_in_flight;
    options.socket_threads = socket_threads(settings);

    size_t files = raise_open_file_limit();
    size_t kept = PROCESS_FILES + STORE_FILES_MAX +
                  (settings_has_cluster_port(settings) ? NODE_PORT_FILES_MAX : 0) +
                  options.socket_threads * FILES_PER_SOCKET_THREAD +
                  (settings->http.metrics_addr[0] ? METRICS_CONNECTIONS_MAX : 0);
    size_t possible = files > kept ? files - kept : 1;
    size_t wanted = settings->http.max_connections;
    options.connections_max = wanted ? MIN(wanted, possible) : possible;
    if (possible < MIN(wanted ? wanted : SIZE_MAX, FEW_CONNECTIONS))
        LOG(logger, WARN, "the limit on open files leaves few connections: raise `ulimit -Hn`",
            LOG_NUMBER("open_files", files), LOG_NUMBER("max_connections", possible));
    return options;
}

bool options_open_objects(const struct settings *settings, struct objects **objects,
                          struct error *error)
{
    struct s3_options options = {settings->offload.url,
                                 settings->offload.endpoint,
                                 settings->offload.region,
                                 settings->offload.access_key_id,
                                 settings->offload.secret_access_key,
                                 settings->offload.session_token,
                                 settings->offload.ca_file};
    *objects = *options.url ? s3_open(&options, error) : NULL;
    return *objects || !*options.url;
}

static struct text_list list_of(const settings_list *list)
{
    return (struct text_list){list->items, list->count};
}

struct remotes_options options_for_remotes(const struct settings *settings)
{
    return (struct remotes_options){{list_of(&settings->remotes.allowed_hosts),
                                     list_of(&settings->remotes.allowed_ports),
                                     list_of(&settings->remotes.allow_addresses)},
                                    settings->security.enabled,
                                    settings->security.allow_legacy_cluster_auth,
                                    settings->remotes.api_hop_encrypted};
}
