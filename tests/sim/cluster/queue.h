/* queue.h: a job queue, and the clients that write its history. */
#ifndef LEAT_TESTS_CLUSTER_QUEUE_H
#define LEAT_TESTS_CLUSTER_QUEUE_H
#include "sim/cluster/history.h"
#include "sim/cluster/world.h"

enum queue_topic { QUEUE_JOBS, QUEUE_DEAD, QUEUE_TOPICS };

struct queue_reign {
    struct site *writer; /* Until its process ends. */
    uint32_t epoch;
    bool is_paused[QUEUE_GROUPS]; /* As that node had it at its last poll. */
};

struct queue {
    struct history history;
    struct topic_config topics[QUEUE_TOPICS];
    struct group_config groups[QUEUE_GROUPS];
    uint64_t last_group_ms; /* That one is made no sooner, amid the faults. */
    uint64_t resume_ms;     /* A group that is paused stays so until then. */
    bool is_closed;         /* To new jobs and redrives. */
    struct queue_reign reigns[QUEUE_PARTITIONS];
    bool has_committed[QUEUE_PARTITIONS]; /* Any job. */
    /* When each dead letter was committed, by offset. Its own stamp is of a clock that steps. */
    ARRAY(uint64_t) burials_ms[QUEUE_PARTITIONS];
    ARRAY(uint64_t) unanswered; /* Serials, to be sent again. */
    ARRAY(size_t) held;         /* Indexes of turns. */
};

/* A cluster whose clients use only a queue. Its members stay. */
struct world *queue_world(uint64_t seed, struct recipe recipe);
/* Its topics and groups are made as the clients act. */
void queue_add(struct world *world);
void queue_free(struct queue *queue);
/* Proposes the next topic or group that the node lacks, or the end of a pause. False if there
 * is nothing to do. */
bool queue_make(struct site *site);
void queue_pause(struct site *site, const struct group_config *group, bool is_paused);
bool queue_has_committed(const struct queue *queue, enum queue_topic topic, uint32_t index);
/* After each poll, and before its process ends. */
void queue_watch(struct site *site);
void queue_watch_end(const struct site *site);

/* In queue_clients.c. The node must serve. */
void queue_act(struct site *site);
void queue_consume(struct site *site, size_t group, uint64_t wait_ms);
/* Some of the held leases, if there are any. */
void queue_settle(struct site *site);
/* Fails the seed unless it is one that was sent. */
uint64_t queue_serial_of(const struct queue *queue, const struct record *record);

/* In queue_audit.c. These need a cluster at rest. */
/* Works until every group has settled all. */
void queue_drain(struct world *world);
/* Reads the logs, and judges the history. */
void queue_audit(struct world *world);
#endif
