/* invariant.h: checks for our own bugs, which stay on in release builds.
 * Bad input and failed I/O are errors, never invariants. */
#ifndef LEAT_BASE_INVARIANT_H
#define LEAT_BASE_INVARIANT_H

#define INVARIANT(condition)                                                                       \
    (__builtin_expect(!!(condition), 1) ? (void)0                                                  \
                                        : invariant_failed(#condition, __FILE__, __LINE__))

_Noreturn void invariant_failed(const char *condition, const char *file, int line);
#endif
