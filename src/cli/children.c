#include "cli/command.h"

const struct command command_topic_attach = {
    .group = "topic", .name = "attach", .operands = "", .summary = "", .example = ""};
const struct command command_topic_detach = {
    .group = "topic", .name = "detach", .operands = "", .summary = "", .example = ""};
const struct command command_topic_children = {
    .group = "topic", .name = "children", .operands = "", .summary = "", .example = ""};
