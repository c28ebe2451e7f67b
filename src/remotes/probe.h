/* probe.h: checks a topic at a remote, with requests that write nothing. */
#ifndef LEAT_REMOTES_PROBE_H
#define LEAT_REMOTES_PROBE_H
#include "remotes/site.h"

#define TARGET_ID_MAX 64
#define PROBE_PATIENCE_MS 12000

/* What was learnt of a target. Only what has a fixed form is kept, so none of it is its text. */
struct target {
    char id[TARGET_ID_MAX + 1]; /* Empty if it gives none. */
    uint64_t cluster_id;        /* 0 unless it is a Leat. */
    bool takes_streams;         /* And `leat-origin`. */
    bool takes_zstd;
};

/* Start with the first three fields. */
struct probe {
    /* Called once, and never inside probe_start. */
    void (*done)(struct probe *probe);
    uint64_t parent_id; /* Or 0. */
    bool is_thorough;   /* It also looks at the target's security and schema. */

    enum condition result;
    struct target target;
    uint64_t round_trip_us;
    uint64_t certificate_end_ms;

    struct site *site;
    uint64_t revision; /* Of its remote, at the start. */
    char topic[TOPIC_NAME_MAX + 1];
    unsigned step;
    uint64_t until_ms;
};

/* The site must have no fault. */
void probe_start(struct probe *probe, struct site *site, struct slice topic);

#endif
