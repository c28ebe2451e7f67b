/* document.h: reads JSON that the command line edits: its contexts, and a user's grants. */
#ifndef LEAT_CLI_CLIENT_DOCUMENT_H
#define LEAT_CLI_CLIENT_DOCUMENT_H
#include <jansson.h>

#include "base/slice.h"

/* These are empty for what is missing, or no string. */
const char *document_text(const json_t *object, const char *name);
struct slice document_string(const json_t *value);
#endif
