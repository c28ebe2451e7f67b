/* lead.h: a replicated partition on its leader: what is committed, and whether it may serve.
 *
 * An offset is committed once this node and every follower that counts have synced it, and at least
 * the floor are in sync. A follower counts from before it is proposed as in sync until the
 * catalogue shows that it is not. So whichever the catalogue lets succeed has all of it. */
#ifndef LEAT_BROKER_COPIES_LEAD_H
#define LEAT_BROKER_COPIES_LEAD_H
#include "broker/commands.h"
#include "broker/topic.h"

struct follower;

struct lead {
    struct partition *partition;
    struct copies copies; /* As the catalogue has them. */
    ARRAY(struct follower *) followers;
    struct change run;     /* A range that the next one may extend; none at count 0. */
    struct list produces;  /* That wait for their level. */
    struct list shipments; /* That wait for the followers to have their reach. */
    uint64_t agreed_sequence;
    bool has_sent_revision; /* So the readers' next change begins another. */

    bool has_proposed;    /* A change to this version of the copies may yet apply. */
    uint64_t stranded_ms; /* Since when the catalogue shows it so, or 0. */
    uint32_t yields_to;
    uint64_t yield_ms; /* When that yield is given up; without one, when the next may begin. */

    struct list link; /* In the broker's lists. */
    struct list unsettled;
};

/* Begins, updates or ends the partition's lead. `copies` is NULL unless this node leads them. */
void lead_follow(struct partition *partition, const struct copies *copies);
/* Something about its followers may need a decision. */
void lead_attend(struct lead *lead);

/* Seals the partition, and sends the successor the rest, with the live leases. */
void lead_begin_yield(struct lead *lead, struct follower *successor, uint64_t until_ms);
/* Serves again, so the yield must not have been proposed. */
void lead_call_off_yield(struct lead *lead, uint64_t retry_ms);

/* Passes on a change that has just gone into the journal. Does nothing without a lead. */
void lead_tell(struct partition *partition, const struct change *change);
/* Moves the pending range into the followers' outboxes. */
void lead_end_run(struct lead *lead);

enum broker_result lead_admit(const struct lead *lead, enum acks level);
/* The command's records are the log's last. It ends when they have reached its level. */
void lead_await(struct lead *lead, struct produce_command *command);
/* Commits what can be committed, and answers those who waited for it. */
void lead_advance(struct lead *lead);
void lead_end_produces(struct lead *lead, enum broker_result result);

/* Wakes consumers who wait for a late disk. Call it now and then, and before the journal counts a
 * unit as written. */
void leads_watch_disk(struct broker *broker);

/* The rest take any partition. */

/* Then nothing can be committed, and no cursor moves. */
bool lead_is_below_floor(const struct partition *partition);
/* The journal unit up to which no failover can take its cursors and plans back. */
uint64_t lead_durable_sequence(const struct partition *partition);
/* Whether an earlier leader may have committed more than this one's high watermark shows. */
bool lead_doubts_end(const struct partition *partition);
/* For an offset above the high watermark. False if another leader may have committed it. */
bool lead_knows_uncommitted(const struct partition *partition, uint64_t offset);

/* What a failover may take back of the deliveries, delays and acks. */
#define LEASE_WINDOW_MS 100

enum service {
    SERVICE_ON,
    SERVICE_SOON, /* A copy that could succeed, or a lone leader's own disk, is later than that. */
    SERVICE_OFF,  /* Another node could be leasing, or could begin to. */
};
/* Whether it may lease and settle. */
enum service lead_service(const struct partition *partition);

#endif
