#include "sim/cluster/api/backups.h"

#include "base/duration.h"
#include "base/memory.h"
#include "cli/commands/backup/loading.h"
#include "cli/commands/backup/saving.h"
#include "sim/cluster/api/relics.h"
#include "sim/cluster/watch.h"

#define TURMOIL_PATIENCE_MS 1500
#define CALM_PATIENCE_MS 15000
/* What is amiss after that long needs an operator. */
#define AFTERMATH_MS 6000
#define PAUSE_MS 150
#define KILL_ODDS 400
#define RESTORES_MAX 20

struct sim_line {
    struct line line;
    struct world *world;
    struct outpost *outpost; /* Or NULL, for the world. */
    struct site *site;
    struct turmoil *turmoil; /* NULL once it is over. */
    uint64_t end_ms;
    bool is_balanced; /* Each request may go to another node. */
    bool may_be_killed;
    bool was_silent[SITES_MAX];
};

struct line_request {
    struct web_request request;
    struct world *world;
    bool is_given_up;
};

static struct sim_line *own(struct line *line)
{
    return CONTAINER_OF(line, struct sim_line, line);
}

static void stir(struct sim_line *line, const struct client_call *call)
{
    if (!line->turmoil || line->turmoil->stir(line->turmoil, buffer_slice(&call->target)))
        return;
    line->turmoil = NULL;
    line->end_ms = line->world->now_ms + AFTERMATH_MS;
}

static void free_request(struct line_request *request)
{
    web_request_free(&request->request);
    free(request);
}

static void on_ended(struct web_request *ended)
{
    struct line_request *request = CONTAINER_OF(ended, struct line_request, request);
    request->world->open_requests--;
    if (request->is_given_up)
        free_request(request);
}

static bool has_ended(void *request)
{
    return ((struct web_request *)request)->has_ended;
}

static void ask_world(struct sim_line *line, struct line_request *request)
{
    struct world *world = line->world;
    if (!line->site || line->is_balanced || !site_is_running(line->site) || line->site->is_stopping)
        line->site = world_pick(world, site_is_running);
    if (!line->site)
        return;
    request->request.done = on_ended;
    world->open_requests++;
    site_touch(line->site);
    front_send(line->site->front, &request->request);
    request->is_given_up = !world_run_until(world, has_ended, &request->request,
                                            line->turmoil ? TURMOIL_PATIENCE_MS : CALM_PATIENCE_MS);
}

static bool send_call(struct line *base, struct client_call *call, struct error *error)
{
    struct sim_line *line = own(base);
    struct world *world = line->world;
    stir(line, call);
    call->status = CALL_NO_ANSWER;
    call->answer.size = 0;
    call->failure_is_final = line->may_be_killed && world_one_in(world, KILL_ODDS);
    error_set(&call->failure, call->failure_is_final ? "killed" : "no answer");
    if (call->failure_is_final)
        return call_succeeded(call, error);
    struct line_request *request = NEW(struct line_request);
    request->world = world;
    web_request_write(&request->request, call->method, buffer_slice(&call->target),
                      FRONT_ROOT_LOGIN, SLICE(""), call->body);
    if (line->outpost && world_one_in(world, KILL_ODDS / 4))
        outpost_threaten(line->outpost);
    if (line->outpost)
        outpost_ask(line->outpost, &request->request);
    else
        ask_world(line, request);
    call->status = request->request.status;
    buffer_put(&call->answer, buffer_slice(&request->request.answer));
    world_trace(world, "%s gets %ld from %s", buffer_text(&call->target), call->status,
                line->site ? line->site->name : "nobody");
    if (!request->is_given_up)
        free_request(request);
    return call_succeeded(call, error);
}

static int64_t back_off(struct line *line, const struct client_call *call,
                        UNUSED const struct error *failure, int64_t *pause_ms)
{
    if (call->status == CALL_UNAVAILABLE || call->status == CALL_NO_ANSWER)
        own(line)->site = NULL;
    return *pause_ms = PAUSE_MS;
}

