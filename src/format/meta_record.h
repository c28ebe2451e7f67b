/* meta_record.h: what the metadata log holds: Raft's vote, entries and snapshot.
 *
 *     | kind | term | index | value | data |
 */
#ifndef LEAT_FORMAT_META_RECORD_H
#define LEAT_FORMAT_META_RECORD_H
#include "base/buffer.h"

/* Stored by number: add new ones at the end. */
enum meta_record_kind {
    META_VOTE,     /* `value` is the node that got our vote in `term`, or 0. */
    META_ENTRY,    /* `value` is Raft's entry type. It replaces entries from `index` on. */
    META_SNAPSHOT, /* `data` is Raft's configuration, and `value` the index of that. */
    META_STATE,    /* `data` is a catalogue command that is part of the snapshot at `index`. */
    META_IDENTITY, /* `term` is this log's id, `index` the cluster's, `value` the node's number. */
    META_KIND_COUNT,
};

struct meta_record {
    enum meta_record_kind kind;
    uint64_t term;
    uint64_t index;
    uint64_t value;
    struct slice data;
};

void meta_record_put(struct buffer *out, struct meta_record record);
/* Takes one record off the front of `in`. It points into the input. */
bool meta_record_take(struct slice *in, struct meta_record *record);
#endif
