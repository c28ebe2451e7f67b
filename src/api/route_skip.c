/* route_skip.c: lets a blocked port pass over the message that stops it. */
#include <inttypes.h>

#include "api/body.h"
#include "api/handlers.h"
#include "api/route_reads.h"
#include "broker/accounts.h"

#define UNNAMED UINT64_MAX

struct skip {
    struct buffer port;
    uint64_t partition; /* These two make it safe to repeat. */
    uint64_t offset;
    bool has_port;
    struct cursor *blocked;
};

static bool read_body(struct call *call, struct skip *skip)
{
    enum { PORT, PARTITION, OFFSET };
    static const char *const names[] = {"port", "partition", "offset", NULL};
    struct body body;
    body_start(&body, call, call->exchange->request.body);
    for (int field; (field = body_next_field(&body, names)) >= 0;) {
        if (field == PORT)
            body_copy_text(&body, &skip->port);
        else
            body_count(&body, field == PARTITION ? &skip->partition : &skip->offset);
    }
    return body_finish(&body) && (skip->port.size || call_refuse_invalid(call, "port required"));
}

static void find_port(void *context, const struct port_account *port)
{
    struct skip *skip = context;
    if (!slice_is(buffer_slice(&skip->port), port->name))
        return;
    skip->has_port = true;
    skip->blocked = port->account.blocked;
}

static bool find_block(struct call *call, const struct link *link, struct skip *skip)
{
    accounts_of_route(broker_topic(call->api->broker, link->source_id), link, find_port, skip);
    if (!skip->has_port)
        return call_refuse(call, 404, "port not found", "the route has no port \"%.*s\"",
                           EXCERPT(buffer_slice(&skip->port)));
    if (!skip->blocked)
        return call_refuse(call, 409, "port is not blocked", "nothing was skipped");
    uint32_t partition = skip->blocked->source->log.id.index;
    uint64_t offset = skip->blocked->written.offset;
    return ((skip->partition == UNNAMED || skip->partition == partition) &&
            (skip->offset == UNNAMED || skip->offset == offset)) ||
           call_refuse(call, 409, "port is blocked at another message",
                       "it stands at offset %" PRIu64 " of partition %" PRIu32
                       "; nothing was skipped",
                       offset, partition);
}

static void on_durable(struct produce_command *command, enum broker_result result)
{
    struct call *call = CONTAINER_OF(command, struct call, produce.command);
    if (result != BROKER_OK) {
        call_refuse(call, 500, "skip failed", "the disk failed, and the node is stopping");
        return;
    }
    const struct link *link = route_of_path(call);
    if (link)
        route_reply(call, 200, link);
}

void handle_skip_route(struct call *call, UNUSED const struct request *request)
{
    struct skip skip = {.partition = UNNAMED, .offset = UNNAMED};
    const struct link *link = route_of_path(call);
    if (link && read_body(call, &skip) && find_block(call, link, &skip)) {
        call->produce.command.done = on_durable;
        links_skip(skip.blocked, &call->produce.command);
    }
    buffer_free(&skip.port);
}
