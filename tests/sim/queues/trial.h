/* trial.h: a node and its model, which get the same commands, one at a time. No time passes during
 * a command, so every answer is exact. Only what the node may choose is read from it, and checked
 * to be allowed: jitter, how far retention has gone, and what a crash has undone. */
#ifndef LEAT_TESTS_QUEUES_TRIAL_H
#define LEAT_TESTS_QUEUES_TRIAL_H
#include "sim/machine.h"
#include "sim/queues/model.h"
#include "sim/queues/sights.h"
#include "sim/seeds.h"

#define TAKEN_MAX 12

struct consumer {
    struct consume_command command;
    struct trial *trial;
    struct queue_group *group; /* NULL while it asks for nothing. */
    bool is_done;
    enum broker_result result;
    size_t offered;
    size_t count;
    struct message messages[TAKEN_MAX]; /* Their records point into `bytes`. */
    struct buffer bytes[TAKEN_MAX];
};

struct ticket {
    struct spot spot;
    uint64_t group_id;
    uint64_t nonce;
};

struct trial {
    struct prng prng;
    struct machine machine;
    struct model model;
    uint64_t last_serial;
    ARRAY(struct ticket) tickets;
    struct consumer waiter; /* A long poll, which stays while other commands run. */
    /* Of a produce that a crash has cut short. */
    ARRAY(struct letter) doubtful;
};

uint64_t trial_draw(struct trial *trial, uint64_t bound);
bool trial_one_in(struct trial *trial, uint64_t odds);
/* Prints a line if a single seed is replayed. */
PRINTF_LIKE(2) void trial_trace(const struct trial *trial, const char *format, ...);
struct broker *trial_broker(struct trial *trial);
const struct lease *trial_peek_lease(struct trial *trial, struct spot spot);
struct share *trial_peek_share(struct trial *trial, struct spot spot);
void trial_read_clocks(struct trial *trial);
/* Lets the node do all that it can at this instant. */
void trial_work(struct trial *trial);
/* The same, and then the model does what needs no command. */
void trial_catch_up(struct trial *trial);
void trial_rest(struct trial *trial, uint64_t ms);
void trial_step_wall_clock(struct trial *trial, int64_t by_ms);

/* In letters.c. */
/* The record points into `bytes`. */
struct record letter_record(const struct letter *letter, struct buffer *bytes);
uint32_t letter_partition(const struct queue_topic *topic, const struct letter *letter,
                          uint64_t hint);
bool letter_is(const struct letter *letter, const struct record *record);
void letter_expect(struct spot spot, const struct message *message);
/* Each record that the model lacks must be one that it has on its way. */
void letters_arrive(struct trial *trial);

/* In restarts.c. */
void restart_boot(struct trial *trial);
void restart_cleanly(struct trial *trial);
/* After a few more steps of what the node is doing. */
void restart_by_crash(struct trial *trial);

/* In produce.c. */
void produce_some(struct trial *trial, struct queue_topic *topic, bool crashes);

/* In consume.c. */
void consume_some(struct trial *trial, struct queue_group *group);
void consume_begin_wait(struct trial *trial, struct queue_group *group);
void consume_check_wait(struct trial *trial);
void consume_hang_up(struct trial *trial);

/* In settle.c. */
void settle_one(struct trial *trial, bool crashes);
void settle_expired(struct trial *trial);

/* In operator.c. */
void operator_create_topics(struct trial *trial);
void operator_change_topic(struct trial *trial, struct queue_topic *topic);
/* Creates it, if it does not exist. */
void operator_change_group(struct trial *trial, struct queue_group *group);
void operator_seek(struct trial *trial, struct queue_group *group);

/* In tasks.c. */
void task_check_lag(struct trial *trial, struct queue_group *group, uint32_t partition);
void task_check_browse(struct trial *trial, struct queue_group *group, uint32_t partition);
/* Returns the offset that a random seek would go to. */
uint64_t task_check_locate(struct trial *trial, struct queue_group *group, uint32_t partition);
void task_mend(struct trial *trial, struct queue_group *group, uint32_t partition);
void task_redrive(struct trial *trial, struct queue_group *group, uint32_t partition, bool crashes);
#endif
