#include "api/produce/produce.h"

#include "api/call/render.h"
#include "api/guard/quota.h"
#include "api/handlers.h"
#include "api/produce/detached.h"
#include "api/produce/drafts.h"
#include "api/produce/key_wait.h"
#include "api/produce/mirror.h"
#include "api/produce/payload_check.h"
#include "api/produce/publish.h"
#include "api/produce/receipts.h"
#include "api/produce/schedule.h"
#include "base/duration.h"
#include "base/memory.h"
#include "meta/remotes.h"
#include "model/api_terms.h"

/* The part of the answer that the drafts tell. It leaves the object open, if it starts one. */
static void start_answer(struct buffer *out, const struct call *call)
{
    if (call->produce.is_batch)
        render_number(out, "{\"accepted\":", call->produce.count);
    if (!call->produce.topic_id)
        publish_render(out, call->api->drafts, call->produce.is_batch);
}

static void end_answer(struct buffer *out, struct call *call)
{
    struct produce_command *command = &call->produce.command;
    if (command->duplicates.count == call->produce.count)
        http_add_header(call->exchange, "X-Leat-Duplicate", SLICE("true"));
    receipts_prepare(command);
    if (call->produce.wants_receipts && call->produce.is_batch) {
        buffer_put_text(out, ",\"receipts\":[{");
        for (size_t i = 0; i < call->produce.count; i++) {
            receipt_render(out, command, &call->produce.receipts[i]);
            buffer_put_text(out, i + 1 < call->produce.count ? "},{" : "}]");
        }
    } else if (call->produce.wants_receipts) {
        buffer_put_char(out, out->size ? ',' : '{');
        receipt_render(out, command, call->produce.receipts);
    }
    if (out->size)
        buffer_put_char(out, '}');
}

static void refuse_ids_full(struct call *call)
{
    struct refusal refusal;
    refusal_set(&refusal, 429,
                "nothing was stored; retry later, shorten dedup_window_ms, or add partitions",
                "the partition remembers all the ids that it may");
    refusal.retry_after_s = 1;
    call_refuse_as(call, &refusal);
}

static void on_produced(struct produce_command *command, enum broker_result result)
{
    struct call *call = CONTAINER_OF(command, struct call, produce.command);
    struct buffer *out = &call->exchange->answer;
    if (result == BROKER_OK)
        end_answer(out, call);

    if (result == BROKER_OK)
        (out->size ? call_reply_json : call_reply_empty)(call, 202);
    else if (result == BROKER_NO_TOPIC && !call->produce.topic_id)
        call_refuse(call, 404, "topic not found", "it was deleted meanwhile; nothing was stored");
    else if (result == BROKER_NO_TOPIC)
        call_refuse_no_topic(call);
    else if (result == BROKER_NO_SPACE)
        call_refuse_no_space(call);
    else if (result == BROKER_BUSY)
        call_refuse(call, 503, "the disk is not keeping up; retry later",
                    "nothing was stored; 256 MiB of produces wait for a disk, or for their owners");
    else if (result == BROKER_IDS_FULL)
        refuse_ids_full(call);
    else if (result == BROKER_FULL)
        call_refuse(call, 507, "topic is full",
                    "nothing was stored; a partition has its share of retention_bytes in messages "
                    "that a group has not acked, and when_full is refuse");
    else if (result == BROKER_MOVED)
        call_refuse(call, 503, "the partition has just moved; retry", "nothing was stored");
    else if (result == BROKER_TOO_FEW)
        call_refuse(call, 503, "too few copies are in sync; retry later",
                    "nothing was stored; GET the topic to see its min_in_sync, and each "
                    "partition's in_sync");
    else if (result == BROKER_NO_LEADER)
        call_refuse(
            call, 503, "the partition has no leader; retry later",
            "nothing was stored; no node took it within the request's timeout, and a message "
            "that has an id, or is for a replicated or ordered topic, goes nowhere else");
    else if (result == BROKER_IN_DOUBT)
        call_refuse(
            call, 503, "the produce was not confirmed, and " WORDS_IN_DOUBT " be stored",
            "a leader changed, or copies did not answer in time; a retry may store it twice");
    else if (result == BROKER_DRAINING)
        call_refuse(call, 503, DRAINING_WORDS,
                    "nothing was stored; GET /v1/cluster/nodes lists the others");
    else if (result == BROKER_NO_ANSWER)
        call_refuse(call, 500, "produce failed",
                    "an owner did not take it, and this node's disk is full; this may or may not "
                    "be stored");
    else
        call_refuse(call, 500, "produce failed",
                    "the disk failed, and the node is stopping; this may or may not be stored");
}

