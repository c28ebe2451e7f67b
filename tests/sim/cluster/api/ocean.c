#include "sim/cluster/api/ocean.h"

#include <zstd.h>

#include "base/memory.h"
#include "sim/cluster/watch.h"

#define TRIP_MS_MAX 60
#define STRAY_MS_MAX 4000

struct crossing {
    struct harbour *from;
    struct https_call *call; /* NULL once its sender has given up. */
    struct web_request request;
    uint64_t arrival_ms; /* NEVER once it has arrived, or is lost. */
    uint64_t return_ms;
};

static bool meets_fault(struct world *world)
{
    return world->ocean->fault_odds && world_one_in(world, world->ocean->fault_odds);
}

static void write_request(struct web_request *request, const struct https_call *call)
{
    struct buffer lines = {0};
    struct buffer packed = {0};
    struct slice body = buffer_slice(&call->body);
    for (struct slice rest = buffer_slice(&call->headers); rest.size;)
        buffer_printf(&lines, "%s\r\n", slice_cut(&rest, '\0').data);
    if (call->may_compress || call->must_compress) {
        size_t room = ZSTD_compressBound(body.size);
        packed.size = ZSTD_compress(buffer_reserve(&packed, room), room, body.data, body.size, 1);
        body = buffer_slice(&packed);
        buffer_put_text(&lines, "Content-Encoding: zstd\r\n");
    }
    web_request_write(request, body.size ? "POST" : "GET",
                      slice_after(buffer_slice(&call->url), strlen(OCEAN_URL)), "",
                      buffer_slice(&lines), body);
    buffer_free(&lines);
    buffer_free(&packed);
}

static void send_call(struct https *https, struct https_call *call)
{
    struct harbour *from = CONTAINER_OF(https, struct harbour, way_out.https);
    struct world *world = from->site->world;
    struct crossing *crossing = *ARRAY_PUSH(&world->ocean->crossings) = NEW(struct crossing);
    *crossing = (struct crossing){from, call, .arrival_ms = NEVER, .return_ms = NEVER};
    write_request(&crossing->request, call);
    /* The connection breaks, and what it held arrives late or never. */
    bool breaks = meets_fault(world);
    if (breaks)
        crossing->return_ms = world->now_ms + world_draw(world, TRIP_MS_MAX);
    if (!from->site->machine.dying && !(breaks && world_one_in(world, 2)))
        crossing->arrival_ms =
            world->now_ms + world_draw(world, breaks ? STRAY_MS_MAX : TRIP_MS_MAX);
}

static void cancel_call(struct https *https, struct https_call *call)
{
    struct world *world = CONTAINER_OF(https, struct harbour, way_out.https)->site->world;
    ARRAY_EACH (crossing, &world->ocean->crossings) {
        if ((*crossing)->call == call)
            (*crossing)->return_ms = world->now_ms;
    }
}

static void end_call(struct crossing *crossing, bool is_answered)
{
    struct https_call *call = crossing->call;
    crossing->call = NULL;
    call->outcome = is_answered ? HTTPS_ANSWERED : HTTPS_UNREACHABLE;
    if (is_answered) {
        call->status = crossing->request.status;
        buffer_put(&call->answer, buffer_slice(&crossing->request.answer));
        buffer_put(&call->answer_headers, buffer_slice(&crossing->request.header_lines));
    }
    site_touch(crossing->from->site);
    call->done(call);
    https_call_free(call);
}

static void abort_calls(struct way_out *way_out)
{
    struct harbour *from = CONTAINER_OF(way_out, struct harbour, way_out);
    struct ocean *ocean = from->site->world->ocean;
    for (size_t i = 0; i < ocean->crossings.count; i++) {
        if (ocean->crossings.items[i]->from == from && ocean->crossings.items[i]->call)
            end_call(ocean->crossings.items[i], false);
    }
}

void ocean_add(struct world *world)
{
    struct ocean *ocean = world->ocean = NEW(struct ocean);
    for (size_t i = 0; i < SITES_MAX; i++)
        ocean->harbours[i] =
            (struct harbour){{{send_call, cancel_call}, abort_calls}, &world->sites[i]};
    ocean->remote = outpost_new(world, "remote");
    outpost_order(ocean->remote, "POST", "/v1/topics",
                  "{\"name\":\"orders\",\"retention_ms\":0,\"read_only\":true}", NULL);
    outpost_order(ocean->remote, "POST", "/v1/users",
                  "{\"username\":\"" OCEAN_USER "\",\"password\":\"" OCEAN_PASSWORD
                  "\",\"grants\":[{\"action\":\"produce\",\"patterns\":[\"orders\"]},"
                  "{\"action\":\"replicate\",\"patterns\":[\"orders\"]}]}",
                  NULL);
}

static void free_crossing(struct crossing *crossing)
{
    web_request_free(&crossing->request);
    free(crossing);
}

void ocean_free(struct ocean *ocean)
{
    if (!ocean)
        return;
    ARRAY_EACH (crossing, &ocean->crossings)
        free_crossing(*crossing);
    ARRAY_FREE(&ocean->crossings);
    outpost_free(ocean->remote);
    free(ocean);
}

static void arrive(struct world *world, struct crossing *crossing)
{
    if (meets_fault(world))
        outpost_threaten(world->ocean->remote);
    outpost_ask(world->ocean->remote, &crossing->request);
    watch_add(SIGHT_STRAY_EXPORT, !crossing->call && crossing->request.status == 202);
    if (meets_fault(world))
        crossing->request.status = 0;
    crossing->arrival_ms = NEVER;
    crossing->return_ms = MIN(crossing->return_ms, world->now_ms + world_draw(world, TRIP_MS_MAX));
}

static uint64_t return_ms(const struct crossing *crossing)
{
    return crossing->call && site_is_running(crossing->from->site) ? crossing->return_ms : NEVER;
}

uint64_t ocean_step(struct world *world)
{
    struct ocean *ocean = world->ocean;
    uint64_t next_ms = NEVER;
    for (size_t i = 0; i < ocean->crossings.count;) {
        struct crossing *crossing = ocean->crossings.items[i];
        if (crossing->arrival_ms <= world->now_ms)
            arrive(world, crossing);
        if (return_ms(crossing) <= world->now_ms)
            end_call(crossing, crossing->request.status != 0);
        next_ms = MIN(next_ms, MIN(crossing->arrival_ms, return_ms(crossing)));
        if (crossing->call || crossing->arrival_ms != NEVER) {
            i++;
            continue;
        }
        ARRAY_REMOVE(&ocean->crossings, i, 1);
        free_crossing(crossing);
    }
    return next_ms;
}
