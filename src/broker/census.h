/* census.h: the figures of a topic's partitions and ports, gathered from the nodes that own them.
 */
#ifndef LEAT_BROKER_CENSUS_H
#define LEAT_BROKER_CENSUS_H
#include "broker/links/accounts.h"

struct partition_census {
    bool is_known;
    uint64_t segments;
    uint64_t start_offset;
    uint64_t next_offset;
    uint64_t high_watermark;
    uint64_t size_bytes;
    uint64_t oldest_ms;
    /* These two are of its slowest group. Only with all ports, as they cost as much. */
    uint64_t ack_frontier;
    uint64_t unacked;
    uint64_t offloaded_bytes;
    bool doubts_end;         /* See lead_doubts_end. */
    char offload_fault[160]; /* Empty unless its last upload failed. */
};

struct version_use {
    uint64_t id;
    bool has_messages; /* Or will have. Without, only a crash would need it again. */
};

struct port_census {
    uint64_t id;
    struct account account;
    /* The message that it stands at, in the lowest partition in which it is blocked. */
    struct slice block_reason; /* Empty if there is none. */
    uint32_t block_partition;
    uint64_t block_offset;
    ARRAY(struct version_use) versions;
};

/* Start with the topic's id. */
struct census {
    uint64_t topic_id;
    ARRAY(struct partition_census) partitions;
    ARRAY(struct port_census) ports; /* By id. */
};

uint64_t census_ack_frontier(const struct partition *partition);
/* Describes the partitions that this node owns, with all their ports. */
void census_put(struct buffer *out, const struct topic *topic);
/* The same, with only these ports. */
void census_put_ports(struct buffer *out, const struct topic *topic, const uint64_t *port_ids,
                      size_t count);
/* Takes in such a description. False if it cannot be read. */
bool census_merge(struct census *census, struct slice bytes);
/* census_put and census_merge in one. */
struct census census_of_own(const struct topic *topic);
void census_free(struct census *census);

/* These two give zeros for what nobody has reported. */
const struct partition_census *census_partition(const struct census *census, size_t index);
const struct port_census *census_port(const struct census *census, uint64_t port_id);
bool census_is_complete(const struct census *census, const struct topic *topic);

struct route_port_census {
    const char *name;
    const char *to;
    bool is_draining; /* The route was replaced by one without it. */
    const struct port_census *port;
};

/* The messages that have entered the link, by its source's offsets alone. */
uint64_t census_input(const struct census *census, const struct link *link);
/* Visits its ports, and then those of earlier versions that have messages left. */
void census_visit_route(const struct census *census, const struct link *link,
                        void (*visit)(void *context, const struct route_port_census *port),
                        void *context);
/* Whether a message may still be sent under that version, also after a crash. */
bool census_needs_version(const struct census *census, const struct link_version *version);
/* Whether the port at that index has messages to read under that version, or will have. */
bool census_port_awaits(const struct census *census, const struct link_version *version,
                        size_t index);
#endif
