/* remotes.h: this node's dealings with other clusters. It follows the catalogue's remotes and
 * remote children, sends what the broker has for them, and tells other nodes how that goes. */
#ifndef LEAT_REMOTES_REMOTES_H
#define LEAT_REMOTES_REMOTES_H
#include "broker/broker.h"
#include "cluster/cluster.h"
#include "remotes/condition.h"
#include "remotes/destination.h"
#include "remotes/vault.h"

struct remotes_options {
    struct destination_rules rules;
    bool is_secured;
    bool has_legacy_auth;
    bool is_hop_encrypted;
};

/* The caller fills in the fields down to `vault`, and they outlive it. */
struct remotes {
    struct https *https;
    struct broker *broker;
    struct cluster *cluster;
    struct remotes_options options;
    struct vault vault;

    ARRAY(struct site *) sites;
    ARRAY(struct export *) exports;
    struct timers timers;
    uint64_t seen_applied;
    bool has_news; /* For the broker's next poll. */
    bool is_stopping;
};

/* Call it after the node's poll. Returns when to call again. */
uint64_t remotes_poll(struct remotes *remotes);
/* Takes in what has changed in the catalogue, as each poll does. */
void remotes_follow(struct remotes *remotes);
/* It begins nothing new from now on. */
void remotes_stop(struct remotes *remotes);
/* After that, once no request is open any more. */
void remotes_close(struct remotes *remotes);

#endif
