/* test_courtesy.c: what the kernel is asked for, and that a pool thread is as before afterwards. */
#include <linux/sched/types.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/unit.h"
#include "work/courtesy.h"

static struct sched_attr own_attributes(void)
{
    struct sched_attr attributes;
    assert_int_equal(syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0), 0);
    return attributes;
}

TEST(it_changes_the_slice_alone_and_can_be_undone)
{
    assert_int_equal(setpriority(PRIO_PROCESS, 0, 19), 0);
    struct sched_attr before = own_attributes();
    if (before.sched_runtime == 0 || before.sched_policy != 0)
        skip(); /* A kernel before 6.12, or a policy that is left alone. */
    courtesy_set(true);
    assert_true(own_attributes().sched_runtime > before.sched_runtime);
    assert_int_equal(own_attributes().sched_nice, 19);
    courtesy_set(false);
    assert_true(own_attributes().sched_runtime <= before.sched_runtime);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_changes_the_slice_alone_and_can_be_undone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
