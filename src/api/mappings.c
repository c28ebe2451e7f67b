/* mappings.c: GET and PUT /v1/mappings. */
#include "api/body.h"
#include "api/change.h"
#include "api/handlers.h"

static void reply_mappings(struct call *call, UNUSED const struct meta_command *command,
                           UNUSED const struct topic_config *topic)
{
    buffer_put_text(&call->exchange->answer, "{\"mappings\":");
    mappings_put(&call->exchange->answer, call->api->catalogue->mappings);
    buffer_put_char(&call->exchange->answer, '}');
    call_reply_json(call, 200);
}

void handle_get_mappings(struct call *call, UNUSED const struct request *request)
{
    reply_mappings(call, NULL, NULL);
}

void handle_put_mappings(struct call *call, const struct request *request)
{
    static const char *const names[] = {"mappings", NULL};
    struct meta_command command = {.kind = META_SET_MAPPINGS};
    struct body body;
    body_start(&body, call, request->http->body);
    while (body_next_field(&body, names) >= 0)
        body_value(&body, JSON_KIND_OBJECT, &command.rules);
    if (!body_finish(&body))
        return;

    struct first_fault fault = FIRST_FAULT;
    struct mappings *mappings = mappings_parse(command.rules, &fault.sink);
    if (mappings)
        change_propose(call, &command, reply_mappings);
    else
        change_refuse_fault(call, &fault);
    mappings_free(mappings);
}
