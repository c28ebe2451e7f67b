/* line.h: all that a backup or a restore knows of the world besides its folder: the way to a
 * cluster, time, and whoever watches. The simulation has its own. */
#ifndef LEAT_CLI_COMMANDS_BACKUP_LINE_H
#define LEAT_CLI_COMMANDS_BACKUP_LINE_H
#include "cli/client/client.h"

struct line {
    /* These two are as in client.h. */
    bool (*send)(struct line *line, struct client_call *call, struct error *error);
    int64_t (*back_off)(struct line *line, const struct client_call *call,
                        const struct error *failure, int64_t *pause_ms);
    int64_t (*now_ns)(struct line *line);
    /* False if the work must end. */
    bool (*sleep_until)(struct line *line, int64_t deadline_ns);
    void (*warn)(struct line *line, struct slice text);
    void (*show_progress)(struct line *line, uint64_t messages, uint64_t bytes);
};

/* The one of the command line. */
struct client_line {
    struct line line;
    struct client *client;
    const char *verb; /* For the progress on a terminal. */
};

struct client_line client_line_of(struct client *client, const char *verb);
#endif
