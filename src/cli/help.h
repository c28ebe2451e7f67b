/* help.h: usage text, made from the command table. */
#ifndef LEAT_CLI_HELP_H
#define LEAT_CLI_HELP_H
#include "cli/command.h"

/* Prints the help of `command`; without one, of `group`; without that, of the program. */
bool help_print(const char *group, const struct command *command, struct error *error);
#endif
