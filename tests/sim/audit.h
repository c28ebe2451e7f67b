/* audit.h: asks the node for all that it owes. It must be up, and no fault armed. */
#ifndef LEAT_TESTS_AUDIT_H
#define LEAT_TESTS_AUDIT_H
#include "sim/world.h"

/* After a boot: every topic is as its last answer said. It asks nothing of the disk. */
void audit_catalogue(struct world *world);
/* Replays every offset. */
void audit_logs(struct world *world);
/* Consumes and acks until nothing is left: every message must have come. */
void audit_deliveries(struct world *world);
/* Both and the copies, and then frees the world. */
void audit_and_end(struct world *world);
/* No error was logged or counted. */
void audit_silence(struct world *world);
/* As audit_and_end, after faults that are no reason for an error. */
void audit_silence_and_end(struct world *world);
#endif