static bool takes_produces(const struct call *call, struct topic *topic, struct refusal *refusal)
{
    struct meta_refusal remote;
    if (!remotes_check_local(topic_entry_of(topic->config), &remote))
        return refusal_set(refusal, 409, remote.advice, "%s", remote.error.text);
    if (topic_is_read_only(topic->config) && !mirror_is_copier(&call->caller, topic->config))
        return refusal_set(refusal, 409,
                           "it takes messages only from a user with the right replicate; PATCH "
                           "read_only to false to switch to this site",
                           "topic is read-only");
    if (topic_entry_delay_ms(topic_entry_of(topic->config)) == 0)
        return true;
    topic_count_refusal(topic);
    return refusal_set(refusal, 409, "produce to its parent",
                       "direct produce to a delayed child topic is not allowed");
}

bool produce_check_topic(struct call *call, struct topic *topic, struct refusal *refusal)
{
    const struct topic_config *config = topic->config;
    return access_judge(call, ACTION_PRODUCE, slice_of(config->name), config, refusal) &&
           takes_produces(call, topic, refusal);
}

static void on_end(struct call *call)
{
    free(call->produce.receipts);
    free(call->produce.numbers);
    free(call->produce.command.base_offsets);
    ARRAY_FREE(&call->produce.command.duplicates);
    buffer_free(&call->produce.batches);
}

static bool read_level(struct call *call, const struct slice *text)
{
    if (!text)
        return true;
    call->produce.command.level = acks_named(*text);
    return call->produce.command.level != ACKS_DEFAULT ||
           call_refuse_invalid(call, "invalid acks: \"%.*s\" is not " ACKS_CHOICES, EXCERPT(*text));
}

static bool read_timeout(struct call *call, const struct slice *text)
{
    int64_t ns = PRODUCE_TIMEOUT_MS * NS_PER_MS;
    const char *fault = text ? duration_parse(*text, &ns) : NULL;
    if (text && (fault || ns <= 0))
        return call_refuse_invalid(call, "invalid timeout: \"%.*s\": %s", EXCERPT(*text),
                                   fault ? fault : "it must be above 0");
    call->produce.command.timeout_ms =
        MIN(duration_ceiling_ms(ns), call->api->options.produce_timeout_ms_max);
    return true;
}

bool produce_begin(struct call *call, const struct request *request, bool is_batch)
{
    memset(&call->produce, 0, sizeof call->produce);
    call->produce.command.done = on_produced;
    call->produce.topic_id = request->topic ? request->topic->id : 0;
    call->produce.is_batch = is_batch;
    call->on_end = on_end;
    struct refusal refusal;
    if (request->topic && !takes_produces(call, request->topic, &refusal))
        return call_refuse_as(call, &refusal);
    return query_flag(call, &request->query, "receipt", &call->produce.wants_receipts) &&
           read_level(call, query_get(&request->query, "acks")) &&
           read_timeout(call, query_get(&request->query, "timeout"));
}

/* A right may have gone while the payloads were checked. */
static bool may_still_store(struct call *call)
{
    struct refusal refusal;
    struct packed_batch packed;
    for (size_t at = 0; packer_next_batch(&call->produce.batches, &at, &packed);) {
        struct topic *topic = broker_topic(call->api->broker, packed.partition.topic_id);
        if (topic && !produce_check_topic(call, topic, &refusal))
            return call_refuse_as(call, &refusal);
    }
    return true;
}

static void store(struct call *call)
{
    struct produce_command *command = &call->produce.command;
    if (call->produce.stream)
        gateway_produce_numbered(call->api->gateway, command, call->produce.stream,
                                 call->produce.numbers, call->produce.receipts,
                                 call->produce.count);
    else if (command->level == ACKS_NONE && detached_has_room(call->api))
        on_produced(command, detached_produce(call->api, command));
    else
        gateway_produce(call->api->gateway, command);
}

static void store_checked(struct call *call)
{
    if (!payload_check_passed(call, call->errand) || !may_still_store(call))
        return;
    errand_free(errand_take(call));
    struct buffer batches = call->produce.batches;
    call->produce.batches = (struct buffer){0};
    call->produce.command.batches = &batches;
    store(call);
    buffer_free(&batches);
}

