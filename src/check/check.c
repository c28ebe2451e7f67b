#include "check/check.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "check/mend.h"
#include "check/read_only_fs.h"
#include "check/segments.h"
#include "server/system_host.h"
#include "store/directory.h"

struct directory_check {
    struct check_report *report;
    const struct check_order *order;
    struct read_only_fs view;
    struct inventory inventory;
    struct file lock;
    bool is_locked;
};

static bool holds_anything(struct disk *disk, const char *folder)
{
    struct buffer names = {0};
    bool holds = disk_list(disk, folder, &names) && names.size;
    buffer_free(&names);
    return holds;
}

static bool lock(struct directory_check *checking)
{
    struct inventory *inventory = &checking->inventory;
    struct disk *disk = &inventory->disk;
    checking->is_locked = directory_lock(disk, &checking->lock);
    if (checking->is_locked || !disk_is_missing(disk))
        return checking->is_locked;
    if (!holds_anything(disk, LAYOUT_METASTORE) && !holds_anything(disk, LAYOUT_CHECKPOINTS))
        return error_set(&disk->error,
                         "it is not a node's data directory: it has no file " LAYOUT_NODE);
    inventory_report(inventory, layout_path(LAYOUT_NODE), FAULT_MISSING, (struct extent){0});
    return true;
}

static void unlock(struct directory_check *checking)
{
    if (checking->is_locked)
        disk_close(&checking->inventory.disk, &checking->lock);
    checking->is_locked = false;
}

static bool repair(struct directory_check *checking, struct finding_counts before_segments)
{
    struct inventory *inventory = &checking->inventory;
    struct mend mend = {inventory, checking->order->host,
                        .disk = {.fs = checking->view.real, .logger = inventory->disk.logger},
                        &checking->report->originals};
    const char *objection = checking->order->objection;
    bool ok = objection ? error_set(&mend.disk.error, "%s", objection) : mend_state_files(&mend);
    /* Recovery takes it at once, and fails if a node has started in between. */
    unlock(checking);
    findings_rewind(inventory->findings, before_segments);
    checking->report->is_repaired = ok && mend_messages(&mend);
    inventory->disk.error = mend.disk.error;
    return checking->report->is_repaired;
}

static bool run(struct directory_check *checking)
{
    struct inventory *inventory = &checking->inventory;
    if (!lock(checking) || !inventory_take(inventory))
        return false;
    struct finding_counts before_segments = inventory->findings->counts;
    if (!segments_inspect(inventory, &inventory->disk, &inventory->broker, NULL, NULL))
        return false;
    checking->report->forbids_repair = inventory->forbids_repair;
    return !checking->order->repairs || inventory->forbids_repair ||
           inventory->findings->counts.repairable == 0 || repair(checking, before_segments);
}

bool check_files(const struct check_order *order, struct check_report *report, struct error *error)
{
    struct directory_check *checking = NEW(struct directory_check);
    *report = (struct check_report){0};
    checking->report = report;
    checking->order = order;
    checking->view = read_only_fs_over(order->fs);
    inventory_init(&checking->inventory, &checking->view.fs, order->host, &report->findings);
    bool ok = run(checking);
    *error = checking->inventory.disk.error;
    unlock(checking);
    inventory_free(&checking->inventory);
    free(checking);
    return ok;
}

/* Only their owner may read the files that a repair makes. */
static bool check_owner(const char *directory, struct error *error)
{
    struct buffer path = {0};
    struct stat status;
    buffer_printf(&path, "%s/" LAYOUT_NODE, directory);
    bool ok = stat(buffer_text(&path), &status) != 0 || status.st_uid == geteuid() ||
              error_set(error, "its files belong to the user %u, so repair it as that user",
                        status.st_uid);
    buffer_free(&path);
    return ok;
}

bool check_directory(const char *directory, bool repairs, struct check_report *report,
                     struct error *error)
{
    *report = (struct check_report){0};
    /* Else it would be made. */
    if (access(directory, F_OK) != 0)
        return error_set_system(error, errno, "cannot open the directory %s", directory);
    struct fs *fs = fs_posix_open(directory, error);
    if (!fs)
        return false;
    /* Whatever recovery's readers would log is among the findings. */
    struct logger logger = {log_nothing};
    struct system_host system;
    struct error objection;
    struct error cause;
    system_host_init(&system, &logger);
    struct check_order order = {fs, &system.host, repairs,
                                check_owner(directory, &objection) ? NULL : objection.text};
    bool ok =
        check_files(&order, report, &cause) || error_set(error, "%s: %s", directory, cause.text);
    fs_posix_close(fs);
    return ok;
}
