#include "work/courtesy.h"

#include <linux/sched.h>
#include <linux/sched/types.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SLICE_NS_LONGEST 100000000

/* From Linux 6.12 on, the shorter time slice preempts the longer. Unlike a lower priority, a slice
 * can be undone without privilege. Older kernels ignore it. */
void courtesy_set(bool is_on)
{
    struct sched_attr attributes;
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
        attributes.sched_policy != SCHED_NORMAL)
        return;
    attributes.sched_runtime = is_on ? SLICE_NS_LONGEST : 0;
    (void)syscall(SYS_sched_setattr, 0, &attributes, 0);
}
