/* meter.h: the rate, the latencies and this process's CPU time over one stretch of work. */
#ifndef LEAT_LOAD_METER_H
#define LEAT_LOAD_METER_H
#include <stdint.h>
#include <stdio.h>

#include "base/array.h"

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS (1000 * NS_PER_US)
#define NS_PER_SECOND (1000 * NS_PER_MS)

/* Every one is kept, so that percentiles are exact. */
struct samples {
    ARRAY(uint64_t) ns;
};

/* A zeroed one is ready to start. */
struct meter {
    uint64_t started_ns;
    uint64_t started_cpu_ns;
    uint64_t elapsed_ns; /* These two are set by meter_stop. */
    uint64_t cpu_ns;
    uint64_t message_count;
    uint64_t unknown_count;   /* Requests that were answered 401. */
    uint64_t throttled_count; /* And 429. */
    struct samples latencies;
    struct samples totals; /* Where a latency is the last part of a longer way: all of that way. */
};

/* On the monotonic clock. */
uint64_t meter_now_ns(void);

void meter_start(struct meter *meter);
/* Counts one operation, which began at `began_ns` and has just ended. */
void meter_record(struct meter *meter, uint64_t began_ns, size_t message_count);
void meter_stop(struct meter *meter);
/* Sorts the samples, and writes one line of JSON. */
void meter_print(struct meter *meter, FILE *out);
void meter_free(struct meter *meter);
#endif
