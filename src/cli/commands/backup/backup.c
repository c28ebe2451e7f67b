/* backup.c: `backup`. */
#include <inttypes.h>
#include <sodium.h>
#include <sys/resource.h>
#include <time.h>

#include "cli/client/answer.h"
#include "cli/commands/backup/saving.h"
#include "cli/render/render.h"
#include "cli/syntax/arguments.h"
#include "cli/terminal/terminal.h"

#define COMPRESSION_LEVEL 3
#define NICENESS 10

static bool report(const struct saving_result *result, const char *path,
                   const struct arguments *arguments, struct error *error)
{
    if (result->lost)
        terminal_note("warning: %" PRIu64 " damaged message(s) could not be read, and are left out",
                      result->lost);
    if (arguments_has(arguments, "json"))
        return answer_print_value(
            json_pack("{s:I,s:I,s:I,s:I}", "topics", (json_int_t)result->topics, "copied_messages",
                      (json_int_t)result->messages, "copied_bytes", (json_int_t)result->bytes,
                      "damaged_messages", (json_int_t)result->lost),
            error);
    struct buffer size = {0};
    render_size(&size, result->bytes);
    bool ok =
        terminal_print_line(error, "backed up %zu topic(s) to %s: %" PRIu64 " new message(s), %s",
                            result->topics, path, result->messages, buffer_text(&size));
    buffer_free(&size);
    return ok;
}

static bool run_backup(struct client *client, const struct arguments *arguments,
                       struct error *error)
{
    const char *path = arguments_operand(arguments, 0);
    struct client_line line = client_line_of(client, "copied");
    struct saving_options options = {
        .began_ms = (uint64_t)time(NULL) * 1000,
        .level = arguments_has(arguments, "compress") ? COMPRESSION_LEVEL : 0,
        .rate = arguments_number(arguments, "rate"),
    };
    randombytes_buf(&options.serial, sizeof options.serial);
    options.serial = options.serial >> 16 | 1;
    /* It often runs beside a node, whose producers come first. */
    (void)setpriority(PRIO_PROCESS, 0, NICENESS);
    struct fs *fs = fs_posix_open(path, error);
    if (!fs)
        return false;
    struct folder folder;
    struct saving_result result;
    folder_init(&folder, fs, path);
    bool ok = saving_run(&line.line, &folder, &options, &result, error) &&
              report(&result, path, arguments, error);
    folder_close(&folder);
    fs_posix_close(fs);
    return ok;
}

const struct command command_backup = {
    .name = "backup",
    .operands = "DIR",
    .operands_min = 1,
    .operands_max = 1,
    .summary = "Copy a running cluster into a directory, or what is new since",
    .example = "leat backup /backups/leat",
    .flags = FLAGS({SWITCH_FLAG("compress", "compress the messages with zstd")},
                   {SIZE_FLAG("rate", "copy at most this much a second")}, {JSON_FLAG}),
    .call = run_backup,
};
