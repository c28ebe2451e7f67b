/* harm.h: worlds whose files a scenario is about to harm, and what it asks of them afterwards. */
#ifndef LEAT_TESTS_HARM_H
#define LEAT_TESTS_HARM_H
#include "sim/world.h"

/* Up, with every request answered and every ack on disk. */
struct world *settled_world(uint64_t seed);
/* Down. Both checkpoints cover everything, and the journal repairs nothing. */
struct world *stopped_world(uint64_t seed);
/* Down, by a power cut. */
struct world *crashed_world(uint64_t seed);
/* Down, by a kill. The segments hold every message. */
struct world *flushed_world(uint64_t seed);

/* Damage that was met once must not do more harm later. Frees the world. */
void live_on(struct world *world);
#endif
