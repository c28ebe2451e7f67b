/* compatibility.h: how a new version of a schema stands to the last. Both take the texts of vetted
 * schemas. They are bounded but may be slow: not for the core thread. */
#ifndef LEAT_SCHEMA_COMPATIBILITY_H
#define LEAT_SCHEMA_COMPATIBILITY_H
#include "base/error.h"
#include "base/slice.h"

enum schema_change {
    SCHEMA_UNCHANGED, /* Or changed only in annotations. */
    SCHEMA_WIDENED,
    SCHEMA_INCOMPATIBLE,
};

/* Equal for documents that are equal as JSON values, and for no others. */
struct schema_fingerprint {
    unsigned char bytes[16];
};

/* For SCHEMA_INCOMPATIBLE, `error` names the place and the keyword. */
enum schema_change schema_compare(struct slice last, struct slice next, struct error *error);
struct schema_fingerprint schema_fingerprint(struct slice text);
#endif
