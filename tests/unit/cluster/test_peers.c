/* What a node answers to the first frames of a channel. */
#include "cluster/rpc.h"
#include "support/unit.h"

struct rig {
    struct host host;
    struct logger logger;
    struct network network;
    struct peers peers;
    uint64_t now_us;
    uint64_t applied;
    void *wire;
    struct buffer sent; /* The last frame. */
    struct buffer log;
    bool is_closed;
    int handled;
};

static uint64_t steady_us(struct host *host)
{
    return CONTAINER_OF(host, struct rig, host)->now_us;
}

static void emit(struct logger *logger, UNUSED enum log_level level, const char *message,
                 const struct log_field *fields)
{
    struct buffer *log = &CONTAINER_OF(logger, struct rig, logger)->log;
    buffer_put_text(log, message);
    for (; fields->name; fields++)
        buffer_printf(log, " %s", fields->text);
}

static void keep(struct network *network, UNUSED struct channel *channel, struct slice head,
                 struct slice body)
{
    struct buffer *sent = &CONTAINER_OF(network, struct rig, network)->sent;
    sent->size = 0;
    buffer_put(sent, head);
    buffer_put(sent, body);
}

static void note_close(struct network *network, UNUSED struct channel *channel)
{
    CONTAINER_OF(network, struct rig, network)->is_closed = true;
}

static bool count(void *rig, UNUSED const struct rpc_request *request)
{
    ((struct rig *)rig)->handled++;
    return true;
}

static void open_rig(struct rig *rig)
{
    *rig = (struct rig){{.steady_us = steady_us, .logger = &rig->logger},
                        {emit},
                        {.send = keep, .close = note_close},
                        .now_us = 1000000};
    peers_init(&rig->peers, &rig->host, &rig->applied);
    rig->peers.self = (struct hello){2, 4, 0xc1, 1, SLICE("n1"), SLICE("a:1")};
    rig->peers.handlers[WIRE_SYNC] = (struct rpc_handler){count, rig};
    peers_open(&rig->peers, &rig->network);
    rig->wire = rig->network.listener->on_accept(rig->network.listener, NULL);
}

static void close_rig(struct rig *rig)
{
    peers_close(&rig->peers);
    peers_free(&rig->peers);
    buffer_free(&rig->sent);
    buffer_free(&rig->log);
}

static void receive(struct rig *rig, struct wire_head head, struct hello *hello)
{
    struct buffer frame = {0};
    wire_code_head(&(struct codec){.out = &frame}, &head);
    if (hello)
        wire_code_hello(&(struct codec){.out = &frame}, hello);
    rig->network.listener->on_frame(rig->wire, frame.data, frame.size);
    buffer_free(&frame);
}

static void greet(struct rig *rig, uint32_t least, uint32_t most, uint64_t cluster_id,
                  const char *name)
{
    receive(rig, (struct wire_head){.kind = WIRE_HELLO},
            &(struct hello){least, most, cluster_id, 2, slice_of(name), SLICE("b:1")});
}

TEST(two_nodes_agree_on_the_highest_version_that_both_speak)
{
    for (uint32_t most = 2; most <= 6; most++) {
        struct rig rig;
        open_rig(&rig);
        greet(&rig, 1, most, most % 2 ? 0xc1 : 0, "rack-1:n2");
        struct codec codec = {.in = buffer_slice(&rig.sent)};
        struct wire_head head = {0};
        struct hello hello = {0};
        wire_code_head(&codec, &head);
        wire_code_hello(&codec, &hello);
        assert_false(codec.failed || rig.is_closed);
        assert_int_equal(hello.version_min, MIN(most, 4));
        assert_int_equal(hello.version_max, MIN(most, 4));
        close_rig(&rig);
    }
}

TEST(a_refusal_has_its_reason_in_the_log_and_on_the_wire)
{
    const struct {
        uint32_t least;
        uint32_t most;
        uint64_t cluster_id;
        const char *name;
        const char *words;
    } cases[] = {
        {1, 1, 0xc1, "n2", "no common protocol version"},
        {5, 6, 0xc1, "n2", "no common protocol version"},
        {2, 2, 0xc2, "n2", "another cluster"},
        {2, 2, 0xc1, "n1", "two running nodes have the id"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct rig rig;
        open_rig(&rig);
        greet(&rig, cases[i].least, cases[i].most, cases[i].cluster_id, cases[i].name);
        assert_true(rig.is_closed);
        assert_int_equal(rig.sent.data[0], WIRE_REFUSAL);
        assert_non_null(
            memmem(rig.sent.data, rig.sent.size, cases[i].words, strlen(cases[i].words)));
        assert_non_null(strstr(buffer_text(&rig.log), cases[i].words));
        close_rig(&rig);
    }
}

TEST(nothing_is_served_before_a_good_hello)
{
    for (int has_bad_name = 0; has_bad_name < 2; has_bad_name++) {
        struct rig rig;
        open_rig(&rig);
        if (has_bad_name)
            greet(&rig, 2, 2, 0xc1, "n\"2");
        else
            receive(&rig, (struct wire_head){WIRE_SYNC, 1, 0}, NULL);
        assert_true(rig.is_closed);
        assert_int_equal(rig.handled + rig.sent.size, 0);
        close_rig(&rig);
    }
}

TEST(a_request_waits_for_its_senders_metadata_but_not_twice_in_vain)
{
    struct rig rig;
    open_rig(&rig);
    greet(&rig, 2, 2, 0xc1, "n2");
    receive(&rig, (struct wire_head){WIRE_SYNC, 1, 5}, NULL);
    receive(&rig, (struct wire_head){WIRE_SYNC, 2, 6}, NULL);
    peers_poll(&rig.peers);
    assert_int_equal(rig.handled, 0);
    rig.applied = 5;
    peers_poll(&rig.peers);
    assert_int_equal(rig.handled, 1);

    rig.now_us += 1000000;
    peers_poll(&rig.peers);
    receive(&rig, (struct wire_head){WIRE_SYNC, 3, 6}, NULL);
    assert_int_equal(rig.handled, 3);
    close_rig(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_nodes_agree_on_the_highest_version_that_both_speak),
        cmocka_unit_test(a_refusal_has_its_reason_in_the_log_and_on_the_wire),
        cmocka_unit_test(nothing_is_served_before_a_good_hello),
        cmocka_unit_test(a_request_waits_for_its_senders_metadata_but_not_twice_in_vain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
