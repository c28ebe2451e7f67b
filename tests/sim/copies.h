/* copies.h: children and routes. Each port has a topic of its own, a sink, which no client writes
 * to. So at the end, the sinks must hold exactly what the links' rules give them. */
#ifndef LEAT_TESTS_COPIES_H
#define LEAT_TESTS_COPIES_H
#include "sim/world.h"

#define COPIES_PORTS 3
#define COPIES_DELAY_MS_MAX 3000
/* A guarded sink takes JSON payloads up to a size, which each version of its schema raises. */
#define COPIES_SIZE_STEP 32

struct copies_version {
    uint64_t id;
    enum route_mode mode;
    size_t port_count;
    int sinks[COPIES_PORTS]; /* For each port. The sink also gives it its name. */
    uint64_t delays_ms[COPIES_PORTS];
    bool filters_last;   /* Its last port takes only messages with a header. */
    uint64_t binds_from; /* Messages from this serial on were sent after its answer; or NEVER. */
};

struct copies_link {
    struct ledger_topic *source;
    char name[16]; /* Empty for a child. */
    uint64_t sink_ids[COPIES_PORTS];
    uint64_t start_offsets[LEDGER_PARTITIONS_MAX];
    ARRAY(struct copies_version) versions; /* All that were proposed. */
    /* Then it is always conditional, sink 0 is its fallback, and the others have schemas. */
    bool is_guarded;
    uint64_t schema_versions; /* The most that a sink may have. */
    enum presence presence;
    bool was_ended; /* Or may have been, so that it owes no copy. */
    bool excused;   /* Which version applied where may be lost. It must only go on. */
    bool is_changing;
};

/* clients_links.c */
void clients_change_links(struct world *world, struct ledger_topic *topic);
/* Deletes the links from a topic, and their sinks. */
void clients_delete_links(struct world *world, const struct ledger_topic *topic);
void clients_pause_route(struct world *world, struct copies_link *link, bool paused);
/* As the node has it, or NULL. */
const struct link *copies_served_link(const struct world *world, const struct copies_link *link);

/* audit_copies.c */
/* After a boot: every link is as its last answer said. */
void audit_links(struct world *world);
/* After audit_logs: lets the links catch up, and reads all sinks. */
void audit_copies(struct world *world);
/* Whole stretches of the journal are gone. */
void copies_excuse_replaced_routes(struct world *world);
/* The metadata may have forgotten any change to a link. */
void copies_excuse_metadata(struct world *world);
void copies_free(struct world *world);
#endif
