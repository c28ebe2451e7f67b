#include "cli/command.h"

const struct command command_publish = {
    .group = NULL, .name = "publish", .operands = "", .summary = "", .example = ""};
