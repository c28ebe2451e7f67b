/* failure_limits.h: what a `retry` or a `dead_letter` leaves out, and may not exceed. */
#ifndef LEAT_MODEL_FAILURE_LIMITS_H
#define LEAT_MODEL_FAILURE_LIMITS_H
#include <stdint.h>

#define RETRY_MULTIPLIER_DEFAULT 2
#define RETRY_MAX_MS_DEFAULT 60000
#define DELIVERIES_DEFAULT 5
#define DELIVERIES_MAX INT32_MAX
#endif
