/* name.h: the rule for the names of topics, routes, users, tokens and namespaces. Such a name is
 * safe as it stands in a path, a JSON string and a metric's label. */
#ifndef LEAT_MODEL_NAME_H
#define LEAT_MODEL_NAME_H
#include "base/error.h"
#include "base/slice.h"

/* How many bytes from the start may stand in a name. */
size_t name_span(struct slice text);
/* `field` is what an error calls it. */
bool name_check(struct slice name, const char *field, size_t size_max, struct error *error);
#endif
