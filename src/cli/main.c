/* main.c: runs the command that the arguments name, and turns its result into an exit status. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "cli/client/client.h"
#include "cli/help/help.h"
#include "cli/login/connection.h"
#include "cli/terminal/progress.h"
#include "cli/terminal/terminal.h"

#define EXIT_STALLED 2

static bool run_as_client(const struct arguments *arguments, struct error *error)
{
    struct profile profile = {0};
    struct client *client =
        connection_resolve(&profile, arguments, error) ? client_open(&profile) : NULL;
    bool ok = client && arguments->command->call(client, arguments, error);
    if (client)
        client_close(client);
    profile_free(&profile);
    return ok;
}

static bool run(const struct arguments *arguments, struct error *error)
{
    if (arguments->wants_help)
        return help_print(arguments->group, arguments->command, error);
    if (arguments->command->call)
        return run_as_client(arguments, error);
    return arguments->command->run(arguments, error);
}

/* If stdout were left closed, the next socket or data file would get its number, and our output.
 * The stand-ins are opened the wrong way round, so that using one still fails. */
static void occupy_closed_standard_files(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 &&
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
            return;
}

int main(int argc, char **argv)
{
    occupy_closed_standard_files();
    (void)signal(SIGPIPE, SIG_IGN);

    struct arguments arguments;
    struct error error = {0};
    bool ok = arguments_parse(&arguments, argv + (argc > 0), &error) && run(&arguments, &error);
    arguments_free(&arguments);
    progress_clear();

    /* A reader such as `head` that has seen enough is no failure. */
    if (ok || error.code == EPIPE)
        return EXIT_SUCCESS;
    terminal_note("leat: %s", error.text);
    return error.code == COMMAND_STALLED ? EXIT_STALLED : EXIT_FAILURE;
}
