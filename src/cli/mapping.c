#include "cli/command.h"

const struct command command_mapping_ls = {
    .group = "mapping", .name = "ls", .operands = "", .summary = "", .example = ""};
const struct command command_mapping_set = {
    .group = "mapping", .name = "set", .operands = "", .summary = "", .example = ""};
const struct command command_mapping_test = {
    .group = "mapping", .name = "test", .operands = "", .summary = "", .example = ""};