static bool admit(struct call *call, const struct drafts *drafts)
{
    struct refusal refusal;
    return call_claim(call, TRAFFIC_PRODUCE, drafts->count) &&
           (quota_charge_produce(call, drafts, &refusal) || call_refuse_as(call, &refusal));
}

static bool asks_for_no_wait(const struct drafts *drafts, enum acks asked)
{
    for (size_t i = 0; i < drafts->count; i++) {
        if (topic_acks(drafts->items[i].topic->config, asked) != ACKS_NONE)
            return false;
    }
    return true;
}

void produce_submit(struct call *call)
{
    struct drafts *drafts = call->api->drafts;
    struct produce_command *command = &call->produce.command;
    struct errand *unchecked;
    if (!drafts_prepare(drafts)) {
        key_wait_start(call);
        return;
    }
    if (!admit(call, drafts) || !payload_check_quickly(call, &unchecked))
        return;
    call->produce.count = drafts->count;
    if (asks_for_no_wait(drafts, command->level))
        command->level = ACKS_NONE;
    mirror_keep_numbers(call, drafts);
    if (call->produce.wants_receipts || drafts->stream)
        call->produce.receipts = memory_zeroed(drafts->count, sizeof(struct receipt));
    if (call->produce.wants_receipts && command->level != ACKS_NONE)
        command->base_offsets = memory_zeroed(drafts->count, sizeof(uint64_t));
    start_answer(&call->exchange->answer, call);
    command->batches = drafts_encode(drafts, call->produce.receipts);
    if (!unchecked) {
        store(call);
        return;
    }
    call->produce.batches = *command->batches;
    *command->batches = (struct buffer){0};
    unchecked->then = store_checked;
    errand_start(call, unchecked, LINE_CHECKING);
}

/* `subject` is for a publish, and `partition` may be NULL. */
static void produce_one(struct call *call, const struct request *request, struct slice subject,
                        const uint64_t *partition)
{
    struct api *api = call->api;
    struct draft draft = {.topic = request->topic,
                          .payload = draft_borrow(request->http->body),
                          .key = draft_borrow(query_text(&request->query, "key"))};
    const struct slice *id = http_find_header(request->http, ID_HEADER);
    if (id)
        draft.id = draft_borrow(*id);
    struct schedule schedule;
    if (!schedule_read(call, &request->query, &schedule))
        return;
    struct refusal refusal;
    if (!drafts_begin(call, request->topic, &refusal) ||
        (!request->topic && !publish_address(call, subject, &draft, &refusal)) ||
        (id && !draft_check_id(draft.id, "Idempotency-Key", &refusal)) ||
        !schedule_resolve(&schedule, draft.topic->config, api->host, &draft.due_ms, &refusal)) {
        call_refuse_as(call, &refusal);
        return;
    }
    size_t bytes_max = draft.topic->config->settings[TOPIC_MAX_MESSAGE_BYTES];
    if (draft.payload.size > bytes_max)
        call_refuse_body_size(call, bytes_max);
    else if (drafts_add(api->drafts, draft, SLICE(""), partition, &api->text, &refusal))
        produce_submit(call);
    else
        call_refuse_as(call, &refusal);
}

void handle_produce(struct call *call, const struct request *request)
{
    const struct slice *pinned = query_get(&request->query, "partition");
    uint64_t partition = 0;
    if (produce_begin(call, request, false) &&
        (!pinned || query_count(call, "partition", *pinned, &partition)))
        produce_one(call, request, SLICE(""), pinned ? &partition : NULL);
}

void handle_publish(struct call *call, const struct request *request)
{
    struct slice subject;
    if (produce_begin(call, request, false) && endpoint_operand(call, &subject))
        produce_one(call, request, subject, NULL);
}

void handle_delete_key(struct call *call, const struct request *request)
{
    struct slice key;
    struct refusal refusal;
    if (!topic_is_compacted(request->topic->config)) {
        call_refuse(call, 409, "topic is not compacted",
                    "a tombstone needs \"cleanup\":\"compact\"");
        return;
    }
    if (!produce_begin(call, request, false) || !endpoint_operand(call, &key))
        return;
    struct draft draft = {request->topic, .key = draft_borrow(key), .is_tombstone = true};
    if (drafts_begin(call, request->topic, &refusal) &&
        drafts_add(call->api->drafts, draft, SLICE(""), NULL, &call->api->text, &refusal))
        produce_submit(call);
    else
        call_refuse_as(call, &refusal);
}
