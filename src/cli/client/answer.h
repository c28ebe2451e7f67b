/* answer.h: reads and prints the server's JSON from its text, so that every number keeps its
 * digits. A `value` is valid JSON, or empty where there was none. */
#ifndef LEAT_CLI_CLIENT_ANSWER_H
#define LEAT_CLI_CLIENT_ANSWER_H
#include "base/json_scan.h"
#include "cli/client/client.h"
#include "cli/syntax/arguments.h"

/* Checks that the call was answered with a JSON object or array. */
bool answer_check(const struct client_call *call, struct error *error);
/* Sends the call, and checks that. */
bool answer_fetch(struct client *client, struct client_call *call, struct error *error);
/* The same, and prints that, indented. */
bool answer_print(struct client *client, struct client_call *call, struct error *error);
/* The same, and frees the call. */
bool answer_print_and_free(struct client *client, struct client_call *call, struct error *error);
/* The same for a GET of `path`. */
bool answer_print_path(struct client *client, const char *path, struct error *error);
/* Sends the call, and gives its object to be edited, or NULL. The caller releases it. */
json_t *answer_load(struct client *client, struct client_call *call, struct error *error);
/* Fills the empty `listing` with all pages of /v1/<kind>, as if they had been one. */
bool answer_fetch_pages(struct client *client, const char *kind, int64_t page_size,
                        struct buffer *listing, struct error *error);

/* These print indented JSON. The first releases its value. */
bool answer_print_value(json_t *value, struct error *error);
bool answer_print_text(struct slice value, struct error *error);
/* Without --json, this one prints what `render` makes of it. */
bool answer_print_as(struct slice value, const struct arguments *arguments,
                     void (*render)(struct buffer *out, struct slice value), struct error *error);
/* Writes each of the object's `warnings` to stderr. */
void answer_note_warnings(struct slice object);

/* A scanner inside the array or object. In any other value it finds nothing. */
struct json_scanner answer_enter(struct slice value, enum json_kind kind);
/* The same for the array that is a member of `object`. */
struct json_scanner answer_enter_list(struct slice object, const char *name);
/* Names and strings are as written, escapes included, but without their quotes. */
bool answer_next_member(struct json_scanner *scanner, struct slice *name, struct slice *value);
bool answer_next_element(struct json_scanner *scanner, struct slice *value);
/* Empty for any other value. */
struct slice answer_string(struct slice value);
/* The same with its escapes undone, which may overwrite `scratch`. */
struct slice answer_unquote(struct slice value, struct buffer *scratch);
/* And for a name from answer_next_member. */
struct slice answer_unquote_name(struct slice name, struct buffer *scratch);

/* A member that is missing, or of another type, reads as empty or 0. */
struct slice answer_member(struct slice object, struct slice name);
/* The first element of the array `list` whose string `key` is `value`. */
struct slice answer_find(struct slice object, const char *list, const char *key, const char *value);
struct slice answer_text(struct slice object, const char *name);
/* For text that may hold quotes or backslashes: appends it with its escapes undone. */
void answer_put_text(struct buffer *out, struct slice object, const char *name);
size_t answer_count(struct slice object, const char *list);
int64_t answer_number(struct slice object, const char *name);
double answer_fraction(struct slice object, const char *name);
bool answer_is_true(struct slice object, const char *name);
#endif
