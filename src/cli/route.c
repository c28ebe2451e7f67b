#include "cli/command.h"

const struct command command_route_ls = {
    .group = "route", .name = "ls", .operands = "", .summary = "", .example = ""};
const struct command command_route_info = {
    .group = "route", .name = "info", .operands = "", .summary = "", .example = ""};
const struct command command_route_set = {
    .group = "route", .name = "set", .operands = "", .summary = "", .example = ""};
const struct command command_route_rm = {
    .group = "route", .name = "rm", .operands = "", .summary = "", .example = ""};
const struct command command_route_pause = {
    .group = "route", .name = "pause", .operands = "", .summary = "", .example = ""};
const struct command command_route_resume = {
    .group = "route", .name = "resume", .operands = "", .summary = "", .example = ""};
