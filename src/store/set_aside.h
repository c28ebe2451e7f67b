/* set_aside.h: data that is not served, and may exist nowhere else. It is left to the operator, in
 * set-aside/<topic id>[-<partition>][.<count>]. A missing folder is no fault. */
#ifndef LEAT_STORE_SET_ASIDE_H
#define LEAT_STORE_SET_ASIDE_H
#include "store/disk.h"

#define SET_ASIDE_LISTED_MAX 100
#define SET_ASIDE_NAME_MAX 39
#define WHOLE_TOPIC UINT32_MAX

struct set_aside_copy {
    char name[SET_ASIDE_NAME_MAX + 1];
    struct partition_id partition; /* Its index may be WHOLE_TOPIC. */
    uint64_t bytes;
    uint64_t time_ms; /* Of the first record of its last segment, or 0. */
};

struct set_aside_tally {
    uint64_t folders;
    uint64_t bytes;
    struct set_aside_copy first[SET_ASIDE_LISTED_MAX];
};

bool set_aside_topic(struct disk *disk, uint64_t topic_id);
bool set_aside_partition(struct disk *disk, struct partition_id id);
/* Leaves out what it cannot read: the operator may keep anything there. */
void set_aside_count(struct disk *disk, struct set_aside_tally *tally);
#endif
