/* roster.h: commands to a catalogue about its members and their replicated partitions. Member n is
 * called "n<n>", and topic n "t<n>". */
#ifndef LEAT_TESTS_ROSTER_H
#define LEAT_TESTS_ROSTER_H
#include "meta/catalogue.h"

enum meta_result roster_apply(struct catalogue *catalogue, struct meta_command command);
/* One member for each letter, which names its rack. A dash is no rack. */
void roster_init(struct catalogue *catalogue, const char *racks);
/* It starts, or joins. */
void roster_check_in(struct catalogue *catalogue, uint32_t number, char rack);
enum meta_result roster_create(struct catalogue *catalogue, uint64_t id, uint64_t partitions,
                               uint64_t replicas);
enum meta_result roster_set(struct catalogue *catalogue, uint64_t id, enum topic_setting setting,
                            uint64_t value);
/* Makes it for the version or the epoch that the partition has now. */
void roster_change(struct catalogue *catalogue, struct copy_change change);
/* As the leader would, once every follower is in sync; then it yields, if it has an heir. */
void roster_catch_up(struct catalogue *catalogue, struct partition_id id);

#endif
