#include "sim/machine.h"

#include <stdio.h>

#include "base/bytes.h"
#include "base/crc32c.h"
#include "base/memory.h"
#include "format/file_header.h"
#include "sim/seeds.h"

uint64_t machine_now_ms(const struct machine *machine)
{
    return machine->steady_us / 1000;
}

uint64_t machine_wall_ms(const struct machine *machine)
{
    return machine_now_ms(machine) + (uint64_t)machine->wall_offset_ms;
}

static uint64_t steady_us(struct host *host)
{
    return CONTAINER_OF(host, struct machine, host)->steady_us;
}

static uint64_t wall_ms(struct host *host)
{
    return machine_wall_ms(CONTAINER_OF(host, struct machine, host));
}

static uint64_t next_random(struct host *host)
{
    return prng_next(&CONTAINER_OF(host, struct machine, host)->prng);
}

static void emit(struct logger *logger, enum log_level level, const char *message,
                 const struct log_field *fields)
{
    struct machine *machine = CONTAINER_OF(logger, struct machine, logger);
    if (level < LOG_LEVEL_WARN || machine->dying || sim_disk_is_stopped(machine->disk))
        return;
    machine->error_count += level == LOG_LEVEL_ERROR;
    size_t start = machine->log.size;
    buffer_put_text(&machine->log, message);
    for (; fields->name; fields++) {
        buffer_printf(&machine->log, " %s=", fields->name);
        if (fields->text)
            buffer_put_text(&machine->log, fields->text);
        else
            buffer_put_decimal(&machine->log, fields->number);
    }
    buffer_put_char(&machine->log, '\n');
    if (seeds_are_traced())
        print_message("%" PRIu64 " ms: %s: %s", machine_now_ms(machine),
                      machine->parts.consensus.node_id, buffer_text(&machine->log) + start);
}

static void submit(struct executor *executor, struct job *job)
{
    struct machine *machine = CONTAINER_OF(executor, struct machine, executor);
    *ARRAY_PUSH(&machine->jobs) = (struct open_job){job, JOB_QUEUED};
}

static void submit_write(struct executor *executor, struct durable_write *write)
{
    submit(executor, &write->job);
}

static size_t some_kib(struct prng *prng, size_t least, unsigned doublings)
{
    return least * KIB << prng_below(prng, doublings + 1);
}

static struct store_limits draw_limits(struct prng *prng)
{
    struct store_limits limits = {.reserve_bytes = 512 * KIB, .metadata_spare_bytes = 4 * KIB};
    limits.broker.block_bytes = some_kib(prng, 4, 2);
    limits.broker.buffer_bytes = some_kib(prng, 32, 2);
    limits.broker.cache_bytes = some_kib(prng, 4, 6);
    limits.broker.read_bytes = some_kib(prng, 1, 5);
    limits.broker.segment_bytes = some_kib(prng, 2, 7);
    limits.journal_file_bytes = some_kib(prng, 32, 1);
    limits.checkpoint_bytes = some_kib(prng, 32, 3);
    limits.broker.copy_bytes = some_kib(prng, 1, 5);
    limits.broker.copy_records = (size_t)1 << prng_below(prng, 8);
    limits.broker.check_steps = (uint64_t)1 << prng_below(prng, 16);
    limits.broker.schema_bytes = (size_t)1 << (10 + prng_below(prng, 12));
    limits.broker.linger_links = 1 + prng_below(prng, 4);
    limits.broker.linger_ms = prng_below(prng, 3) * 20;
    /* From a stream of their own, since the seeds that are kept rest on the draws of the other. */
    struct prng aside = {~prng->state};
    limits.broker.fetch_bytes = some_kib(&aside, 1, 5);
    limits.broker.object_bytes = some_kib(&aside, 1, 4);
    limits.broker.compaction_keys = (size_t)4 << prng_below(&aside, 5);
    return limits;
}

void machine_init(struct machine *machine, uint64_t seed)
{
    *machine = (struct machine){
        .host = {steady_us, wall_ms, next_random, &machine->logger},
        .logger = {emit},
        .executor = {submit, submit_write},
        .prng = {~seed},
        .disk = sim_disk_new(seed),
        .steady_us = 1000000,
        .wall_offset_ms = MACHINE_WALL_START_MS,
    };
    machine->parts = (struct node_parts){
        .host = &machine->host,
        .fs = sim_disk_fs(machine->disk),
        .executor = &machine->executor,
        .limits = draw_limits(&machine->prng),
        .consensus = {.node_id = "n1", .snapshot_interval_ms = 20},
    };
    machine->parts.consensus.snapshot_threshold = 1 + prng_below(&machine->prng, 12);
    machine->parts.consensus.trailing_entries = prng_below(&machine->prng, 4);
}

