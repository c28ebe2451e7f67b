/* shop.h: clients that speak HTTP and log in. They use one topic, which has subjects, a quota and a
 * schema that widens, and may have a remote child. */
#ifndef LEAT_TESTS_CLUSTER_API_SHOP_H
#define LEAT_TESTS_CLUSTER_API_SHOP_H
#include "sim/cluster/api/front.h"
#include "sim/cluster/api/papers.h"

#define SHOP_NAME "shop.orders"
#define SHOP_TOPIC "/v1/topics/" SHOP_NAME
#define SHOP_PARTITIONS 3
#define SHOP_KEYS 7
#define SHOP_GRADES 12
#define LOGIN_SIZE 320

/* A change of the metadata that nothing takes back. */
struct fact {
    bool may_hold;           /* It was asked for. */
    uint64_t confirmed_tick; /* 0 until a node has said that it holds. */
    const struct site *witness;
    bool is_everywhere; /* No fault kept that node from telling the others first. */
};

enum badge_kind { BADGE_PASSWORD, BADGE_TOKEN, BADGE_JWT, BADGE_CERTIFICATE };

/* A user, and what it logs in with. */
struct badge {
    size_t clerk; /* In its name, from 1. */
    enum badge_kind kind;
    enum jwt_kind jwt_kind;
    char login[LOGIN_SIZE];
    char token_id[17];
    bool wants_token;
    uint64_t end_ms; /* By a wall clock, or 0. */
    struct fact given;
    struct fact taken;
};

struct shop_order {
    uint32_t grade; /* It fits the schemas from that one on. */
    enum verdict verdict;
    uint64_t accepted_tick;
    const struct site *holder; /* In whose ingress log its receipt left it, or NULL. */
    bool is_placed;
    uint32_t partition;
    uint64_t offset;
    bool was_delivered;
    uint64_t settled_tick; /* When an ack was first sent, or 0. */
    uint64_t acked_tick;   /* When a sync ack was first confirmed, or 0. */
};

struct shop_lease {
    uint64_t serial;
    char handle[64];
};

struct shop {
    bool is_open;
    uint64_t step_due_ms;      /* Of opening it. */
    struct topic_config topic; /* What it asks for. The id is 0 until it is made. */
    struct fact mapping;       /* Of till.* to orders.* */
    struct fact grades[SHOP_GRADES];
    struct badge badges[CLERKS_MAX];
    size_t badge_count;
    ARRAY(struct shop_order) orders; /* By serial, from 1. */
    ARRAY(struct shop_lease) leases;
    bool lacks_spare_key; /* Of the JWTs' issuer. */
    struct list errands;
    uint64_t bad_clients; /* So many of the next errands are slow or deaf. */
    uint64_t rest_tick;   /* All nodes then had the same metadata. */
};

/* One request of a client. */
struct shop_errand {
    struct web_request request;
    struct list link;
    void (*judge)(struct shop_errand *errand);
    struct site *site;
    struct instant asked;
    struct badge *badge; /* Whose login it has, or which it is about. NULL for neither. */
    struct fact *fact;
    uint64_t first_serial;
    size_t count; /* Of the orders that it produces or acks. */
};

void shop_add(struct world *world);
void shop_free(struct shop *shop);
/* Takes the next step of making the topic and its remote child. False if none is left. */
bool shop_open(struct site *site);
bool shop_is_open(void *world);
/* Whether an order is known to lie in that partition. */
bool shop_has_accepted(const struct shop *shop, uint32_t partition);
struct shop_order *shop_order(const struct shop *shop, uint64_t serial);
void shop_put_payload(struct buffer *out, const struct shop *shop, uint64_t serial);
/* Fails the seed unless it is the payload of an order that was not refused. */
uint64_t shop_serial_of(const struct shop *shop, struct slice payload);
/* Fails the seed if it is known to lie elsewhere. */
void shop_place(const struct shop *shop, uint64_t serial, uint64_t partition, uint64_t offset);
void shop_put_schema(struct buffer *out, uint32_t grade);

/* In shop_errands.c. */
/* `judge` may be NULL. */
struct shop_errand *shop_errand_new(struct site *site, void (*judge)(struct shop_errand *errand));
/* Sends it, and frees the body, which may be NULL. It is judged if it is answered. */
PRINTF_LIKE(5)
void shop_send(struct shop_errand *errand, const char *login, struct buffer *body,
               const char *method, const char *target, ...);
void shop_hang_up(struct site *site);
/* The errand's answer says that it holds. */
void fact_confirm(struct fact *fact, const struct shop_errand *errand);
/* Whether the errand's node had to know it when it was asked. */
bool fact_binds(const struct fact *fact, const struct shop_errand *errand);

/* In shop_badges.c. */
/* Gives out a badge, or takes one back. */
void badges_act(struct site *site);
/* NULL stands for root. */
struct badge *badges_pick(struct world *world);
/* Returns the login for web_request_write. NULL stands for root here too. */
const char *badge_show(const struct badge *badge, struct web_request *request);
/* For a cluster at rest: all nodes must then refuse logins that have expired, or lost their key. */
void badges_confirm_lapses(struct world *world);
/* Holds the answer against its badge. False if the login or the right was refused. */
bool badges_judge(struct shop_errand *errand);

/* In shop_clients.c. */
void shop_act(struct site *site);
void shop_consume(struct site *site, struct badge *badge, uint64_t wait_ms);
void shop_ack(struct site *site, struct badge *badge);
void shop_produce(struct site *site, struct badge *badge, uint32_t grade, size_t count);

/* In shop_manager.c. */
/* Changes a rule, or looks at the cluster. */
void shop_manage(struct site *site);
/* That was ever asked for. */
uint32_t shop_widest_grade(const struct shop *shop);

/* In shop_audit.c. Both are for a cluster at rest, and leave it so. */
/* Tries every login and grade. */
void shop_try_facts(struct world *world);
void shop_audit(struct world *world);
#endif
