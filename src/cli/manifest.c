#include "cli/command.h"

const struct command command_validate = {
    .group = NULL, .name = "validate", .operands = "", .summary = "", .example = ""};
const struct command command_plan = {
    .group = NULL, .name = "plan", .operands = "", .summary = "", .example = ""};
const struct command command_apply = {
    .group = NULL, .name = "apply", .operands = "", .summary = "", .example = ""};
const struct command command_export = {
    .group = NULL, .name = "export", .operands = "", .summary = "", .example = ""};
