/* courtesy.h: lets the serving threads in ahead of one that only computes. */
#ifndef LEAT_WORK_COURTESY_H
#define LEAT_WORK_COURTESY_H
#include <stdbool.h>

/* While it is on, a thread that wakes takes this one's core at once, and not at the next tick.
 * Its share of the core stays the same, so that it cannot starve. */
void courtesy_set(bool is_on);
#endif
