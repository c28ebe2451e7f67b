#include "api/backup/backup.h"

#include "api/handlers.h"
#include "meta/snapshot.h"

#define BYTES_TYPE "application/octet-stream"

bool backup_read_id(struct call *call, const struct request *request, const char *name,
                    uint64_t *id)
{
    return topic_id_parse(query_text(&request->query, name), id) ||
           call_refuse_invalid(call, "invalid %s: it must have 16 hex digits", name);
}

static bool read_optional(struct call *call, const struct request *request, const char *name,
                          uint64_t *value)
{
    const struct slice *text = query_get(&request->query, name);
    return !text || query_count(call, name, *text, value);
}

void backup_run_task(struct call *call, const struct request *request, struct task_order *order,
                     tour_end *then)
{
    uint64_t index = 0;
    if (!backup_read_id(call, request, "topic", &order->partition.topic_id) ||
        !query_count(call, "partition", query_text(&request->query, "partition"), &index) ||
        (order->kind != TASK_POSITIONS && order->kind != TASK_IMPORT &&
         !read_optional(call, request, "offset", &order->offset)) ||
        (order->kind == TASK_INSTALL && !read_optional(call, request, "end", &order->end_offset)))
        return;
    order->partition.index = (uint32_t)MIN(index, TOPIC_PARTITIONS_MAX);
    if (broker_partition(call->api->broker, order->partition))
        tour_start(call, order, 1, then);
    else
        call_refuse(call, 404, "topic not found", "no topic has that id and partition");
}

struct listing {
    struct codec codec;
    struct buffer bytes;
};

static void put_command(void *context, const struct meta_command *command)
{
    struct listing *listing = context;
    listing->bytes.size = 0;
    meta_command_put(&listing->bytes, command);
    codec_bytes(&listing->codec, &(struct slice){listing->bytes.data, listing->bytes.size});
}

static bool is_whole(struct call *call)
{
    return !catalogue_is_restoring(call->api->catalogue) ||
           call_refuse(call, 409, "a backup is being restored", "let leat restore finish first");
}

/* Stale metadata would lack the data keys of new records, and bring back logins that have ended. */
void handle_backup_metadata(struct call *call, UNUSED const struct request *request)
{
    struct listing listing = {.codec.out = &call->exchange->answer};
    if (!freshness_ensure(call) || !is_whole(call))
        return;
    snapshot_catalogue(call->api->catalogue, put_command, &listing);
    buffer_free(&listing.bytes);
    call_reply_typed(call, 200, BYTES_TYPE);
}

static void reply_excerpt(struct call *call, UNUSED const struct topic *topic,
                          const struct tour *tour)
{
    if (tour->stops[0].result != BROKER_OK) {
        tour_refuse(call, tour->stops);
        return;
    }
    buffer_put(&call->exchange->answer, tour->stops[0].answer.messages);
    call_reply_typed(call, 200, BYTES_TYPE);
}

void handle_backup_positions(struct call *call, const struct request *request)
{
    backup_run_task(call, request, &(struct task_order){.kind = TASK_POSITIONS}, reply_excerpt);
}

void handle_backup_records(struct call *call, const struct request *request)
{
    backup_run_task(call, request, &(struct task_order){.kind = TASK_EXPORT}, reply_excerpt);
}
