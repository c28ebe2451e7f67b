/* produce_batch.c: POST .../produce/batch and /v1/publish. A compressed body is decoded off the
 * core thread. */
#include "api/batch_body.h"
#include "api/handlers.h"
#include "api/produce.h"
#include "base/memory.h"
#include "work/decompress.h"

struct decoding {
    struct job job;
    struct call *call;
    enum compression compression;
    struct slice sent;
    struct buffer decoded;
    enum decompress_result result;
    struct error error;
};

static void accept_body(struct call *call, struct slice text)
{
    struct topic *topic = broker_topic(call->api->broker, call->produce.topic_id);
    if (!topic && call->produce.topic_id)
        call_refuse_no_topic(call);
    else if (batch_body_read(call, topic, text))
        produce_submit(call);
}

/* A small body can decode to 16 MiB, so only a few are decoded at once. */
static void start_decoders(struct api *api)
{
    LIST_EACH (link, &api->undecoded_calls) {
        if (api->decoding_count == API_DECODERS)
            return;
        list_remove(link);
        api->decoding_count++;
        api->executor->submit(api->executor,
                              &CONTAINER_OF(link, struct call, link)->produce.decoding->job);
    }
}

static void decode(struct job *job)
{
    struct decoding *decoding = CONTAINER_OF(job, struct decoding, job);
    decoding->result = decompress(decoding->compression, decoding->sent, BATCH_BODY_BYTES_MAX,
                                  &decoding->decoded, &decoding->error);
}

static void on_decoded(struct job *job)
{
    struct decoding *decoding = CONTAINER_OF(job, struct decoding, job);
    struct call *call = decoding->call;
    struct api *api = call->api;
    if (decoding->result == DECOMPRESS_OK)
        accept_body(call, buffer_slice(&decoding->decoded));
    else if (decoding->result == DECOMPRESS_TOO_LARGE)
        call_refuse_body_size(call, BATCH_BODY_BYTES_MAX);
    else
        call_refuse_invalid(call, "%s", decoding->error.text);

    buffer_free(&decoding->decoded);
    free(decoding);
    api->decoding_count--;
    start_decoders(api);
}

static void decode_later(struct call *call, enum compression compression)
{
    call->produce.decoding = NEW(struct decoding);
    *call->produce.decoding = (struct decoding){.job = {decode, on_decoded},
                                                .call = call,
                                                .compression = compression,
                                                .sent = call->exchange->request.body};
    list_append(&call->api->undecoded_calls, &call->link);
    start_decoders(call->api);
}

void handle_produce_batch(struct call *call, const struct request *request)
{
    if (!produce_begin(call, request, true))
        return;
    const struct slice *encoding = http_find_header(request->http, SLICE("content-encoding"));
    if (!encoding || encoding->size == 0 || slice_equal_folded(*encoding, SLICE("identity")))
        accept_body(call, request->http->body);
    else if (slice_equal_folded(*encoding, SLICE("gzip")))
        decode_later(call, COMPRESSION_GZIP);
    else if (slice_equal_folded(*encoding, SLICE("zstd")))
        decode_later(call, COMPRESSION_ZSTD);
    else
        call_refuse(call, 415, "unsupported Content-Encoding: want zstd, gzip or none",
                    "it is \"%.*s\"", EXCERPT(*encoding));
}
