/* failure_note.h: a line that is printed if the test fails, aborts or upsets a sanitizer. */
#ifndef LEAT_TESTS_FAILURE_NOTE_H
#define LEAT_TESTS_FAILURE_NOTE_H
#include "base/macros.h"

PRINTF_LIKE(1) void failure_note_set(const char *format, ...);
void failure_note_clear(void);
/* For cmocka, which calls it after a failed assertion has jumped out of the test. */
int failure_note_tear_down(void **state);
#endif
