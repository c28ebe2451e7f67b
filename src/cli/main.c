/* main.c: runs the command that the arguments name, and turns its result into an exit status. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/client.h"
#include "cli/help.h"
#include "cli/input.h"
#include "cli/terminal.h"
#include "server/settings.h"

#define DEFAULT_SERVER "http://127.0.0.1:7942"

static const char *flag_or_variable(const struct arguments *arguments, const char *flag,
                                    const char *variable)
{
    const char *text = arguments_text(arguments, flag);
    return text && *text ? text : settings_variable(environ, variable, NULL);
}

static struct client *open_client(const struct arguments *arguments, struct error *error)
{
    const char *url = flag_or_variable(arguments, "server", "ADDR");
    const char *password = flag_or_variable(arguments, "password", "PASS");
    struct buffer line = {0};
    bool ok = true;
    if (arguments_has(arguments, "password-stdin")) {
        ok = arguments_has(arguments, "password")
                 ? error_set(error, "give --password or --password-stdin, not both")
                 : input_read_line(&line, error);
        if (ok && line.size == 0)
            ok = error_set(error, "--password-stdin found no password on stdin");
        password = buffer_text(&line);
    }
    struct client *client = NULL;
    if (ok)
        client = client_open(url ? url : DEFAULT_SERVER,
                             flag_or_variable(arguments, "user", "USER"), password, error);
    buffer_free(&line);
    return client;
}

static bool run_as_client(const struct arguments *arguments, struct error *error)
{
    struct client *client = open_client(arguments, error);
    if (!client)
        return false;
    if (client_exposes_credentials(client))
        terminal_note("warning: sending credentials unencrypted over plain http to %s; use https",
                      client_url(client));
    bool ok = arguments->command->call(client, arguments, error);
    client_close(client);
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

    /* A reader such as `head` that has seen enough is no failure. */
    if (ok || error.code == EPIPE)
        return EXIT_SUCCESS;
    terminal_note("leat: %s", error.text);
    return EXIT_FAILURE;
}
