#include "cli/client/lookup.h"

#include <errno.h>

#include "cli/client/answer.h"

#define PAGE_SIZE_TOPICS 1000
#define PAGE_SIZE_ROUTES 100

bool lookup_topics(struct client *client, struct buffer *listing, struct error *error)
{
    return answer_fetch_pages(client, "topics", PAGE_SIZE_TOPICS, listing, error);
}

bool lookup_topic(struct client *client, struct slice name, struct client_call *call,
                  struct error *error)
{
    call_prepare(call, "GET", NULL, NULL);
    call_add_segment(call, name);
    if (answer_fetch(client, call, error))
        return true;
    if (call->status == CALL_NOT_FOUND)
        error->code = ENOENT;
    return false;
}

bool lookup_routes(struct client *client, struct buffer *listing, struct error *error)
{
    return answer_fetch_pages(client, "routes", PAGE_SIZE_ROUTES, listing, error);
}
