#include "load/meter.h"

#include <inttypes.h>
#include <time.h>

#include "base/macros.h"

static uint64_t read_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t meter_now_ns(void)
{
    return read_clock_ns(CLOCK_MONOTONIC);
}

void meter_start(struct meter *meter)
{
    meter->started_cpu_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    meter->started_ns = meter_now_ns();
}

void meter_record(struct meter *meter, uint64_t began_ns, size_t message_count)
{
    *ARRAY_PUSH(&meter->latencies_ns) = meter_now_ns() - began_ns;
    meter->message_count += message_count;
}

static int compare_latencies(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void meter_stop(struct meter *meter)
{
    meter->elapsed_ns = meter_now_ns() - meter->started_ns;
    meter->cpu_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - meter->started_cpu_ns;
    if (meter->latencies_ns.count)
        qsort(meter->latencies_ns.items, meter->latencies_ns.count, sizeof(uint64_t),
              compare_latencies);
}

static double ratio(uint64_t amount, uint64_t total)
{
    return total ? (double)amount / (double)total : 0;
}

static double percentile_us(const struct meter *meter, size_t per_mille)
{
    size_t count = meter->latencies_ns.count;
    return count ? ratio(meter->latencies_ns.items[count * per_mille / 1000], NS_PER_US) : 0;
}

void meter_print(const struct meter *meter, FILE *out)
{
    double seconds = ratio(meter->elapsed_ns, NS_PER_SECOND);
    (void)fprintf(out,
                  "{\"messages\":%" PRIu64 ",\"seconds\":%.3f,\"rate\":%.0f,\"p50_us\":%.0f,"
                  "\"p99_us\":%.0f,\"p999_us\":%.0f,\"client_cpu_us\":%.2f}\n",
                  meter->message_count, seconds,
                  ratio(meter->message_count, meter->elapsed_ns) * (double)NS_PER_SECOND,
                  percentile_us(meter, 500), percentile_us(meter, 990), percentile_us(meter, 999),
                  ratio(meter->cpu_ns, meter->message_count * NS_PER_US));
}

void meter_free(struct meter *meter)
{
    ARRAY_FREE(&meter->latencies_ns);
}
