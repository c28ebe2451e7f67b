#include "cli/catalogue.h"

#include <errno.h>
#include <inttypes.h>

#define PAGE_SIZE_TOPICS 1000

/* Appends the page after `token`, and leaves the next token there. */
static bool read_page(struct client *client, struct buffer *token, json_t *topics,
                      struct error *error)
{
    struct call call = {0};
    call_prepare(&call, "GET", NULL, NULL);
    call_add_number(&call, "limit", PAGE_SIZE_TOPICS);
    if (token->size)
        call_add_query(&call, "page_token", buffer_slice(token));
    json_t *page = client_send(client, &call, error) ? call_answer_object(&call, error) : NULL;
    call_free(&call);
    if (!page)
        return false;

    struct slice next = slice_of(call_text(page, "next_page_token"));
    bool ok = json_array_extend(topics, json_object_get(page, "topics")) == 0 ||
              error_set(error, "the answer holds no list of topics");
    if (ok && next.size && slice_equal(next, buffer_slice(token)))
        ok = error_set(error, "the server gave the same page of topics twice");
    token->size = 0;
    buffer_put(token, next);
    json_decref(page);
    return ok;
}

json_t *catalogue_list(struct client *client, struct error *error)
{
    json_t *topics = json_array();
    struct buffer token = {0};
    bool ok = read_page(client, &token, topics, error);
    while (ok && token.size)
        ok = read_page(client, &token, topics, error);
    buffer_free(&token);
    if (ok)
        return topics;
    json_decref(topics);
    return NULL;
}

json_t *catalogue_describe(struct client *client, const char *name, struct error *error)
{
    struct call call = {0};
    call_prepare(&call, "GET", name, "");
    json_t *topic = client_send(client, &call, error) ? call_answer_object(&call, error) : NULL;
    if (call.status == CALL_NOT_FOUND)
        error->code = ENOENT;
    call_free(&call);
    return topic;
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
