/* Frames between two real ports: their order, their limits, and every way for a channel to end. */
#include <unistd.h>

#include "base/memory.h"
#include "net/node_channel.h"
#include "support/node_port_rig.h"
#include "support/property.h"

#define NOTHING ((struct slice){0})

static void send_random(struct port_node *node, struct prng *prng, size_t size, struct buffer *sent)
{
    char *bytes = memory_alloc(size + 1);
    prng_fill(prng, bytes, size);
    struct slice frame = {bytes, size};
    size_t head_size = prng_below(prng, size + 1);
    port_rig_send(node, slice_prefix(frame, head_size), slice_after(frame, head_size));
    port_rig_put_frame(sent, frame);
    free(bytes);
}

/* Frees `sent`. */
static void assert_arrives(struct port_node *node, struct buffer *sent)
{
    PORT_RIG_RUN_UNTIL(node->rig, node->end.received.size >= sent->size || node->closes);
    assert_true(slice_equal(buffer_slice(&node->end.received), buffer_slice(sent)));
    buffer_free(sent);
}

PROPERTY(frames_arrive_whole_and_in_order_both_ways)
{
    struct port_rig *rig = port_rig_new();
    struct buffer forth = {0};
    struct buffer back = {0};
    port_rig_dial(rig, NULL);
    for (unsigned i = 0; i < 400; i++) {
        size_t size = prng_below(prng, (uint64_t)1 << prng_below(prng, 19));
        if (rig->acceptor.accepts && prng_one_in(prng, 2))
            send_random(&rig->acceptor, prng, size, &back);
        else
            send_random(&rig->dialler, prng, size, &forth);
        if (prng_one_in(prng, 8))
            port_rig_step(rig, UV_RUN_NOWAIT, "a pass");
    }
    assert_arrives(&rig->acceptor, &forth);
    assert_arrives(&rig->dialler, &back);
    assert_int_equal(rig->dialler.log.size + rig->acceptor.log.size, 0);
    port_rig_free(rig);
}

static size_t held_bytes(const struct channel *channel)
{
    return channel->inbox.capacity + channel->outbox.newer.capacity +
           channel->outbox.older.capacity + channel->outbox.sealed.capacity;
}

TEST(a_large_frame_comes_a_share_at_a_time_and_its_memory_goes_back)
{
    struct port_rig *rig = port_rig_new_connected();
    struct prng prng = {1};
    struct buffer sent = {0};
    size_t size = 140 * MIB; /* More than one key may seal. */
    send_random(&rig->dialler, &prng, size, &sent);
    size_t passes = 0;
    for (; !rig->acceptor.end.frames && !rig->acceptor.closes; passes++)
        port_rig_step(rig, UV_RUN_ONCE, "the frame");
    assert_true(passes >= size / NODE_PASS_BYTES_MAX);
    send_random(&rig->dialler, &prng, 1, &sent);
    assert_arrives(&rig->acceptor, &sent);

    while (held_bytes(rig->dialler.end.channel) + held_bytes(rig->acceptor.end.channel) > MIB) {
        usleep(10000);
        port_rig_step(rig, UV_RUN_NOWAIT, "the memory go back");
    }
    port_rig_free(rig);
}

TEST(close_delivers_what_was_sent_even_before_the_handshake)
{
    for (int is_open = 0; is_open <= 1; is_open++) {
        struct port_rig *rig = is_open ? port_rig_new_connected() : port_rig_new();
        struct prng prng = {2};
        struct buffer sent = {0};
        if (is_open) /* Bytes that the dialler never takes must not reset the connection. */
            port_rig_send(&rig->acceptor, SLICE("unread"), NOTHING);
        else
            port_rig_dial(rig, NULL);
        for (unsigned i = 0; i < 8; i++)
            send_random(&rig->dialler, &prng, MIB, &sent);
        port_rig_close(&rig->dialler);
        PORT_RIG_RUN_UNTIL(rig, rig->acceptor.closes);
        assert_arrives(&rig->acceptor, &sent);
        assert_string_equal(rig->acceptor.end.reason, "it closed the connection");
        PORT_RIG_RUN_UNTIL(rig, rig->dialler.port->dialled.count == 0);
        assert_int_equal(rig->dialler.closes + rig->dialler.end.frames, 0);
        port_rig_free(rig);
    }
}

