#include "support/roster.h"

#include <stdio.h>

#include "meta/placement.h"
#include "support/unit.h"

enum meta_result roster_apply(struct catalogue *catalogue, struct meta_command command)
{
    const struct topic_config *topic;
    return catalogue_apply(catalogue, &command, &topic);
}

void roster_check_in(struct catalogue *catalogue, uint32_t number, char rack)
{
    char name[] = {'n', (char)('0' + number), '\0'};
    struct member member = {number, number, slice_of(name), .rack = {&rack, rack != '-'},
                            .version_max = 1};
    assert_int_equal(
        roster_apply(catalogue,
                     (struct meta_command){META_PUT_MEMBER, .member = member, .cluster_id = 1}),
        META_OK);
}

void roster_init(struct catalogue *catalogue, const char *racks)
{
    catalogue_init(catalogue);
    for (uint32_t i = 0; racks[i]; i++)
        roster_check_in(catalogue, i + 1, racks[i]);
}

enum meta_result roster_create(struct catalogue *catalogue, uint64_t id, uint64_t partitions,
                               uint64_t replicas)
{
    struct meta_command command = {META_CREATE_TOPIC,
                                   {id, .settings = {partitions, [TOPIC_REPLICAS] = replicas}},
                                   .mask = META_ALL_SETTINGS};
    (void)snprintf(command.topic.name, sizeof command.topic.name, "t%u", (unsigned)id);
    return roster_apply(catalogue, command);
}

enum meta_result roster_set(struct catalogue *catalogue, uint64_t id, enum topic_setting setting,
                            uint64_t value)
{
    struct meta_command command = {META_UPDATE_TOPIC, {.id = id}, .mask = 1U << setting};
    command.topic.settings[setting] = value;
    return roster_apply(catalogue, command);
}

void roster_change(struct catalogue *catalogue, struct copy_change change)
{
    const struct copies *copies = &placement_of(catalogue, change.partition)->copies;
    struct buffer list = {0};
    bool is_for_epoch = change.kind == COPY_TIP || change.kind == COPY_UNRIVALLED;
    change.basis += is_for_epoch ? copies->epoch : copies->version;
    move_command_put_change(&list, change);
    assert_int_equal(
        roster_apply(catalogue, (struct meta_command){META_CHANGE_COPIES,
                                                      .move.changes = buffer_slice(&list)}),
        META_OK);
    buffer_free(&list);
}

void roster_catch_up(struct catalogue *catalogue, struct partition_id id)
{
    roster_change(catalogue, (struct copy_change){COPY_REPORT, id, .caught_up = UINT32_MAX});
    uint32_t heir = placement_of(catalogue, id)->copies.heir;
    if (heir)
        roster_change(catalogue, (struct copy_change){COPY_YIELD, id, .member = heir});
}