static int64_t now_ns(struct line *line)
{
    return (int64_t)own(line)->world->now_ms * NS_PER_MS;
}

static bool sleep_until(struct line *base, int64_t deadline_ns)
{
    struct sim_line *line = own(base);
    if (deadline_ns > now_ns(base))
        world_run(line->world, (uint64_t)((deadline_ns - now_ns(base)) / NS_PER_MS));
    return line->world->now_ms < line->end_ms;
}

static void warn(struct line *line, struct slice text)
{
    struct slice name = slice_cut(&text, ' ');
    for (size_t i = 0; i < SITES_MAX; i++)
        own(line)->was_silent[i] |= slice_is(name, own(line)->world->sites[i].name);
}

static void show_nothing(UNUSED struct line *line, UNUSED uint64_t messages, UNUSED uint64_t bytes)
{
}

static struct sim_line line_to(struct world *world, struct outpost *outpost)
{
    return (struct sim_line){{send_call, back_off, now_ns, sleep_until, warn, show_nothing},
                             world,
                             outpost,
                             .end_ms = NEVER};
}

void backups_add(struct world *world)
{
    world->backups = NEW(struct backups);
    world->backups->disk = sim_disk_new(prng_next(&world->prng));
}

void backups_free(struct backups *backups)
{
    if (backups)
        sim_disk_free(backups->disk);
    free(backups);
}

void backups_run(struct world *world, struct turmoil *turmoil)
{
    struct backups *backups = world->backups;
    struct sim_line line = line_to(world, NULL);
    struct saving_options options = {prng_next(&world->prng) >> 16 | 1,
                                     machine_wall_ms(&world_pick(world, site_is_enlisted)->machine),
                                     .level = world_one_in(world, 4)};
    uint64_t began_tick = world_instant(world).tick;
    struct folder folder;
    struct saving_result result;
    struct error error;
    world_trace(world, "a backup begins");
    line.turmoil = turmoil;
    line.is_balanced = world_one_in(world, 2);
    line.may_be_killed = turmoil && !turmoil->spares_the_run;
    if (line.may_be_killed && world_one_in(world, 6))
        sim_disk_stop_after(backups->disk, 1 + world_draw(world, 150));
    folder_init(&folder, sim_disk_fs(backups->disk), "backup");
    bool ok = saving_run(&line.line, &folder, &options, &result, &error);
    folder_close(&folder);
    sim_disk_power_cut(backups->disk);
    world_trace(world, "the backup ends: %s", ok ? "well" : error.text);
    EXPECT(ok || turmoil, "a backup of a cluster at rest fails: %s", error.text);
    backups->ended_tick = world_instant(world).tick;
    EXPECT(!result.lost || world->has_decay ||
               (world->relics && result.lost <= world->relics->damaged_count),
           "a backup takes sound messages for damaged");
    backups->met_damage |= result.lost && world->has_decay;
    if (ok) {
        backups->began_tick = began_tick;
        memcpy(backups->was_silent, line.was_silent, sizeof line.was_silent);
    }
    watch_add(ok ? SIGHT_BACKUP : SIGHT_BROKEN_BACKUP, turmoil != NULL);
}

struct outpost *backups_restore(struct world *world)
{
    struct outpost *outpost = outpost_new(world, "restored");
    for (int run = 1;; run++) {
        struct sim_line line = line_to(world, outpost);
        struct folder folder;
        struct loading_result result;
        struct error error;
        line.may_be_killed = true;
        folder_init(&folder, sim_disk_fs(world->backups->disk), "backup");
        bool ok = loading_run(&line.line, &folder, &result, &error);
        folder_close(&folder);
        if (ok)
            break;
        EXPECT(run < RESTORES_MAX &&
                   (strstr(error.text, "killed") || strstr(error.text, "no answer")),
               "a restore fails: %s", error.text);
        watch_count(SIGHT_RESUMED_RESTORE);
    }
    outpost_restart(outpost);
    return outpost;
}