TEST(nothing_is_called_after_a_close_from_inside_on_frame)
{
    struct port_rig *rig = port_rig_new_connected();
    rig->acceptor.end.closes_at_frame = 2;
    for (unsigned i = 0; i < 5; i++)
        port_rig_send(&rig->dialler, SLICE("one record"), NOTHING);
    PORT_RIG_RUN_UNTIL(rig, rig->dialler.closes && rig->acceptor.port->accepted.count == 0);
    assert_int_equal(rig->acceptor.end.frames, 2);
    assert_int_equal(rig->acceptor.closes, 0);
    port_rig_free(rig);
}

TEST(on_accept_may_answer_and_close)
{
    struct port_rig *rig = port_rig_new();
    struct buffer sent = {0};
    rig->acceptor.closes_on_accept = true;
    port_rig_dial(rig, NULL);
    port_rig_send(&rig->dialler, SLICE("hello"), NOTHING);
    PORT_RIG_RUN_UNTIL(rig, rig->dialler.closes);
    port_rig_put_frame(&sent, SLICE("go away"));
    assert_arrives(&rig->dialler, &sent);
    assert_int_equal(rig->acceptor.end.frames + rig->acceptor.closes, 0);
    port_rig_free(rig);
}

TEST(nobody_is_accepted_without_a_listener)
{
    struct port_rig *rig = port_rig_new();
    node_port_network(rig->acceptor.port)->listener = NULL;
    port_rig_dial(rig, NULL);
    PORT_RIG_RUN_UNTIL(rig, rig->dialler.closes);
    assert_int_equal(rig->acceptor.accepts, 0);
    assert_int_equal(rig->dialler.log.size + rig->acceptor.log.size, 0);
    port_rig_free(rig);
}

static void assert_ends_later(struct port_rig *rig, const char *words)
{
    node_port_flush(rig->dialler.port);
    assert_non_null(rig->dialler.end.channel);
    PORT_RIG_RUN_UNTIL(rig, !rig->dialler.end.channel);
    if (!strstr(rig->dialler.end.reason, words))
        fail_msg("\"%s\" lacks \"%s\"", rig->dialler.end.reason, words);
    assert_int_equal(rig->dialler.log.size, 0);
}

/* A socket on a port of its own, which nobody answers. */
static int bind_loopback(char address[static ADDRESS_TEXT_MAX])
{
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in loopback = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    assert_int_equal(bind(fd, (struct sockaddr *)&loopback, sizeof loopback), 0);
    address_of_socket(fd, address);
    return fd;
}

TEST(a_failed_dial_is_reported_from_the_loop_and_not_logged)
{
    struct port_rig *rig = port_rig_new();
    char address[ADDRESS_TEXT_MAX];
    int fd = bind_loopback(address);
    port_rig_dial(rig, address);
    assert_ends_later(rig, "refused");
    port_rig_dial(rig, "no port");
    assert_ends_later(rig, "has no port");
    close(fd);
    port_rig_free(rig);
}

TEST(silence_ends_a_handshake_on_both_sides)
{
    struct port_rig *rig = port_rig_new();
    char address[ADDRESS_TEXT_MAX];
    int server = bind_loopback(address);
    assert_int_equal(listen(server, 1), 0);
    int client = port_rig_connect(rig);
    port_rig_dial(rig, address);
    assert_ends_later(rig, "handshake in time");
    PORT_RIG_SPIN_UNTIL(rig, !port_rig_drain(client, NULL));
    close(client);
    close(server);
    port_rig_free(rig);
}

TEST(a_host_name_is_resolved_and_may_be_given_up_meanwhile)
{
    struct port_rig *rig = port_rig_new();
    struct buffer address = {0};
    buffer_printf(&address, "localhost%s", strchr(node_port_address(rig->acceptor.port), ':'));
    port_rig_dial(rig, buffer_text(&address));
    port_rig_close(&rig->dialler);
    port_rig_dial(rig, buffer_text(&address));
    PORT_RIG_RUN_UNTIL(rig, rig->acceptor.accepts || rig->dialler.closes);
    assert_int_equal(rig->acceptor.accepts, 1);
    port_rig_dial(rig, buffer_text(&address));
    buffer_free(&address);
    port_rig_free(rig);
}

TEST(a_channel_closes_behind_too_much_that_is_unsent)
{
    struct port_rig *rig = port_rig_new_connected();
    char *bytes = memory_zeroed(1, MIB);
    for (size_t sent = 0; sent <= NETWORK_UNSENT_BYTES_MAX + MIB; sent += MIB)
        port_rig_send(&rig->dialler, NOTHING, (struct slice){bytes, MIB});
    free(bytes);
    assert_ends_later(rig, "does not keep up");
    port_rig_free(rig);
}

