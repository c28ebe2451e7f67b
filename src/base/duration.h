/* duration.h: lengths of time as people write them: 250ms, 1.5s, 1h30m, 7d. */
#ifndef LEAT_BASE_DURATION_H
#define LEAT_BASE_DURATION_H
#include "base/buffer.h"

#define NS_PER_US ((int64_t)1000)
#define NS_PER_MS (1000 * NS_PER_US)
#define NS_PER_S (1000 * NS_PER_MS)
#define MS_PER_SECOND ((int64_t)1000)
#define MS_PER_HOUR (3600 * MS_PER_SECOND)

/* An optional sign, then "0" or numbers with the units ns, us, µs, ms, s, m, h and d.
 * Returns NULL, or static words that name the fault. */
const char *duration_parse(struct slice text, int64_t *ns);
/* Rounded up, so that no wait ends early. All below 0 is 0. */
uint64_t duration_ceiling_ms(int64_t ns);
/* Appends it the way the contract shows durations: 0s, 250ms, 1.5s, 1m30s, 12h0m0s. */
void duration_put(struct buffer *out, int64_t ns);
/* Appends it as people write it, where the contract does not say: 7d, 1h30m, 1s500ms. */
void duration_put_briefly(struct buffer *out, uint64_t ms);
#endif
