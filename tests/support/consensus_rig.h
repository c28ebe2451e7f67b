/* consensus_rig.h: one node's consensus, with a buffer for a disk and a clock that the test moves.
 * It keeps a second catalogue that gets each command once that is on the disk, and fails the test
 * if an answer differs from that one's. */
#ifndef LEAT_TESTS_CONSENSUS_RIG_H
#define LEAT_TESTS_CONSENSUS_RIG_H
#include "cluster/consensus.h"
#include "support/prng.h"

#define RIG_REQUESTS_MAX 256
#define RIG_SNAPSHOT_INTERVAL_MS 100

struct rig_request {
    struct proposal proposal;
    struct meta_command command;
    bool answered;
    enum meta_result result;
    struct topic_config topic; /* Zeroed if the answer had none. */
};

struct consensus_rig {
    struct host host;
    struct prng prng;
    uint64_t now_ms;
    struct consensus_options options;
    struct consensus *consensus;
    struct catalogue catalogue;
    struct catalogue expected;

    struct buffer disk;
    struct consensus_write write; /* No records while none is under way. */
    size_t replacements;          /* Writes that replaced the whole disk. */

    struct rig_request requests[RIG_REQUESTS_MAX];
    size_t request_count;
    size_t taken_count;  /* Of `requests`: those in the disk or in `write`. */
    size_t stored_count; /* Of `requests`: those in the disk. */
};

/* Starts it on an empty disk. */
struct consensus_rig *consensus_rig_new(uint64_t snapshot_threshold, uint64_t trailing_entries);
void consensus_rig_free(struct consensus_rig *rig);

const struct rig_request *consensus_rig_propose(struct consensus_rig *rig,
                                                struct meta_command command);
void consensus_rig_wait(struct consensus_rig *rig, uint64_t duration_ms);
/* False if there is nothing to write. Does nothing while a write is under way. */
bool consensus_rig_begin_write(struct consensus_rig *rig);
/* Stores the write under way, if any, and reports it done. */
void consensus_rig_end_write(struct consensus_rig *rig);
/* Until nothing is left to write. */
void consensus_rig_flush(struct consensus_rig *rig);
/* Crashes, and starts from the disk. The write under way, if any, gets there or is lost. */
void consensus_rig_restart(struct consensus_rig *rig, bool write_lands, bool damaged);
#endif
