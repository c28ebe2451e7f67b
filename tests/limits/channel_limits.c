/* A channel between two real ports, at its limits and over them. test_saturation.py runs it. */
#include "base/memory.h"
#include "support/node_port_rig.h"

#define NOTHING ((struct slice){0})
#define OVER_BYTES (4 * (size_t)NETWORK_UNSENT_BYTES_MAX)

/* Sends them all before any can leave. */
static void try_frames(size_t count, size_t size, const char *refusal)
{
    struct port_rig *rig = port_rig_new_connected();
    const struct port_end *end = &rig->acceptor.end;
    char *bytes = memory_zeroed(1, size);
    bytes[size - 1] = 'z';
    for (size_t i = 0; i < count; i++)
        port_rig_send(&rig->dialler, NOTHING, (struct slice){bytes, size});
    PORT_RIG_RUN_UNTIL(rig, end->frames == count || rig->dialler.closes);
    if (refusal) {
        assert_string_equal(rig->dialler.end.reason, refusal);
    } else {
        assert_int_equal(end->frames, count);
        assert_memory_equal(end->received.data + end->received.size - size, bytes, size);
    }
    free(bytes);
    port_rig_free(rig);
}

TEST(a_frame_at_the_limit_arrives_and_a_larger_one_is_not_sent)
{
    try_frames(1, NETWORK_FRAME_BYTES_MAX, NULL);
    try_frames(1, NETWORK_FRAME_BYTES_MAX + 1, "a frame is too large to send");
    try_frames(1, 3 * (size_t)NETWORK_FRAME_BYTES_MAX, "a frame is too large to send");
}

TEST(what_waits_up_to_the_limit_arrives_and_more_ends_the_channel)
{
    try_frames(NETWORK_UNSENT_BYTES_MAX / MIB, MIB, NULL);
    try_frames(OVER_BYTES / MIB, MIB, "it does not keep up with what is sent");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_at_the_limit_arrives_and_a_larger_one_is_not_sent),
        cmocka_unit_test(what_waits_up_to_the_limit_arrives_and_more_ends_the_channel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
