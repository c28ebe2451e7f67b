#include "api/publish.h"

#include "api/handlers.h"
#include "api/produce.h"
#include "base/json_put.h"

bool publish_address(struct api *api, struct slice subject, struct draft *draft,
                     struct refusal *refusal)
{
    struct drafts *drafts = api->drafts;
    struct error error;
    if (!subject_check(subject, &error))
        return refusal_set(refusal, 400, "a subject is tokens joined by dots, as in orders.eu.1",
                           "invalid subject \"%.*s\": %s", EXCERPT(subject), error.text);
    size_t start = drafts->text.size;
    if (draft->key.size == 0) {
        buffer_put(&drafts->text, subject);
        draft->key = drafts_text_since(drafts, start);
        start = drafts->text.size;
    }
    if (!mappings_apply(api->catalogue->mappings, subject, api->host->random(api->host),
                        &drafts->text, &error))
        return refusal_set(refusal, 400, "GET /v1/mappings shows the rules",
                           "invalid subject \"%.*s\": %s", EXCERPT(subject), error.text);
    draft->subject = drafts_text_since(drafts, start);

    struct slice mapped = drafts_bytes(drafts, draft->subject);
    draft->topic = broker_topic(api->broker, subject_tree_find(&api->catalogue->claims, mapped));
    if (!draft->topic)
        return refusal_set(refusal, 404,
                           "nothing was stored; give a topic `subjects` that match it",
                           "no topic takes the subject \"%.*s\"", SLICE_PRINT(mapped));
    return produce_check_topic(draft->topic, refusal);
}

void publish_render(struct buffer *out, const struct drafts *drafts, bool is_batch)
{
    if (is_batch)
        buffer_put_text(out, ",\"messages\":[");
    for (size_t i = 0; i < drafts->count; i++) {
        buffer_put_text(out, "{\"subject\":");
        json_put_string(out, drafts_bytes(drafts, drafts->items[i].subject));
        buffer_put_text(out, ",\"topic\":\"");
        buffer_put_text(out, drafts->items[i].topic->config->name);
        buffer_put_text(out, !is_batch ? "\"" : i + 1 < drafts->count ? "\"}," : "\"}]");
    }
}

void handle_publish(struct call *call, const struct request *request)
{
    struct api *api = call->api;
    struct slice subject;
    if (!produce_begin(call, request, false) || !endpoint_operand(call, &subject))
        return;

    struct draft draft = {.payload = draft_borrow(request->http->body),
                          .key = draft_borrow(query_text(&request->query, "key"))};
    struct refusal refusal;
    if (drafts_begin(api->drafts, request->http, &api->text, &refusal) &&
        publish_address(api, subject, &draft, &refusal) &&
        drafts_add(api->drafts, draft, SLICE(""), NULL, &api->text, &refusal))
        produce_submit(call);
    else
        call_refuse_as(call, &refusal);
}
