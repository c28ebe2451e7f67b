/* check.h: verifies the data directory of a stopped node, and repairs it if asked. */
#ifndef LEAT_CHECK_CHECK_H
#define LEAT_CHECK_CHECK_H
#include "base/error.h"
#include "base/host.h"
#include "check/findings.h"
#include "store/fs.h"

struct check_report {
    struct findings findings; /* The caller frees them, also after a failure. */
    bool forbids_repair;      /* Until the findings with a way out are dealt with. */
    bool is_repaired;         /* All findings without a way out are. */
    struct path originals;    /* Where damaged files were copied to; or empty. */
};

struct check_order {
    struct fs *fs;
    struct host *host;
    bool repairs;
    const char *objection; /* Or NULL. A repair that is needed fails with these words. */
};

/* Damage is no failure. Changes no byte, unless `repairs` and there is something to repair. */
bool check_files(const struct check_order *order, struct check_report *report, struct error *error);
/* The same for a path. */
bool check_directory(const char *directory, bool repairs, struct check_report *report,
                     struct error *error);
#endif
