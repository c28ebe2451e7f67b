/* prompt.h: questions on stderr, and their answers from stdin. */
#ifndef LEAT_CLI_TERMINAL_PROMPT_H
#define LEAT_CLI_TERMINAL_PROMPT_H
#include "base/buffer.h"
#include "cli/syntax/arguments.h"

/* Whether the answer is yes. If not, the error is `refusal`. `question` is printed as it is. */
bool prompt_confirm(const char *question, const char *refusal, struct error *error);
/* The same for a question that it escapes, in a command that has YES_FLAG. */
PRINTF_LIKE(3)
bool prompt_confirm_unless_yes(const struct arguments *arguments, struct error *error,
                               const char *format, ...);
/* The same in one that also has FORCE_FLAG. */
PRINTF_LIKE(3)
bool prompt_confirm_unless_forced(const struct arguments *arguments, struct error *error,
                                  const char *format, ...);

/* These fill the empty `secret`, which the caller hands to secret_buffer_free either way. */

/* Takes a line of stdin that is not empty. A terminal is asked for `what`, and does not echo. */
bool prompt_secret(const char *what, struct buffer *secret, struct error *error);
/* Takes --FLAG's value, or with --FLAG-stdin does the above. Without either, it stays empty. */
bool prompt_secret_of_flag(const struct arguments *arguments, const char *flag, const char *what,
                           struct buffer *secret, struct error *error);
#endif
