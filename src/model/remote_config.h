/* remote_config.h: another cluster, and a child that copies a topic to it. */
#ifndef LEAT_MODEL_REMOTE_CONFIG_H
#define LEAT_MODEL_REMOTE_CONFIG_H
#include <stdint.h>

#include "base/slice.h"

#define REMOTES_MAX 64
#define REMOTE_NAME_MAX 63
#define REMOTE_CHILDREN_MAX 16 /* Of one parent. */
#define REMOTE_LANES_MAX 8
#define REMOTE_RETENTION_MS_MIN ((uint64_t)24 * 3600 * 1000)

/* Stored by number. */
enum remote_limit {
    REMOTE_MAX_IN_FLIGHT,
    REMOTE_REQUEST_TIMEOUT_MS,
    REMOTE_IDLE_CONN_TIMEOUT_MS,
    REMOTE_CONN_MAX_AGE_MS,
    REMOTE_CHECK_INTERVAL_MS,
    REMOTE_COMPRESSION, /* 1 is zstd. */
    REMOTE_LIMIT_COUNT,
};

struct remote_config {
    uint64_t id;
    uint64_t revision;
    struct slice name;
    struct slice url;
    struct slice username;
    struct slice ca_pem;
    uint64_t limits[REMOTE_LIMIT_COUNT];
    uint64_t created_at_ms;
    struct slice created_by;

    struct slice sealed_password;
    struct slice fingerprint;
    uint64_t key_version; /* Names the secret that it is sealed under. */
    uint64_t sealed_at_ms;
    uint64_t credential_version;
    uint64_t set_at_ms;
    struct slice set_by;
};

/* Stored by number. */
enum stub_start { FROM_ATTACH, FROM_UNCONSUMED, FROM_EARLIEST, STUB_STARTS };

/* What a remote child has beside its link, which has a port for each lane. */
struct stub_config {
    struct slice remote; /* Empty for any other topic. */
    struct slice topic;
    struct slice target_id;
    uint64_t revision;
    enum stub_start from;
    struct slice created_by;
    bool is_paused;
    struct slice pause_reason;
    struct slice paused_by;
    uint64_t paused_at_ms;
    struct slice skips; /* Pairs of varints: a partition, and an offset. */
};

#endif
