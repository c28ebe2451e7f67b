#include "cli/help.h"

#include "cli/arguments.h"
#include "cli/terminal.h"

#define HELP_COLUMN 32

/* Fills the line that began at `line_start` up to the column of the descriptions. */
static void pad_line(struct buffer *out, size_t line_start)
{
    if (out->size - line_start >= HELP_COLUMN) {
        buffer_put_char(out, '\n');
        line_start = out->size;
    }
    do
        buffer_put_char(out, ' ');
    while (out->size - line_start < HELP_COLUMN);
}

static void put_synopsis(struct buffer *out, const struct command *command)
{
    if (command->group)
        buffer_printf(out, "%s ", command->group);
    buffer_put_text(out, command->name);
    if (command->operands)
        buffer_printf(out, " %s", command->operands);
}

static void put_flags(struct buffer *out, const char *title, const struct flag *flags)
{
    buffer_printf(out, "\n%s:\n", title);
    FLAGS_EACH (flag, flags) {
        size_t line_start = out->size;
        if (flag->letter)
            buffer_printf(out, "  -%c, --%s", flag->letter, flag->name);
        else
            buffer_printf(out, "      --%s", flag->name);
        if (flag->placeholder)
            buffer_printf(out, " %s", flag->placeholder);
        pad_line(out, line_start);
        buffer_put_text(out, flag->help);
        if (flag->initial)
            buffer_printf(out, " (default %s)", flag->initial);
        buffer_put_char(out, '\n');
    }
}

static void put_command(struct buffer *out, const struct command *command)
{
    buffer_printf(out, "%s.\n\nUsage:\n  leat ", command->summary);
    put_synopsis(out, command);
    /* After --, a flag would be an operand. */
    const char *tail = command->operands ? strstr(command->operands, " -- ") : NULL;
    out->size -= tail ? strlen(tail) : 0;
    buffer_printf(out, "%s%s\n", command->flags || command->call ? " [flags]" : "",
                  tail ? tail : "");
    if (command->details)
        buffer_printf(out, "\n%s\n", command->details);
    if (command->flags)
        put_flags(out, "Flags", command->flags);
    if (command->call)
        put_flags(out, "Connection flags", command_connection_flags);
    buffer_printf(out, "\nExample:\n  %s\n", command->example);
}

static void put_overview(struct buffer *out, const char *group)
{
    if (!group)
        buffer_put_text(out, "Leat is a durable message broker that speaks plain HTTP.\n\n");
    buffer_put_text(out, "Usage:\n  leat COMMAND [flags]\n\nCommands:\n");
    for (const struct command *const *command = command_table; *command; command++) {
        if (group && !command_is_in(*command, group))
            continue;
        size_t line_start = out->size;
        buffer_put_text(out, "  ");
        put_synopsis(out, *command);
        pad_line(out, line_start);
        buffer_printf(out, "%s\n", (*command)->summary);
    }
    buffer_put_text(out, "\n`leat help COMMAND` shows a command's flags and an example.\n");
}

bool help_print(const char *group, const struct command *command, struct error *error)
{
    struct buffer out = {0};
    if (command)
        put_command(&out, command);
    else
        put_overview(&out, group);
    return terminal_print_and_free(&out, error);
}

static bool run_help(const struct arguments *arguments, struct error *error)
{
    const char *const *words = arguments->operands.items;
    size_t count = arguments->operands.count;
    const char *group = count ? command_group(words[0]) : NULL;
    size_t name_index = group ? 1 : 0;
    if (name_index == count)
        return help_print(group, NULL, error);
    const struct command *command = command_find(group, words[name_index], error);
    if (command && name_index + 1 < count && command_below(command, words[name_index + 1]))
        command = command_below(command, words[name_index + 1]);
    return command && help_print(group, command, error);
}

static bool run_version(UNUSED const struct arguments *arguments, struct error *error)
{
    return terminal_print(SLICE("leat " LEAT_VERSION "\n"), error);
}

const struct command command_help = {
    .name = "help",
    .operands = "[COMMAND]",
    .operands_max = 3,
    .summary = "Show how to use a command",
    .example = "leat help topic add",
    .run = run_help,
};

const struct command command_version = {
    .name = "version",
    .summary = "Print the program's name and version",
    .example = "leat version",
    .run = run_version,
};
