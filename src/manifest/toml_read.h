/* toml_read.h: turns a file as people save it into a TOML tree, and goes on after syntax faults. */
#ifndef LEAT_MANIFEST_TOML_READ_H
#define LEAT_MANIFEST_TOML_READ_H
#include "base/slice.h"
#include "manifest/diagnostics.h"

#define TOML_BYTES_MAX (16 * MIB)

/* A faulty statement is reported and left out, and the tables that it may have belonged to are
 * marked. NULL, after a fault, if what is left cannot be trusted. */
struct toml_value *toml_read(struct slice text, struct diagnostics *all);
#endif
