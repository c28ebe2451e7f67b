/* settings_comments.h: turns JSON with comments and trailing commas into plain JSON. */
#ifndef LEAT_SERVER_SETTINGS_COMMENTS_H
#define LEAT_SERVER_SETTINGS_COMMENTS_H
#include <stddef.h>

/* Overwrites both with spaces, so that every other byte keeps its offset. Returns NULL, or the
 * start of a block comment that never ends. */
const char *settings_comments_blank(char *text, size_t size);
#endif
