/* faults.h: harm that several scenarios do. */
#ifndef LEAT_TESTS_CLUSTER_FAULTS_H
#define LEAT_TESTS_CLUSTER_FAULTS_H
#include "sim/cluster/world.h"

/* As often the leader as any other. */
struct site *faults_pick_victim(struct world *world);
/* Mostly long enough to count as dead, and never so long that a move may be forced. */
uint64_t faults_draw_absence_ms(struct world *world);
/* From now on its writes stay unsynced for long. */
void faults_slow_disk(struct site *site);
/* Another program takes all of it, or nearly. */
void faults_fill_disk(struct site *site);
/* In the middle of that operation from now. False if the node outlives `patience_ms`. */
bool faults_stop_disk(struct site *site, uint64_t operation, uint64_t patience_ms);
/* That one from now, counted from 1. The node must then stop by itself. */
void faults_fail_sync(struct site *site, uint64_t sync);
/* A kill, a power cut, or one in the middle of one of the next writes. */
void faults_crash(struct site *site);
/* It comes back at once, with an empty disk. */
void faults_replace_disk(struct site *site);
/* Either may be false, for a partition that is one-way. */
void faults_isolate(struct site *site, bool is_deaf, bool is_mute);
void faults_cut(struct site *from, struct site *to);
void faults_separate(struct site *one, struct site *other);
/* Cuts off one node, or one side from the other, or any lines at all. */
void faults_partition(struct world *world);
/* As at a signal: it hands over, answers what is open, and writes everything out. */
void faults_stop(struct site *site);
/* The requests that have waited in its sockets come before its next poll. */
void faults_resume(struct site *site);
/* Heals, and runs until every node has heard from every other again. */
void faults_recover(struct world *world);

/* In faults_files.c. These take any file with `part` in its path, and are false if there is none.
 */
/* Flips a byte of it. If the node is down, it may also cut it short or delete it. */
bool faults_harm_file(struct site *site, const char *part);
/* For these five, the node must be down. */
bool faults_misdirect_write(struct site *site, const char *part);
bool faults_damage_metadata(struct site *site);
/* By an earlier copy, or by nothing if that is empty. */
bool faults_replace_metadata(struct site *site, struct slice copy);
/* As `leat check` does. False if it was to repair, and has not. */
bool faults_check(struct site *site, bool repairs);
/* A start must be refused while a file is of a later version. That is then undone. */
bool faults_try_newer_format(struct site *site);
/* Before its process ends. Those faults spare segments with records that are not committed: this
 * may be the only copy, and if it comes to lead, their offsets stay unreadable by right. */
void faults_note_lone_files(struct site *site);
#endif
