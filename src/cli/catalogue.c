#include "cli/catalogue.h"

#include <errno.h>
#include <inttypes.h>

#include "cli/answer.h"

#define PAGE_SIZE_TOPICS 1000
#define PAGE_SIZE_ROUTES 100

json_t *catalogue_list(struct client *client, struct error *error)
{
    struct buffer listing = {0};
    json_t *topics = NULL;
    if (answer_fetch_pages(client, "topics", PAGE_SIZE_TOPICS, &listing, error)) {
        struct slice list = answer_member(buffer_slice(&listing), SLICE("topics"));
        topics = json_loadb(list.data, list.size, JSON_ALLOW_NUL, NULL);
        if (!topics)
            error_set(error, "cannot read the list of topics: is --server a Leat server?");
    }
    buffer_free(&listing);
    return topics;
}

/* jansson refuses some of what a schema may hold, such as 1e400. */
static void blank_schema(struct buffer *topic)
{
    struct slice schema = answer_member(buffer_slice(topic), SLICE("schema"));
    if (schema.size == 0)
        return;
    char *start = topic->data + (schema.data - topic->data);
    memset(start, ' ', schema.size);
    *start = '0';
}

json_t *catalogue_describe(struct client *client, const char *name, struct error *error)
{
    struct call call = {0};
    call_prepare(&call, "GET", name, "");
    json_t *topic = NULL;
    if (answer_fetch(client, &call, error)) {
        blank_schema(&call.answer);
        topic = call_answer_object(&call, error);
    } else if (call.status == CALL_NOT_FOUND) {
        error->code = ENOENT;
    }
    call_free(&call);
    return topic;
}

bool catalogue_list_routes(struct client *client, struct buffer *listing, struct error *error)
{
    return answer_fetch_pages(client, "routes", PAGE_SIZE_ROUTES, listing, error);
}

const json_t *catalogue_partition(const json_t *topic, int64_t index, struct error *error)
{
    const json_t *partitions = json_object_get(topic, "partition_stats");
    const json_t *partition = json_array_get(partitions, (size_t)index);
    if (!partition)
        error_set(error, "partition %" PRId64 " is out of range: %s has %zu, counted from 0", index,
                  call_text(topic, "name"), json_array_size(partitions));
    return partition;
}

bool catalogue_is_available(const json_t *partition, struct error *error)
{
    return strcmp(call_text(partition, "status"), "owner_unavailable") != 0 ||
           error_set(error, "partition %" PRId64 " is unavailable: its owner \"%s\" is %s",
                     call_number(partition, "index"), call_text(partition, "owner_node"),
                     call_text(partition, "owner_liveness"));
}
