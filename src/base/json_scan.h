/* json_scan.h: a validating JSON scanner (RFC 8259) that never copies or changes a value.
 * It is strict about UTF-8, takes numbers of any size, and does not recurse. */
#ifndef LEAT_BASE_JSON_SCAN_H
#define LEAT_BASE_JSON_SCAN_H
#include "base/buffer.h"

#define JSON_DEPTH_MAX 10000

enum json_kind {
    JSON_KIND_NONE, /* The end of the text, or a byte that starts no value. */
    JSON_KIND_NULL,
    JSON_KIND_BOOLEAN,
    JSON_KIND_NUMBER,
    JSON_KIND_STRING,
    JSON_KIND_ARRAY,
    JSON_KIND_OBJECT,
};

/* Walks one document. After a fault, every call returns false and `at` stays on the bad byte. */
struct json_scanner {
    const char *start;
    const char *at;
    const char *end;
    const char *fault; /* Static words that name the first fault, or NULL. */
    bool just_entered; /* No comma may precede the next member or element. */
};

/* Whether `text` is exactly one value, with at most `depth_max` nested arrays and objects. */
bool json_scan_is_valid(struct slice text, unsigned depth_max);

/* Starts on a document as people save them: skips a UTF-8 byte order mark, and names UTF-16. */
void json_scan_start(struct json_scanner *scanner, struct slice text);
/* Skips white space, and tells the next value's kind by its first byte. */
enum json_kind json_scan_peek(struct json_scanner *scanner);
/* Validates the next value whole, and gives its source text without the space around it. */
bool json_scan_value(struct json_scanner *scanner, struct slice *source);
/* Steps into the array or object that json_scan_peek just reported. */
void json_scan_enter(struct json_scanner *scanner);
/* Moves to the next member's value, which the caller must then take or enter. `name` is source
 * text, quotes included. False after the closing brace, or on a fault. */
bool json_scan_next_member(struct json_scanner *scanner, struct slice *name);
/* The same for an array. */
bool json_scan_next_element(struct json_scanner *scanner);
/* Whether there was no fault, and only white space is left. */
bool json_scan_finish(struct json_scanner *scanner);
/* Where `at` is. Both count from 1; columns count characters. */
void json_scan_position(const struct json_scanner *scanner, size_t *line, size_t *column);

/* The content of a scanned string. It points into `source` when that has no escapes, and else
 * into `scratch`, which is overwritten. A lone surrogate becomes U+FFFD. */
struct slice json_scan_unquote(struct slice source, struct buffer *scratch);
#endif