void machine_free(struct machine *machine)
{
    machine_kill(machine);
    sim_disk_free(machine->disk);
    ARRAY_FREE(&machine->jobs);
    buffer_free(&machine->log);
}

bool machine_boot(struct machine *machine)
{
    struct node *node = NEW(struct node);
    node_init(node, &machine->parts);
    /* What a node read while its disk stopped, it never lived to use. */
    bool up = node_recover(node, &machine->boot_error) && !sim_disk_is_stopped(machine->disk);
    machine->node = node;
    if (up && machine->cluster)
        node_meet_cluster(node, machine->cluster, machine->network);
    if (up)
        machine_poll(machine);
    else
        machine_kill(machine);
    return up;
}

void machine_expect_refusal(struct machine *machine, const char *words)
{
    uint64_t mutations = sim_disk_counts(machine->disk).mutations;
    struct node node;
    struct error error;
    node_init(&node, &machine->parts);
    bool started = node_recover(&node, &error);
    node_free(&node);
    EXPECT(!started, "a process starts, and should say: %s", words);
    EXPECT(strstr(error.text, words), "a process is refused with other words: %s", error.text);
    EXPECT(sim_disk_counts(machine->disk).mutations == mutations,
           "a process that is refused has touched the disk");
}

void machine_expect_newer_refused(struct machine *machine, const char *path, struct slice content)
{
    char header[FILE_HEADER_SIZE];
    memcpy(header, content.data, sizeof header);
    put_u32(header + 8, FORMAT_VERSION + 1);
    put_u32(header + 12, crc32c(0, (struct slice){header, 12}));
    sim_disk_overwrite(machine->disk, path, 0, (struct slice){header, sizeof header});
    machine_expect_refusal(machine, path);
    sim_disk_overwrite(machine->disk, path, 0, slice_prefix(content, sizeof header));
}

void machine_doom(struct machine *machine)
{
    if (!machine->dying)
        sim_disk_kill(machine->disk);
    machine->dying = true;
    store_fail(&machine->node->store, &(struct error){0});
    ARRAY_EACH (open, &machine->jobs)
        open->job->done(open->job);
    machine->jobs.count = 0;
}

void machine_kill(struct machine *machine)
{
    if (!machine->node) {
        sim_disk_kill(machine->disk);
        return;
    }
    machine_doom(machine);
    node_free(machine->node);
    free(machine->node);
    machine->node = NULL;
    machine->dying = false;
}

bool machine_is_well(const struct machine *machine)
{
    return machine->node && !machine->node->store.failed && !sim_disk_is_stopped(machine->disk);
}

void machine_poll(struct machine *machine)
{
    if (machine_is_well(machine))
        machine->wake_ms = node_poll(machine->node);
}

static void run_job(struct machine *machine, size_t index)
{
    struct job *job = machine->jobs.items[index].job;
    machine->jobs.items[index].stage = JOB_RUNNING;
    job->run(job);
    /* Other jobs may have come and gone meanwhile. */
    ARRAY_EACH (open, &machine->jobs) {
        if (open->job == job)
            open->stage = JOB_RAN;
    }
}

bool machine_work(struct machine *machine)
{
    size_t count = sim_disk_is_stopped(machine->disk) ? 0 : machine->jobs.count;
    size_t first = prng_next(&machine->prng) % MAX(count, 1);
    for (size_t i = 0; i < count; i++) {
        size_t index = (first + i) % count;
        struct open_job open = machine->jobs.items[index];
        if (open.stage == JOB_QUEUED) {
            run_job(machine, index);
            return true;
        }
        if (open.stage == JOB_RAN) {
            ARRAY_REMOVE(&machine->jobs, index, 1);
            open.job->done(open.job);
            return true;
        }
    }
    return false;
}

void machine_pass_time(struct machine *machine, uint64_t ms)
{
    machine->steady_us += ms * 1000;
}

bool machine_logged(struct machine *machine, const char *words)
{
    return strstr(buffer_text(&machine->log), words) != NULL;
}
