/* error.h: why something failed, in words for a person. */
#ifndef LEAT_BASE_ERROR_H
#define LEAT_BASE_ERROR_H
#include <stdbool.h>

#include "base/macros.h"

#define ERROR_TEXT_MAX 512

struct error {
    int code; /* An errno value where the system gave one, else 0. */
    char text[ERROR_TEXT_MAX];
};

/* Both return false, so that a function can fail in one line. Long text is cut. */
PRINTF_LIKE(2) bool error_set(struct error *error, const char *format, ...);
/* Appends ": " and the system's words for the errno value `code`. */
PRINTF_LIKE(3) bool error_set_system(struct error *error, int code, const char *format, ...);
#endif
