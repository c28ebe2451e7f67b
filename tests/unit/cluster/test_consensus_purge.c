/* An erase among three nodes, one of which misses it and needs a snapshot. */
#include "cluster/consensus.h"
#include "support/prng.h"
#include "support/unit.h"

#define NODES 3
#define TICK_MS 10
#define MASTER 7

static const char *const names[NODES] = {"a", "b", "c"};

struct trio;

struct node {
    struct trio *trio;
    struct catalogue catalogue;
    struct consensus *consensus;
    bool is_cut_off;
};

struct envelope {
    size_t from;
    size_t to;
    struct slice bytes;
    uint64_t arrival_ms;
};

struct trio {
    struct host host;
    struct prng prng;
    uint64_t now_ms;
    struct node nodes[NODES];
    ARRAY(struct envelope) in_transit;
    uint64_t snapshot_transit_ms;
    size_t snapshots_sent;
};

static uint64_t steady_us(struct host *host)
{
    return CONTAINER_OF(host, struct trio, host)->now_ms * 1000;
}

static uint64_t next_random(struct host *host)
{
    return prng_next(&CONTAINER_OF(host, struct trio, host)->prng);
}

static bool post(void *context, uint32_t number, UNUSED const char *address, struct slice message,
                 bool is_bulk)
{
    struct node *from = context;
    struct trio *trio = from->trio;
    if (from->is_cut_off || trio->nodes[number - 1].is_cut_off)
        return false;
    trio->snapshots_sent += is_bulk;
    *ARRAY_PUSH(&trio->in_transit) =
        (struct envelope){(size_t)(from - trio->nodes), number - 1, slice_copy(message),
                          trio->now_ms + (is_bulk ? trio->snapshot_transit_ms : 0)};
    return true;
}

static void deliver(struct trio *trio)
{
    for (size_t i = 0; i < trio->in_transit.count;) {
        struct envelope envelope = trio->in_transit.items[i];
        if (envelope.arrival_ms > trio->now_ms) {
            i++;
            continue;
        }
        ARRAY_REMOVE(&trio->in_transit, i, 1);
        assert_true(consensus_receive(trio->nodes[envelope.to].consensus, names[envelope.from],
                                      envelope.bytes));
        slice_free(envelope.bytes);
    }
}

static void run_for(struct trio *trio, uint64_t duration_ms)
{
    for (uint64_t end_ms = trio->now_ms + duration_ms; trio->now_ms < end_ms;
         trio->now_ms += TICK_MS) {
        for (struct node *node = trio->nodes; node < trio->nodes + NODES; node++) {
            struct consensus_write write;
            (void)consensus_poll(node->consensus);
            if (!consensus_take_write(node->consensus, &write))
                continue;
            buffer_free(&write.records);
            consensus_write_done(node->consensus);
        }
        deliver(trio);
    }
}

static void start(struct trio *trio)
{
    *trio = (struct trio){{.steady_us = steady_us, .random = next_random}, {1}, .now_ms = 1};
    for (uint32_t i = 0; i < NODES; i++) {
        struct node *node = &trio->nodes[i];
        struct consensus_options options = {.node_id = names[i],
                                            .snapshot_threshold = 1000,
                                            .snapshot_interval_ms = 1000,
                                            .trailing_entries = 1000,
                                            .awaits_others = true};
        node->trio = trio;
        catalogue_init(&node->catalogue);
        node->consensus = consensus_new(&trio->host, &node->catalogue, &options);
        assert_true(consensus_start(node->consensus, SLICE(""), false, &(struct error){0}));
        consensus_set_post(node->consensus, (struct consensus_post){.send = post, .context = node});
        consensus_found(node->consensus, names, NODES, i + 1);
    }
    run_for(trio, 3000);
}

static void stop(struct trio *trio)
{
    for (struct node *node = trio->nodes; node < trio->nodes + NODES; node++) {
        consensus_free(node->consensus);
        catalogue_free(&node->catalogue);
    }
    ARRAY_EACH (envelope, &trio->in_transit)
        slice_free(envelope->bytes);
    ARRAY_FREE(&trio->in_transit);
}

static void expect_success(UNUSED struct proposal *proposal, enum meta_result result,
                           UNUSED const struct topic_config *topic)
{
    assert_int_equal(result, META_OK);
}

static void change(struct node *leader, const struct meta_command *command)
{
    struct proposal proposal = {.done = expect_success};
    consensus_propose(leader->consensus, command, &proposal);
    run_for(leader->trio, 200);
    assert_false(list_is_linked(&proposal.link));
}

/* Gives the follower that was cut off meanwhile. */
static struct node *erase_a_key_behind_one(struct trio *trio)
{
    uint32_t number = consensus_status(trio->nodes[0].consensus).leader;
    assert_int_not_equal(number, 0);
    struct node *leader = &trio->nodes[number - 1];
    struct node *away = &trio->nodes[number % NODES];
    struct buffer list = {0};
    keyring_put_key(&list, &(struct data_key){.id = 1, .ring = 1, .name = 1});
    change(leader,
           &(struct meta_command){META_ADD_KEYS, .keys = {MASTER, .list = buffer_slice(&list)}});
    buffer_free(&list);

    away->is_cut_off = true;
    change(leader, &(struct meta_command){META_ERASE_KEYS, .keys = {MASTER, .ring = 1, .name = 1}});
    assert_true(consensus_has_purged(leader->consensus));
    assert_int_equal(away->catalogue.keyring.keys.count, 1);
    away->is_cut_off = false;
    return away;
}

static void assert_has_erased(const struct node *node)
{
    assert_int_equal(node->catalogue.keyring.keys.count, 0);
    assert_true(consensus_has_purged(node->consensus));
}

TEST(a_slow_snapshot_is_sent_once_for_each_erase)
{
    struct trio trio;
    start(&trio);
    trio.snapshot_transit_ms = 800;
    for (size_t erases = 1; erases <= 2; erases++) {
        const struct node *away = erase_a_key_behind_one(&trio);
        run_for(&trio, trio.snapshot_transit_ms + 400);
        assert_has_erased(away);
        assert_int_equal(trio.snapshots_sent, erases);
    }
    stop(&trio);
}

TEST(a_lost_snapshot_is_sent_again)
{
    struct trio trio;
    start(&trio);
    trio.snapshot_transit_ms = UINT32_MAX;
    const struct node *away = erase_a_key_behind_one(&trio);
    run_for(&trio, 500);
    assert_int_equal(trio.snapshots_sent, 1);
    trio.snapshot_transit_ms = 0;
    run_for(&trio, 4000);
    assert_has_erased(away);
    stop(&trio);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_snapshot_is_sent_once_for_each_erase),
        cmocka_unit_test(a_lost_snapshot_is_sent_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
