/* route_reader.h: takes apart the JSON of a route, and reports its faults by JSON Pointer.
 * Every `source` is the text of one valid JSON value, or empty for a member that is absent. */
#ifndef LEAT_ROUTING_ROUTE_READER_H
#define LEAT_ROUTING_ROUTE_READER_H
#include "base/scalar.h"
#include "routing/fault.h"

#define ROUTE_FAULTS_MAX 500  /* Later ones are not reported. */
#define ROUTE_VALUES_MAX 4096 /* In all of a route's matches and filters. */

struct route_reader {
    struct fault_sink *sink;
    size_t fault_count;
    size_t value_count;
    struct buffer pointer; /* To the value that is being read. */
    struct buffer scratch;
};

/* A member of the object that is being read. */
struct route_member {
    const char *key;
    struct slice source;
};

/* Both lengthen the pointer, and return what route_reader_leave needs to undo that. */
size_t route_reader_enter(struct route_reader *reader, struct slice key);
size_t route_reader_enter_element(struct route_reader *reader, size_t index);
void route_reader_leave(struct route_reader *reader, size_t mark);

/* Reports a fault in the member `key` of the current value, or with NULL in that value itself.
 * Returns false. */
PRINTF_LIKE(4)
bool route_reader_fault(struct route_reader *reader, const char *key, const char *fix,
                        const char *format, ...);
/* Reports that the member, or the current value, is none of `words`, and offers the nearest. */
void route_reader_unknown(struct route_reader *reader, const char *key, const char *problem,
                          struct slice word, const char *const *words, size_t count);
/* Whether the member is there. If not, that is a fault. */
bool route_reader_require(struct route_reader *reader, struct route_member member, const char *fix);

/* Steps into an array or object. Another kind of value is a fault. */
bool route_reader_open(struct route_reader *reader, struct slice source, enum json_kind kind,
                       const char *fix, struct json_scanner *scanner);
/* Gives `members[i]` the member of the opened object that is called `keys[i]`. */
void route_reader_members(struct route_reader *reader, struct json_scanner *scanner,
                          const char *const *keys, size_t count, struct route_member *members);
/* Whether the member is there, and not null. */
bool route_member_is_set(struct route_member member);

/* Both are false, without a fault, for an absent member. `text` lasts until the next call. */
bool route_reader_string(struct route_reader *reader, struct route_member member,
                         struct slice *text);
bool route_reader_choice(struct route_reader *reader, struct route_member member,
                         const char *const *words, size_t count, size_t *choice);
/* A value to compare a field with. It lasts until the next call. */
bool route_reader_value(struct route_reader *reader, struct slice source, bool needs_string,
                        struct scalar *value);
#endif
