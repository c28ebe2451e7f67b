/* transfer.h: what `backup` and `restore` share: requests that outlast a failover, and progress. */
#ifndef LEAT_CLI_COMMANDS_BACKUP_TRANSFER_H
#define LEAT_CLI_COMMANDS_BACKUP_TRANSFER_H
#include "cli/commands/backup/line.h"
#include "format/batch.h"

/* Start with the first field, and free its call at the end. */
struct transfer_run {
    struct line *line;
    struct client_call call;
    bool has_reached;
    uint64_t bytes;
    uint64_t messages;
};

/* Starts a request that may be repeated. */
void transfer_prepare(struct transfer_run *run, const char *method, const char *path);
void transfer_add_id(struct transfer_run *run, const char *name, uint64_t id);
void transfer_add_partition(struct transfer_run *run, struct partition_id id);
/* After a passing failure it tries again, for up to a minute. */
bool transfer_send(struct transfer_run *run, struct error *error);
void transfer_count(struct transfer_run *run, struct slice batches);
int64_t transfer_now_ns(const struct transfer_run *run);
/* False if the work must end. */
bool transfer_sleep(const struct transfer_run *run, int64_t ms);
#endif
