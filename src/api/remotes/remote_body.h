/* remote_body.h: reads and checks the body that creates or changes a remote. */
#ifndef LEAT_API_REMOTES_REMOTE_BODY_H
#define LEAT_API_REMOTES_REMOTE_BODY_H
#include "api/remotes/common.h"

enum remote_field {
    FIELD_URL,
    FIELD_USERNAME,
    FIELD_PASSWORD,
    FIELD_CA_PEM,
    FIELD_LIMITS,
    FIELD_NAME,
    REMOTE_FIELDS
};

/* Start with a zeroed one. */
struct remote_body {
    bool has[REMOTE_FIELDS];
    struct buffer texts[REMOTE_FIELDS];
    struct buffer url; /* As it is stored. */
    struct destination destination;
};

/* Puts what was given into `remote`, which then points into the body. */
bool remote_body_read(struct call *call, bool creating, struct remote_body *fields,
                      struct remote_config *remote);
void remote_body_free(struct remote_body *fields);

#endif
