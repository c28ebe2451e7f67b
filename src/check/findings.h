/* findings.h: what a check has found. */
#ifndef LEAT_CHECK_FINDINGS_H
#define LEAT_CHECK_FINDINGS_H
#include "store/layout.h"

#define FINDINGS_LISTED_MAX ((size_t)1000)
#define FAULT_MISSING "the file is missing"
#define FAULT_HEADER "the file's header is damaged"

/* Of bytes or offsets. An empty one is not known, or does not apply. */
struct extent {
    uint64_t first;
    uint64_t end;
};

struct finding {
    struct path file;
    const char *fault;
    const char *way_out; /* NULL if a repair deals with it. */
    struct extent bytes;
    struct extent offsets;
    struct partition_id partition; /* Its topic id is 0 for a file that belongs to none. */
    bool is_whole_topic;
    struct slice topic; /* Empty if the metadata does not name it. */
};

struct finding_counts {
    size_t listed;
    uint64_t all;
    uint64_t repairable;
    uint64_t segments; /* That were read. */
    uint64_t messages; /* That are sound. */
};

/* A zeroed one is empty. */
struct findings {
    struct finding *listed; /* The first of them. */
    struct finding_counts counts;
};

/* Copies the topic's name. */
void findings_add(struct findings *findings, const struct finding *finding);
/* Forgets all that came after it had those counts. */
void findings_rewind(struct findings *findings, struct finding_counts counts);
void findings_free(struct findings *findings);

static inline bool extent_is_empty(struct extent extent)
{
    return extent.end <= extent.first;
}
#endif
