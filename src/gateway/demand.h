/* demand.h: consumers whose messages may be on other nodes.
 *
 * A consume becomes a seeker, which asks each owner once, and then waits in this node's own line.
 * For all who wait on a topic, the node leaves one token with each other owner: a request that is
 * answered when there is something to claim. A token reserves nothing. */
#ifndef LEAT_GATEWAY_DEMAND_H
#define LEAT_GATEWAY_DEMAND_H
#include "gateway/gateway.h"

struct source {
    struct partition_id id; /* Its index may be ANY_PARTITION. */
    uint64_t group_id;
};

/* The body of WIRE_CLAIM and WIRE_TOKEN. */
struct wish {
    struct source source;
    uint32_t max;
    uint64_t visibility_ms;
};

struct seeker {
    struct gateway *gateway;
    struct consume_command *command;
    struct consume_command own; /* In this node's line. */
    bool is_in_line;
    bool is_waiting;
    struct claim *claim; /* That it waits for, or NULL. */
    struct list link;    /* Among the ready, a demand's waiters, or those that wait to claim. */
    struct timer retry;
    uint64_t started_us;

    uint32_t turn;
    uint32_t asked_count;
    uint32_t asked[MEMBERS_MAX];
};

/* The owners of what a consume reads, each once, from the partition at `turn` on. */
size_t demand_owners(const struct gateway *gateway, struct partition_id source, uint32_t turn,
                     uint32_t owners[static MEMBERS_MAX]);
int demand_compare(const void *source, const void *demand);
bool demand_has_token(const struct gateway *gateway, struct source source, uint32_t owner);
void demand_leave_token(struct gateway *gateway, struct source source, uint32_t owner);
void demand_add_waiter(struct seeker *seeker);
/* Partitions may have moved. */
void demands_review(struct gateway *gateway);
void demands_free(struct gateway *gateway);

/* In seeker.c. Takes a waiter out of line, to claim from that owner. */
void seeker_invite(struct seeker *seeker, uint32_t owner);
void seekers_poll(struct gateway *gateway);

/* In guests.c. */
void wish_code(struct codec *codec, struct wish *wish);

/* An owner answers a token after this long at the latest. */
#define TOKEN_LIFE_MS 20000

static inline struct source seeker_source(const struct seeker *seeker)
{
    const struct consume_command *command = seeker->command;
    return (struct source){{command->topic_id, command->partition}, command->group_id};
}
#endif
