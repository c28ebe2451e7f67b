/* monotonic.h: the clock by which commands wait and measure. Signed, for times that have passed. */
#ifndef LEAT_CLI_TERMINAL_MONOTONIC_H
#define LEAT_CLI_TERMINAL_MONOTONIC_H
#include <uv.h>

static inline int64_t monotonic_ns(void)
{
    return (int64_t)uv_hrtime();
}
#endif
