/* layout.h: the names in the data directory. None comes from a user's text. */
#ifndef LEAT_STORE_LAYOUT_H
#define LEAT_STORE_LAYOUT_H
#include "format/batch.h"
#include "format/change.h"

#define LAYOUT_ROOT "."
#define LAYOUT_NODE "node"
#define LAYOUT_BALLAST "ballast"
#define LAYOUT_JOURNAL "journal"
#define LAYOUT_CHECKPOINTS "checkpoints"
#define LAYOUT_METASTORE "metastore"
#define LAYOUT_METADATA_LOG LAYOUT_METASTORE "/log"
#define LAYOUT_DRAFT "draft"
#define LAYOUT_TOPICS "topics"
#define LAYOUT_SET_ASIDE "set-aside"

struct path {
    char text[320]; /* Our deepest folder, and any name that a listing may hold. */
};

PRINTF_LIKE(1) struct path layout_path(const char *format, ...);
struct path layout_journal_file(uint64_t number);
struct path layout_checkpoint(int slot);
struct path layout_topic(uint64_t topic_id);
struct path layout_segment(const struct segment_id *segment);
struct path layout_index(const struct segment_id *segment);
struct path layout_pack(const struct segment_id *segment, uint64_t serial);
/* The file of a segment that is on this node's disk. */
struct path layout_stored(struct partition_id id, const struct segment_summary *segment);
/* In the object store. A partition's are listed in the order of their ends. */
struct path layout_object_folder(uint64_t cluster_id, struct partition_id id);
struct path layout_object(uint64_t cluster_id, struct partition_id id,
                          const struct segment_summary *object);

/* These read a name from a listing, and refuse any that we would not have written. */
bool layout_parse_journal_file(struct slice name, uint64_t *number);
bool layout_parse_segment(struct slice name, uint64_t topic_id, struct segment_id *segment);
bool layout_parse_pack(struct slice name, uint64_t topic_id, struct segment_id *segment,
                       uint64_t *serial);
bool layout_parse_object(struct slice name, uint64_t *end_offset);
#endif
