/* pattern.h: regular expressions in RE2's syntax, which match in linear time. */
#ifndef LEAT_SCHEMA_PATTERN_H
#define LEAT_SCHEMA_PATTERN_H
#include "base/error.h"
#include "base/slice.h"

/* Any thread may match with it. */
struct pattern;

/* NULL if `source` is not an expression, or is too large a one. */
struct pattern *pattern_compile(struct slice source, struct error *error);
/* Takes NULL too. */
void pattern_free(struct pattern *pattern);
/* The most memory that its program and the matcher's caches will ever take. */
size_t pattern_memory_bytes(const struct pattern *pattern);

bool pattern_matches_whole(const struct pattern *pattern, struct slice text);
bool pattern_matches_part(const struct pattern *pattern, struct slice text);
#endif
