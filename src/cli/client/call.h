/* call.h: one request to the API, and its answer. A call can be prepared and sent many times. */
#ifndef LEAT_CLI_CLIENT_CALL_H
#define LEAT_CLI_CLIENT_CALL_H
#include <jansson.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

enum call_status {
    CALL_NO_ANSWER = 0,
    CALL_CREATED = 201,
    CALL_NO_CONTENT = 204,
    CALL_BAD_REQUEST = 400,
    CALL_UNAUTHORIZED = 401,
    CALL_FORBIDDEN = 403,
    CALL_NOT_FOUND = 404,
    CALL_CONFLICT = 409,
    CALL_GONE = 410,
    CALL_MISDIRECTED = 421,
    CALL_TOO_MANY_REQUESTS = 429,
    CALL_NOT_IMPLEMENTED = 501,
    CALL_UNAVAILABLE = 503,
    CALL_NO_STORAGE = 507,
};

struct call_header {
    struct slice name; /* Of a message's header, without the prefix that HTTP needs. */
    struct slice value;
};

/* Starts zeroed. */
struct client_call {
    const char *method;
    struct buffer target;   /* Path and query, encoded. */
    struct slice body;      /* Borrowed until the answer, as the headers' text is. */
    struct buffer own_body; /* Where call_set_json keeps it. */
    bool body_is_json;
    bool is_repeatable;   /* Applying it twice does no harm. Preparing a GET sets it. */
    bool may_be_given_up; /* Retries end once 503 has been the answer for some seconds. */
    bool holds_secret;    /* So it must not go on to a node that would get it unencrypted. */
    ARRAY(struct call_header) headers;
    const char *message_id; /* A produce's idempotency key, or NULL. */

    long status;
    struct buffer answer;
    struct error failure; /* Why the status is CALL_NO_ANSWER. */
    bool failure_is_final;
    bool was_sent;    /* In its last attempt. */
    bool is_stranded; /* Its node was lost and may have applied it. Later calls go to another. */
    const char *login_advice; /* For a 401, or NULL. */
    int64_t retry_after_s;    /* 0 unless the server said. */
};

/* Starts a request to `path`, which is sent as it is. */
void call_prepare_path(struct client_call *call, const char *method, const char *path);
/* Appends a slash and `segment`, percent-encoded. It must come before any query. */
void call_add_segment(struct client_call *call, struct slice segment);
/* Starts a request to /v1/topics, or with a `topic` to /v1/topics/<topic><suffix>. */
void call_prepare(struct client_call *call, const char *method, const char *topic,
                  const char *suffix);
/* Starts the ack of a delivery. */
void call_prepare_ack(struct client_call *call, const char *topic, struct slice receipt_handle);
void call_add_query(struct client_call *call, const char *name, struct slice value);
void call_add_number(struct client_call *call, const char *name, int64_t value);
void call_add_duration(struct client_call *call, const char *name, int64_t ms);
/* For a GET whose answer is edited and put back: a node that is cut off would undo changes. */
void call_want_fresh(struct client_call *call);
/* Adds nothing for the default group. */
void call_add_group(struct client_call *call, const char *group);
/* Makes the object the body, and releases it. */
void call_set_json(struct client_call *call, json_t *object);
/* Adds a member to that body. `value` is JSON, which goes in as it is written. */
void call_add_member(struct client_call *call, const char *name, struct slice value);
/* Sets a member of a body that is yet to be sent, unless `text` is NULL. It must be UTF-8. */
bool call_set_text(json_t *object, const char *name, const char *text, struct error *error);
void call_free(struct client_call *call);

/* Whether the answer was a 2xx. If not, the error reads `http 404: topic not found (detail)`,
 * and for a 401, 403 or 429 goes on to say what to do. */
bool call_succeeded(const struct client_call *call, struct error *error);
/* Whether sending the same request later might go better. */
bool call_may_retry(const struct client_call *call);
/* Whether a produce that failed may have been stored all the same. */
bool call_may_have_stored(const struct client_call *call);
/* Whether a node refused it, and did nothing, because it is leaving its cluster or not in it yet.
 */
bool call_met_closed_node(const struct client_call *call);
#endif
