/* settings.h: what a node is told before it starts. docs/settings.md describes each key.
 * Layers apply in the order of the calls: init, file, environment, flags, then finish. */
#ifndef LEAT_SERVER_SETTINGS_H
#define LEAT_SERVER_SETTINGS_H
#include "base/array.h"
#include "base/error.h"
#include "base/logger.h"
#include "base/slice.h"

#define SETTINGS_KEYS_MAX 96
#define SETTINGS_AUTO (-1)

enum settings_log_format { SETTINGS_LOG_JSON, SETTINGS_LOG_TEXT };
enum settings_journal_io {
    SETTINGS_JOURNAL_AUTO,
    SETTINGS_JOURNAL_IO_URING,
    SETTINGS_JOURNAL_THREAD,
};
enum settings_codec { SETTINGS_CODEC_NONE, SETTINGS_CODEC_ZSTD };
enum settings_compression {
    SETTINGS_COMPRESSION_FASTEST,
    SETTINGS_COMPRESSION_DEFAULT,
    SETTINGS_COMPRESSION_BETTER,
    SETTINGS_COMPRESSION_BEST,
};

enum settings_layer { LAYER_DEFAULT, LAYER_FILE, LAYER_ENVIRONMENT, LAYER_FLAG };

typedef ARRAY(char *) settings_list;

/* Owns its text, which is empty, never NULL, when unset. Only SETTINGS_AUTO is negative. */
struct settings {
    struct {
        char *addr;
        int64_t read_timeout_ms;
        int64_t write_timeout_ms;
        int64_t idle_timeout_ms;
        int64_t shutdown_grace_ms;
        int64_t max_consume_wait_ms; /* Never 0 after settings_finish. */
        int64_t max_header_bytes;
        /* For these four, 0 is no cap. */
        int64_t max_connections;
        int64_t max_consume_in_flight_per_identity;
        int64_t max_produce_in_flight_per_identity;
        int64_t max_batch_body_bytes_in_flight;
        int64_t socket_threads; /* Or SETTINGS_AUTO. */
        char *metrics_addr;
        bool metrics_unauthenticated;
        settings_list allowed_hosts;
        char *pprof_addr;
    } http;
    struct {
        char *cert;
        char *key;
        char *client_ca;
    } tls;
    struct {
        char *jwks;
        char *issuer;
        char *audience;
        char *ca_file;
    } jwt;
    struct {
        char *node_id;
        char *rack;
        char *addr;
        settings_list peers; /* Each is id@host:port. */
        char *join;
        /* What others dial. settings_finish fills it in if there is a cluster port. Its port is 0
         * only if it derives from an `addr` whose port is. */
        char *advertise_addr;
        settings_list initial_members;
        int64_t move_bytes_per_second; /* 0 is no cap. */
        int64_t dead_after_ms;
        int64_t raft_snapshot_threshold;
        int64_t raft_snapshot_interval_ms;
        int64_t raft_trailing_logs;
    } cluster;
    struct {
        char *data_dir;
        enum settings_journal_io journal_io;
        enum settings_codec codec;
        enum settings_compression compression_level;
        int64_t consumer_offset_commit_interval_ms;
        int64_t idle_log_eviction_ms;
        int64_t cold_retention_walk_ms;
        bool ingress_wal_prealloc;
    } storage;
    struct {
        int64_t default_partitions;
        int64_t max_partitions;
        int64_t default_retention_age_ms; /* 0 is forever. */
        int64_t default_visibility_timeout_ms;
        int64_t default_max_in_flight_per_partition;
        int64_t default_max_acked_ahead_per_partition; /* 0 is no cap. */
    } topic;
    struct {
        int64_t max_batch_records;
        int64_t max_batch_bytes;
        int64_t linger_ms;
    } fanout;
    struct {
        enum log_level level;
        enum settings_log_format format;
    } log;
    struct {
        char *prefix; /* Without the underscore that follows it. */
    } metrics;
    struct {
        bool enabled;
        char *cluster_tls_cert_file;
        char *cluster_tls_key_file;
        char *cluster_tls_ca_file;
        bool allow_plaintext_raft;
        bool allow_insecure_cluster;
        bool allow_legacy_cluster_auth;
        char *admin_password;
        char *cluster_secret;
        char *cluster_secret_previous;
        char *master_key;
    } security;
    struct {
        char *url;
        char *endpoint;
        char *region;
        char *ca_file;
        char *access_key_id;
        char *secret_access_key;
        char *session_token;
    } offload;
    struct {
        settings_list allowed_hosts;
        settings_list allowed_ports;
        settings_list allow_addresses;
        bool api_hop_encrypted;
        int64_t max_held_bytes;
    } remotes;

    enum settings_layer given[SETTINGS_KEYS_MAX]; /* For each row of the table: which set it? */
};

/* Applies every layer to settings that have their defaults. It may block, and run on any thread. */
struct settings_source {
    bool (*read)(const struct settings_source *source, struct settings *settings,
                 struct error *error);
};

/* Fills in the defaults. Call settings_free afterwards, also if a later step failed. */
void settings_init(struct settings *settings);
void settings_free(struct settings *settings);

/* Applies a settings file's content. `path` only names it in errors. */
bool settings_read_file(struct settings *settings, const char *path, struct slice content,
                        struct error *error);
/* Applies the variables of `environment`, a list of NAME=value that ends with NULL. */
bool settings_read_environment(struct settings *settings, char *const *environment,
                               struct error *error);
/* Sets the known `key` from text as a variable would hold it. Errors start with `origin`. */
bool settings_set(struct settings *settings, const char *key, const char *text, const char *origin,
                  struct error *error);
/* Checks the settings against each other and against what this version can do. */
bool settings_finish(struct settings *settings, struct error *error);

/* Whether the node listens for other nodes. A lone one does only if it was made ready for them. */
bool settings_has_cluster_port(const struct settings *settings);

/* Logs one warning for each setting that was given, and that nothing reads. */
void settings_log_unused(const struct settings *settings, struct logger *logger);

/* The value of LEAT_<name>, else of NARAD_<name>, else NULL. An empty variable counts as unset.
 * `variable`, unless NULL, gets the name that was found. Both point into `environment`. */
const char *settings_variable(char *const *environment, const char *name, struct slice *variable);
#endif
