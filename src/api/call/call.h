/* call.h: one request while it is open, and the ways to answer it. Each reply ends the call, after
 * which it must not be touched. A function that takes a call and returns false has replied. */
#ifndef LEAT_API_CALL_CALL_H
#define LEAT_API_CALL_CALL_H
#include "api/api.h"
#include "api/call/freshness.h"

/* Users' text in an error is cut to this, so that no error outgrows what clients read of it. */
#define EXCERPT(slice) SLICE_PRINT(slice_prefix(slice, 128))

struct call;
/* Answers for a command that was applied. `topic` is as catalogue_apply gives it. */
typedef void change_reply(struct call *call, const struct meta_command *command,
                          const struct topic_config *topic);

struct call {
    struct api *api;
    struct http_exchange *exchange;
    const struct endpoint *endpoint; /* NULL if none matches. */
    unsigned port;                   /* The ENDPOINT_ON_ flags of the listener that it came to. */
    uint64_t started_us;

    struct login_attempt attempt;
    void (*proceed)(struct call *call); /* Once that has passed. */
    struct caller caller;               /* After any wait, it needs gate_renew. */
    struct audit_line *audit;
    struct errand *errand;
    struct inquest *inquest;
    struct tour *tour;
    struct round *round;
    struct {
        bool is_admitted; /* It is about remotes, and has had its ration. */
        bool is_paced;
    } remote;
    struct gathering *gathering; /* The nodes' own words, while an answer is made of them. */
    struct identity_claim claim;
    void (*on_hangup)(struct call *call);
    void (*on_end)(struct call *call); /* Frees what its handler keeps. */
    bool retried;                      /* Its change was overtaken by another, and was made anew. */
    bool may_have_applied;             /* Its change's fate is unknown. */
    bool is_fresh;                     /* See freshness.h. */
    bool has_changed;                  /* The answer waits until the other nodes show that too. */
    struct list link;                  /* Among the early calls, or a user's consumes. */

    union {
        struct {
            struct produce_command command;
            uint64_t topic_id; /* 0 where each message's subject decides. */
            bool is_batch;
            bool wants_receipts;
            size_t count;
            struct receipt *receipts;
            struct buffer batches; /* While its payloads are checked. */
            struct key_wait keys;
            uint64_t stream; /* With one, each message has a number and a receipt. */
            uint64_t *numbers;
        } produce;
        struct {
            union {
                struct consume_command command;
                struct replay_command replay;
            };
            uint64_t topic_id;
            bool is_batch;
            bool is_refused; /* For the reason in the api's `late_refusal`. */
        } consume;
        struct {
            struct proposal proposal;
            struct buffer command;
            change_reply *reply;
            bool creates;
            const char *note; /* For the answer to a step of a restore. */
        } change;
        struct {
            struct settle_command command;
            struct settlement only;
            unsigned char *forms; /* For a batch: how each handle was written. */
        } ack;
        struct {
            size_t count;
            uint32_t end_partition;
        } browse;
        struct {
            uint64_t count;
            uint64_t refused;
            bool has_max;
            bool has_answer; /* From any partition. */
            bool has_more;
        } redrive;
        struct freshness freshness;
        struct skip_command skip;
        unsigned route_status;
        struct {
            struct timer timer;
            struct canvass spread;
            unsigned status;
            const char *content_type;
        } held;
    };
};

struct call *call_begin(struct api *api, struct http_exchange *exchange);
/* Ends a call whose body is still to come, without an answer. It begins anew with its body. */
void call_await_body(struct call *call, size_t limit);
/* Counts the call against its client's cap, until it ends. */
bool call_claim(struct call *call, enum traffic_kind kind, uint64_t weight);
/* The same for a scrape or an overview, so that one user cannot take all of a node's. */
bool call_claim_summary(struct call *call);

void call_reply_empty(struct call *call, unsigned status);
/* The JSON is in the exchange's answer. */
void call_reply_json(struct call *call, unsigned status);
/* The body is in the exchange's answer. */
void call_reply_typed(struct call *call, unsigned status, const char *content_type);
void call_reply_text(struct call *call, unsigned status, const char *line);

/* `error` has the words that clients match on. The detail is for people, and is left out if it is
 * empty. These return false. */
PRINTF_LIKE(4)
bool call_refuse(struct call *call, unsigned status, const char *error, const char *detail, ...);
bool call_refuse_as(struct call *call, const struct refusal *refusal);
/* A 400 whose error says it all. */
PRINTF_LIKE(2) bool call_refuse_invalid(struct call *call, const char *error, ...);
bool call_refuse_body_size(struct call *call, size_t limit);
/* For the one in its path. */
bool call_refuse_no_topic(struct call *call);
bool call_refuse_unknown_topic(struct call *call, struct slice name);
bool call_refuse_gone_group(struct call *call);
bool call_refuse_no_space(struct call *call);
/* For the results from BROKER_MOVED to BROKER_NO_ANSWER. */
bool call_refuse_for_owner(struct call *call, enum broker_result result);
const char *owner_fault_words(enum broker_result result, unsigned *status);
#endif