TEST(writing_to_a_vanished_peer_ends_the_channel_without_a_signal)
{
    struct port_rig *rig = port_rig_new_connected();
    port_rig_reopen(&rig->acceptor, "", (struct tls_files){"", "", ""});
    while (rig->dialler.end.channel->state == CHANNEL_OPEN) {
        port_rig_send(&rig->dialler, SLICE("anyone?"), NOTHING);
        node_port_flush(rig->dialler.port);
    }
    assert_ends_later(rig, "broken pipe");
    port_rig_free(rig);
}

/* No port would send such a prefix, so it goes straight into the dialler's queue. */
static void announce_frame(struct port_rig *rig, size_t size)
{
    uint32_t prefix = htole32((uint32_t)size);
    struct channel *channel = rig->dialler.end.channel;
    buffer_put(&channel->outbox.newer, (struct slice){(char *)&prefix, sizeof prefix});
    node_channel_flush(channel);
}

TEST(a_size_alone_takes_no_memory_and_one_too_large_ends_the_channel)
{
    struct port_rig *rig = port_rig_new_connected();
    announce_frame(rig, NETWORK_FRAME_BYTES_MAX);
    PORT_RIG_RUN_UNTIL(rig, rig->acceptor.end.channel->inbox.size);
    assert_true(held_bytes(rig->acceptor.end.channel) < MIB);
    port_rig_free(rig);

    rig = port_rig_new_connected();
    announce_frame(rig, NETWORK_FRAME_BYTES_MAX + 1);
    PORT_RIG_RUN_UNTIL(rig, rig->acceptor.closes);
    assert_string_equal(rig->acceptor.end.reason, "it sent a frame that is too large");
    port_rig_free(rig);
}

TEST(strangers_keep_no_node_out_and_push_none_out)
{
    struct port_rig *rig = port_rig_new_connected();
    int strangers[NODE_PORT_ACCEPTED_MAX + 10];
    for (size_t i = 0; i < COUNT_OF(strangers); i++) {
        strangers[i] = port_rig_connect(rig);
        port_rig_step(rig, UV_RUN_NOWAIT, "a pass");
    }
    port_rig_dial(rig, NULL);
    PORT_RIG_RUN_UNTIL(rig, rig->acceptor.accepts == 2);
    assert_int_equal(rig->acceptor.closes + rig->dialler.closes, 0);
    assert_false(port_rig_drain(strangers[0], NULL));
    assert_true(port_rig_drain(strangers[COUNT_OF(strangers) - 1], NULL));
    for (size_t i = 0; i < COUNT_OF(strangers); i++)
        close(strangers[i]);
    port_rig_free(rig);
}

TEST(a_whole_cluster_may_be_dialled_and_no_more)
{
    struct port_rig *rig = port_rig_new();
    /* In turn: on a busy machine, so many handshakes at once would outlast their time limit. */
    for (size_t count = 1; count <= NODE_PORT_DIALLED_MAX; count++) {
        port_rig_dial(rig, NULL);
        PORT_RIG_RUN_UNTIL(rig, rig->acceptor.accepts == count);
    }
    port_rig_dial(rig, NULL);
    assert_ends_later(rig, "too many channels");
    assert_int_equal(rig->acceptor.closes, 0);
    assert_int_equal(rig->dialler.closes, 1);
    port_rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(frames_arrive_whole_and_in_order_both_ways, 10),
        cmocka_unit_test(a_large_frame_comes_a_share_at_a_time_and_its_memory_goes_back),
        cmocka_unit_test(close_delivers_what_was_sent_even_before_the_handshake),
        cmocka_unit_test(nothing_is_called_after_a_close_from_inside_on_frame),
        cmocka_unit_test(on_accept_may_answer_and_close),
        cmocka_unit_test(nobody_is_accepted_without_a_listener),
        cmocka_unit_test(a_failed_dial_is_reported_from_the_loop_and_not_logged),
        cmocka_unit_test(silence_ends_a_handshake_on_both_sides),
        cmocka_unit_test(a_host_name_is_resolved_and_may_be_given_up_meanwhile),
        cmocka_unit_test(a_channel_closes_behind_too_much_that_is_unsent),
        cmocka_unit_test(writing_to_a_vanished_peer_ends_the_channel_without_a_signal),
        cmocka_unit_test(a_size_alone_takes_no_memory_and_one_too_large_ends_the_channel),
        cmocka_unit_test(strangers_keep_no_node_out_and_push_none_out),
        cmocka_unit_test(a_whole_cluster_may_be_dialled_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
