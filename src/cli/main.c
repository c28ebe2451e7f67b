/* main.c: runs the command that the arguments name, and turns its result into an exit status. */
#include <errno.h>
#include <signal.h>

#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/terminal.h"

static bool run(const struct arguments *arguments, struct error *error)
{
    if (arguments->wants_help)
        return help_print(arguments->group, arguments->command, error);
    return arguments->command->run(arguments, error);
}

int main(int argc, char **argv)
{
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
