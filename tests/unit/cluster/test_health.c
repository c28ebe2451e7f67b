/* What one partition on nodes 1 to 3 counts as, and which of four nodes it needs. */
#include <ctype.h>

#include "cluster/health.h"
#include "support/unit.h"

#define NODES 4

struct scene {
    /* For each node: i in sync, b behind, n new, s suspect, - no copy. A capital is out of reach.
     */
    const char *nodes;
    uint64_t min_in_sync;
    bool is_leaderless;
};

static uint8_t standing_of(int letter)
{
    return letter == 'b' ? STANDING_BEHIND : letter == 'n' ? STANDING_NEW : STANDING_IN_SYNC;
}

/* `expected` has the three counts, and the nodes that are safe. */
static void expect(struct scene scene, const char *expected)
{
    struct health health = {0};
    struct copies copies = {.is_leaderless = scene.is_leaderless};
    for (uint32_t number = 1; number <= NODES; number++) {
        int letter = tolower(scene.nodes[number - 1]);
        if (letter == scene.nodes[number - 1])
            health.nodes[health.node_count++] = (struct health_node){number, true};
        if (letter != '-')
            copies.items[copies.count++] =
                (struct copy){number, .standing = standing_of(letter), .is_suspect = letter == 's'};
    }

    struct catalogue catalogue;
    const struct topic_config *topic;
    catalogue_init(&catalogue);
    struct meta_command create = {
        META_CREATE_TOPIC,
        {1, .name = "t",
         .settings = {1, [TOPIC_REPLICAS] = copies.count, [TOPIC_MIN_IN_SYNC] = scene.min_in_sync}},
        .mask = META_ALL_SETTINGS};
    assert_int_equal(catalogue_apply(&catalogue, &create, &topic), META_OK);
    if (copies.count > 1)
        catalogue_entry(&catalogue, 1)->placements.items[0].copies = copies;
    health_count(&health, &catalogue);
    catalogue_free(&catalogue);

    struct buffer found = {0};
    buffer_printf(&found, "%d %d %d ", (int)health.leaderless, (int)health.under_replicated,
                  (int)health.below_min_in_sync);
    for (uint32_t number = 1; number <= NODES; number++)
        buffer_put_char(&found, (char)(health_can_spare(&health, number) ? '0' + number : '.'));
    assert_string_equal(buffer_text(&found), expected);
    buffer_free(&found);
}

TEST(a_partition_without_copies_holds_nobody_up)
{
    expect((struct scene){.nodes = "i---"}, "0 0 0 1234");
    expect((struct scene){.nodes = "I---"}, "1 0 0 .234");
}

TEST(a_copy_can_be_spared_while_the_others_reach_the_floor)
{
    expect((struct scene){.nodes = "iii-"}, "0 0 0 1234");
    expect((struct scene){"iii-", .min_in_sync = 3}, "0 0 0 ...4");
    expect((struct scene){.nodes = "iib-"}, "0 1 0 ..34");
    expect((struct scene){.nodes = "iis-"}, "0 1 0 ..34");
    expect((struct scene){.nodes = "iiI-"}, "0 1 0 ...4");
    expect((struct scene){"iib-", .min_in_sync = 1}, "0 1 0 1234");
    expect((struct scene){.nodes = "inn-"}, "0 1 0 .234");
}

TEST(below_the_floor_every_copy_is_needed)
{
    expect((struct scene){.nodes = "ibb-"}, "0 1 1 ...4");
    expect((struct scene){.nodes = "Iib-"}, "1 1 1 ...4");
    expect((struct scene){"sss-", .is_leaderless = true}, "1 1 1 ...4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_partition_without_copies_holds_nobody_up),
        cmocka_unit_test(a_copy_can_be_spared_while_the_others_reach_the_floor),
        cmocka_unit_test(below_the_floor_every_copy_is_needed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
