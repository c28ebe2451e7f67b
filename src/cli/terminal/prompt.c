#include "cli/terminal/prompt.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

#include "cli/terminal/input.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/terminal.h"

#define FLAG_NAME_MAX 64
#define QUESTION_SIZE_MAX KIB

bool prompt_confirm(const char *question, const char *refusal, struct error *error)
{
    (void)fprintf(stderr, "%s [y/N] ", question);
    struct buffer line = {0};
    bool ok = input_read_line(&line, error);
    struct slice answer = slice_trim(buffer_slice(&line));
    if (ok && !slice_equal_folded(answer, SLICE("y")) && !slice_equal_folded(answer, SLICE("yes")))
        ok = error_set(error, "%s", refusal);
    buffer_free(&line);
    return ok;
}

__attribute__((format(printf, 3, 0))) static bool
confirm_escaped(const char *refusal, struct error *error, const char *format, va_list values)
{
    char text[QUESTION_SIZE_MAX];
    struct buffer question = {0};
    (void)vsnprintf(text, sizeof text, format, values);
    terminal_escape(&question, slice_of(text));
    bool ok = prompt_confirm(buffer_text(&question), refusal, error);
    buffer_free(&question);
    return ok;
}

bool prompt_confirm_unless_yes(const struct arguments *arguments, struct error *error,
                               const char *format, ...)
{
    va_list values;
    va_start(values, format);
    bool ok = arguments_has(arguments, "yes") ||
              confirm_escaped("aborted; --yes skips the question", error, format, values);
    va_end(values);
    return ok;
}

bool prompt_confirm_unless_forced(const struct arguments *arguments, struct error *error,
                                  const char *format, ...)
{
    va_list values;
    va_start(values, format);
    bool ok = arguments_has(arguments, "force") || arguments_has(arguments, "yes") ||
              confirm_escaped("aborted", error, format, values);
    va_end(values);
    return ok;
}

static bool read_unseen(const char *what, const struct termios *usual, struct buffer *secret,
                        struct error *error)
{
    struct termios silent = *usual;
    silent.c_lflag &= ~(tcflag_t)ECHO;
    struct buffer question = {0};
    terminal_escape(&question, slice_of(what));

    interrupt_catch(); /* Ctrl-C must not leave the terminal without its echo. */
    bool ok = tcsetattr(STDIN_FILENO, TCSANOW, &silent) == 0 ||
              error_set_system(error, errno, "cannot turn the terminal's echo off");
    (void)fprintf(stderr, "%s: ", buffer_text(&question));
    ok = ok && interrupt_await_input(STDIN_FILENO, error) && input_read_line(secret, error);
    (void)tcsetattr(STDIN_FILENO, TCSANOW, usual);
    interrupt_release();

    (void)fputc('\n', stderr);
    buffer_free(&question);
    return ok;
}

bool prompt_secret(const char *what, struct buffer *secret, struct error *error)
{
    struct termios usual;
    bool is_terminal = tcgetattr(STDIN_FILENO, &usual) == 0;
    if (!(is_terminal ? read_unseen(what, &usual, secret, error) : input_read_line(secret, error)))
        return false;
    if (secret->size == 0)
        return error_set(error, "found no %s on stdin", what);
    return !memchr(secret->data, '\0', secret->size) ||
           error_set(error, "the %s on stdin holds a zero byte: is it UTF-16?", what);
}

bool prompt_secret_of_flag(const struct arguments *arguments, const char *flag, const char *what,
                           struct buffer *secret, struct error *error)
{
    char stdin_flag[FLAG_NAME_MAX];
    (void)snprintf(stdin_flag, sizeof stdin_flag, "%s-stdin", flag);
    const char *text = arguments_text(arguments, flag);
    if (arguments_has(arguments, stdin_flag))
        return arguments_exclude(arguments, flag, stdin_flag, error) &&
               prompt_secret(what, secret, error);
    buffer_put_text(secret, text ? text : "");
    return true;
}
