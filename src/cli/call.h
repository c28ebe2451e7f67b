/* call.h: one request to the API, and its answer. A call can be prepared and sent many times. */
#ifndef LEAT_CLI_CALL_H
#define LEAT_CLI_CALL_H
#include <jansson.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

enum call_status {
    CALL_NO_ANSWER = 0,
    CALL_NO_CONTENT = 204,
    CALL_NOT_FOUND = 404,
    CALL_GONE = 410,
};

struct call_header {
    struct slice name; /* Of a message's header, without the prefix that HTTP needs. */
    struct slice value;
};

/* Starts zeroed. */
struct call {
    const char *method;
    struct buffer target; /* Path and query, encoded. */
    struct slice body;    /* Borrowed until the answer, as the headers' text is. */
    bool body_is_json;
    bool is_long_poll; /* An interrupt drops it at once; other calls may finish first. */
    ARRAY(struct call_header) headers;

    long status;
    struct buffer answer;
    struct error failure; /* Why the status is CALL_NO_ANSWER. */
};

/* Starts a request to `path`, which is sent as it is. */
void call_prepare_path(struct call *call, const char *method, const char *path);
/* Appends a slash and `segment`, percent-encoded. It must come before any query. */
void call_add_segment(struct call *call, struct slice segment);
/* Starts a request to /v1/topics, or with a `topic` to /v1/topics/<topic><suffix>. */
void call_prepare(struct call *call, const char *method, const char *topic, const char *suffix);
void call_add_query(struct call *call, const char *name, struct slice value);
void call_add_number(struct call *call, const char *name, int64_t value);
void call_free(struct call *call);

/* Whether the answer was a 2xx. If not, the error reads `http 404: topic not found (detail)`. */
bool call_succeeded(const struct call *call, struct error *error);
/* Whether sending the same request later might go better. */
bool call_may_retry(const struct call *call);
/* The answer's JSON object, which the caller releases, or NULL. Not for messages, whose payloads
 * would lose their bytes. */
json_t *call_answer_object(const struct call *call, struct error *error);

/* Members of such an object. One that is missing, or of another type, reads "" or 0. */
const char *call_text(const json_t *object, const char *name);
int64_t call_number(const json_t *object, const char *name);
#endif
