/* grants.h: what a user or a token may do, and on which topics.
 *
 * A list of grants is text, with a space between them. Each is one letter for its action, a capital
 * if it denies, and then its patterns with commas between them. */
#ifndef LEAT_MODEL_GRANTS_H
#define LEAT_MODEL_GRANTS_H
#include "base/buffer.h"
#include "base/error.h"

#define GRANTS_MAX 256
#define GRANT_PATTERNS_MAX 1024 /* In all of a user's grants. */
#define GRANT_PATTERN_BYTES_MAX 255

/* Stored by number: add new ones at the end. */
enum action {
    ACTION_PRODUCE,
    ACTION_CONSUME,
    ACTION_CREATE,
    ACTION_ADMIN, /* It has no patterns, and cannot be denied. */
    ACTION_DESCRIBE,
    ACTION_ALTER,
    ACTION_DELETE,
    ACTION_SEEK,
    ACTION_REPLICATE,
    ACTION_COUNT,
};

#define ACTION_BIT(action) (1U << (action))

struct grant {
    enum action action;
    bool denies;
    struct slice patterns; /* With commas between them. */
};

/* Sets of ACTION_BIT. */
struct rights {
    unsigned allowed; /* It holds none of `denied`. */
    unsigned denied;
};

const char *action_name(enum action action);
/* ACTION_COUNT if it is none. */
enum action action_of_name(struct slice name);

bool grant_pattern_check(struct slice pattern, struct error *error);
bool grant_pattern_matches(struct slice pattern, struct slice topic);

void grants_put(struct buffer *grants, struct grant grant);
/* Takes the first off a list. False when none is left. */
bool grants_take(struct slice *grants, struct grant *grant);
bool grants_have_admin(struct slice grants);
struct rights grants_on(struct slice grants, struct slice topic, bool owns_it);
/* Whether an action is allowed on some name in the namespace, and neither it nor `describe` is
 * denied by a pattern that matches all of them. */
bool grants_reach_namespace(struct slice grants, struct slice name);
#endif
