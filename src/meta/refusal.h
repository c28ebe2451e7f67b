/* refusal.h: how a command ends, and why one is refused. */
#ifndef LEAT_META_REFUSAL_H
#define LEAT_META_REFUSAL_H
#include "base/error.h"

enum meta_result {
    META_OK,
    META_NOT_FOUND, /* The topic. */
    META_ABSENT,    /* Anything else that it names. */
    META_EXISTS,
    META_CASE_CLASH,
    META_INVALID,
    META_LIMIT,
    META_CONFLICT,
    META_STALE,       /* It rests on a version of a schema or a route that is no longer the last. */
    META_NO_RECEIVER, /* Every live node is draining. */
    /* The rest come from consensus. */
    META_NO_LEADER, /* The command may still be applied. */
    META_NO_SPACE,  /* It never will be. */
    META_UNSENT,    /* Nor will this, for which no leader was found. */
};

struct meta_refusal {
    enum meta_result result;
    struct error error; /* It starts with the words that clients match on. */
    const char *advice; /* Static. */
};

/* Returns false. */
PRINTF_LIKE(4)
bool meta_refuse(struct meta_refusal *refusal, enum meta_result result, const char *advice,
                 const char *error, ...);
#endif
