/* site.h: one remote as this node sees it: its open password, and the requests under way. */
#ifndef LEAT_REMOTES_SITE_H
#define LEAT_REMOTES_SITE_H
#include "remotes/remotes.h"

struct site {
    struct remotes *remotes;
    char name[REMOTE_NAME_MAX + 1];
    uint64_t id;
    uint64_t revision;
    bool is_deleted;      /* It lingers until its requests have ended. */
    enum condition fault; /* What stands against any request, or CONDITION_RUNNING. */
    struct buffer authorization;
    size_t in_flight;
    struct list waiting_lanes;
    uint64_t last_ok_ms; /* On the wall clock. */
    enum condition last_error;
};

/* Makes them match the catalogue. */
void sites_follow(struct remotes *remotes);
void sites_free(struct remotes *remotes);
/* NULL if the catalogue has no such remote. */
struct site *site_find(const struct remotes *remotes, struct slice name);
const struct remote_config *site_config(const struct site *site);
/* A request for `path`, without a body yet. The site must have no fault. */
struct https_call *site_request(const struct site *site, bool logs_in, const char *path,
                                struct slice topic, const char *suffix);
void site_send(struct site *site, struct https_call *call);
/* For each that was sent. The site may be gone afterwards. */
void site_take_back(struct site *site, enum condition result);

#endif
