/* saving.h: reads a cluster into a backup's folder. backup/cut.h says why in this order. */
#ifndef LEAT_CLI_COMMANDS_BACKUP_SAVING_H
#define LEAT_CLI_COMMANDS_BACKUP_SAVING_H
#include "backup/folder.h"
#include "cli/commands/backup/line.h"

struct saving_options {
    uint64_t serial; /* New for each run, of 48 bits, and not 0. */
    uint64_t began_ms;
    int level;    /* Of zstd, or 0. */
    int64_t rate; /* Bytes a second, or 0. */
};

struct saving_result {
    size_t topics;
    uint64_t messages; /* These two are of what this run copied. */
    uint64_t bytes;
    uint64_t lost; /* Messages that the cluster could not read. */
};

/* Opens the folder. The caller closes it. */
bool saving_run(struct line *line, struct folder *folder, const struct saving_options *options,
                struct saving_result *result, struct error *error);
#endif
