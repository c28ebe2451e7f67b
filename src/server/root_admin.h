/* root_admin.h: gives a secured node its first user. */
#ifndef LEAT_SERVER_ROOT_ADMIN_H
#define LEAT_SERVER_ROOT_ADMIN_H
#include "auth/secrets.h"
#include "server/node.h"
#include "server/settings.h"

/* Start with the first four fields. */
struct root_admin {
    const struct settings *settings;
    struct host *host;
    struct executor *executor;
    struct node *node;

    bool has_tried; /* Whether or not it has to try again. */
    bool is_busy;
    uint64_t due_ms;
    struct proposal proposal;

    /* The job's. */
    struct job job;
    struct disk disk;
    struct password_hash hash;
    struct path file; /* Empty until a generated password is in one. */
    bool ok;
};

/* For a node that serves. Only a leader makes the user; the others wait for it. Returns when to
 * call again. */
uint64_t root_admin_poll(struct root_admin *root);
#endif
