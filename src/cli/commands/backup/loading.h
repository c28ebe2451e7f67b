/* loading.h: verifies a backup, and then sends it to an empty cluster. */
#ifndef LEAT_CLI_COMMANDS_BACKUP_LOADING_H
#define LEAT_CLI_COMMANDS_BACKUP_LOADING_H
#include "backup/folder.h"
#include "cli/commands/backup/line.h"

struct loading_result {
    size_t topics;
    uint64_t messages; /* That this run sent. */
};

/* Opens the folder. The caller closes it. Without a line, it only verifies. */
bool loading_run(struct line *line, struct folder *folder, struct loading_result *result,
                 struct error *error);
#endif
