/* machine.h: the real node on a simulated disk, clock and thread pool. */
#ifndef LEAT_TESTS_MACHINE_H
#define LEAT_TESTS_MACHINE_H
#include "server/node.h"
#include "support/prng.h"
#include "support/sim_disk.h"

#define MACHINE_WALL_START_MS 1800000000000

enum job_stage { JOB_QUEUED, JOB_RUNNING, JOB_RAN };

struct open_job {
    struct job *job;
    enum job_stage stage;
};

struct machine {
    struct host host;
    struct logger logger;
    struct executor executor;
    struct prng prng;
    struct sim_disk *disk;
    struct node_parts parts; /* A scenario may change them between boots. */
    /* These two are NULL for a node that stays alone. */
    const struct cluster_options *cluster;
    struct network *network;

    uint64_t steady_us;
    int64_t wall_offset_ms;
    uint64_t wake_ms;

    struct node *node; /* NULL while it is down. */
    ARRAY(struct open_job) jobs;
    struct error boot_error;
    bool dying; /* What the node does now never reaches a client. */

    struct buffer log; /* Warnings and errors, a line each. */
    uint64_t error_count;
};

/* Draws the store's limits from the seed, so small that every one is reached all the time. */
void machine_init(struct machine *machine, uint64_t seed);
void machine_free(struct machine *machine);

/* False if recovery failed, and the node is down. */
bool machine_boot(struct machine *machine);
/* Starts another process, which must end with those words and touch nothing. */
void machine_expect_refusal(struct machine *machine, const char *words);
/* The same for a machine that is down, while that file's header has a later version. */
void machine_expect_newer_refused(struct machine *machine, const char *path, struct slice content);
/* Ends the process where it stands. */
void machine_kill(struct machine *machine);
/* The first half of that, for a node that is up. It touches no disk any more, and what it does from
 * now on only gives the memory back, for the leak checker. */
void machine_doom(struct machine *machine);
/* Whether the node is up, and neither it nor its disk has given up. */
bool machine_is_well(const struct machine *machine);

void machine_poll(struct machine *machine);
/* Runs one job, or reports one that has run. False if there is none. */
bool machine_work(struct machine *machine);
void machine_pass_time(struct machine *machine, uint64_t ms);
uint64_t machine_now_ms(const struct machine *machine);
uint64_t machine_wall_ms(const struct machine *machine);

bool machine_logged(struct machine *machine, const char *words);
#endif
