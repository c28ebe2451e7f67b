/* restore.c: `restore`. */
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "cli/client/answer.h"
#include "cli/commands/backup/loading.h"
#include "cli/syntax/arguments.h"
#include "cli/terminal/terminal.h"

static bool report(const struct loading_result *result, const struct folder *folder,
                   const struct arguments *arguments, struct error *error)
{
    size_t topics = result->topics;
    bool is_dry = arguments_has(arguments, "dry-run");
    if (arguments_has(arguments, "json"))
        return answer_print_value(json_pack("{s:I,s:I,s:I,s:b}", "topics", (json_int_t)topics,
                                            "restored_messages", (json_int_t)result->messages,
                                            "taken_at_ms", (json_int_t)folder->time_ms, "dry_run",
                                            is_dry),
                                  error);
    return is_dry ? terminal_print_line(error, "%s is whole, and has %zu topic(s)", folder->path,
                                        topics)
                  : terminal_print_line(error, "restored %zu topic(s) with %" PRIu64 " message(s)",
                                        topics, result->messages);
}

static bool run_restore(struct client *client, const struct arguments *arguments,
                        struct error *error)
{
    const char *path = arguments_operand(arguments, 0);
    struct client_line line = client_line_of(client, "restored");
    struct stat status;
    /* Opening it would make it. */
    if (stat(path, &status) != 0)
        return error_set_system(error, errno, "cannot open the backup %s", path);
    struct fs *fs = fs_posix_open(path, error);
    if (!fs)
        return false;
    struct folder folder;
    struct loading_result result;
    folder_init(&folder, fs, path);
    bool is_dry = arguments_has(arguments, "dry-run");
    bool ok = loading_run(is_dry ? NULL : &line.line, &folder, &result, error) &&
              report(&result, &folder, arguments, error);
    folder_close(&folder);
    fs_posix_close(fs);
    return ok;
}

const struct command command_restore = {
    .name = "restore",
    .operands = "DIR",
    .operands_min = 1,
    .operands_max = 1,
    .summary = "Load a backup into an empty cluster, with the same offsets",
    .example = "leat restore /backups/leat",
    .flags =
        FLAGS({SWITCH_FLAG("dry-run", "only verify the backup; no server is asked")}, {JSON_FLAG}),
    .call = run_restore,
};
