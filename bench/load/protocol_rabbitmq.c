/* protocol_rabbitmq.c: RabbitMQ over AMQP 0-9-1. A topic is a quorum queue, and a produce is one
 * persistent message and its confirm. A consume polls for one message, which suits only a check. */
#include "load/amqp_frame.h"
#include "load/protocol.h"

#define CHANNEL 1
#define FRAME_SIZE_MAX (128 * KIB)
#define DELIVERY_TAG_SIZE 8

#define QUEUE_DURABLE 0x02
#define PUBLISH_MANDATORY 0x01 /* Else a message that reaches no queue is confirmed too. */
#define HAS_DELIVERY_MODE 0x1000
#define DELIVERY_MODE_PERSISTENT 2

#define CLASS_BASIC 60
#define METHOD(class, number) ((class) << 16 | (number))

enum method {
    CONNECTION_START = METHOD(10, 10),
    CONNECTION_START_OK = METHOD(10, 11),
    CONNECTION_TUNE = METHOD(10, 30),
    CONNECTION_TUNE_OK = METHOD(10, 31),
    CONNECTION_OPEN = METHOD(10, 40),
    CONNECTION_OPEN_OK = METHOD(10, 41),
    CHANNEL_OPEN = METHOD(20, 10),
    CHANNEL_OPEN_OK = METHOD(20, 11),
    QUEUE_DECLARE = METHOD(50, 10),
    QUEUE_DECLARE_OK = METHOD(50, 11),
    BASIC_QOS = METHOD(CLASS_BASIC, 10),
    BASIC_QOS_OK = METHOD(CLASS_BASIC, 11),
    BASIC_PUBLISH = METHOD(CLASS_BASIC, 40),
    BASIC_GET = METHOD(CLASS_BASIC, 70),
    BASIC_GET_OK = METHOD(CLASS_BASIC, 71),
    BASIC_GET_EMPTY = METHOD(CLASS_BASIC, 72),
    BASIC_ACK = METHOD(CLASS_BASIC, 80),
    CONFIRM_SELECT = METHOD(85, 10),
    CONFIRM_SELECT_OK = METHOD(85, 11),
};

/* Zero is what every field that is reserved, empty or switched off holds. */
static void put_zeros(struct buffer *out, size_t size)
{
    memset(buffer_extend(out, size), 0, size);
}

static void put_plain_method(struct buffer *out, enum method method, size_t argument_size)
{
    size_t at = amqp_start_method(out, method, CHANNEL);
    put_zeros(out, argument_size);
    amqp_end_frame(out, at);
}

static void put_queue(struct request *request)
{
    amqp_put_number(&request->bytes, REQUEST_TOPIC_SIZE, 1);
    request_put_topic(request);
}

/* No step depends on an answer, so all are sent at once. */
static void build_greeting(struct request *request)
{
    struct buffer *out = &request->bytes;
    request_start(request, REQUEST_GREETING, 0);
    buffer_put(out, SLICE("AMQP\0\0\x09\x01"));

    size_t at = amqp_start_method(out, CONNECTION_START_OK, 0);
    put_zeros(out, 4); /* The client's properties. */
    amqp_put_short_string(out, SLICE("PLAIN"));
    amqp_put_long_string(out, SLICE("\0guest\0guest"));
    amqp_put_short_string(out, SLICE("en_US"));
    amqp_end_frame(out, at);

    at = amqp_start_method(out, CONNECTION_TUNE_OK, 0);
    amqp_put_number(out, CHANNEL, 2);
    amqp_put_number(out, FRAME_SIZE_MAX, 4);
    put_zeros(out, 2); /* No heartbeats. */
    amqp_end_frame(out, at);

    at = amqp_start_method(out, CONNECTION_OPEN, 0);
    amqp_put_short_string(out, SLICE("/"));
    put_zeros(out, 2);
    amqp_end_frame(out, at);

    put_plain_method(out, CHANNEL_OPEN, 1);
    put_plain_method(out, CONFIRM_SELECT, 1);
}

static void build_create(struct request *request)
{
    struct buffer table = {0};
    amqp_put_short_string(&table, SLICE("x-queue-type"));
    buffer_put_char(&table, 'S');
    amqp_put_long_string(&table, SLICE("quorum"));

    struct buffer *out = &request->bytes;
    request_start(request, REQUEST_CREATE, 0);
    size_t at = amqp_start_method(out, QUEUE_DECLARE, CHANNEL);
    put_zeros(out, 2);
    put_queue(request);
    amqp_put_number(out, QUEUE_DURABLE, 1);
    amqp_put_long_string(out, buffer_slice(&table));
    amqp_end_frame(out, at);
    buffer_free(&table);
}

static void build_produce(struct request *request, UNUSED size_t count)
{
    struct buffer *out = &request->bytes;
    request_start(request, REQUEST_PRODUCE, 1);
    size_t at = amqp_start_method(out, BASIC_PUBLISH, CHANNEL);
    put_zeros(out, 2);
    amqp_put_short_string(out, SLICE("")); /* The exchange that routes by a queue's name. */
    put_queue(request);
    amqp_put_number(out, PUBLISH_MANDATORY, 1);
    amqp_end_frame(out, at);

    at = amqp_start_frame(out, AMQP_CONTENT_HEADER, CHANNEL);
    amqp_put_number(out, CLASS_BASIC, 2);
    put_zeros(out, 2);
    amqp_put_number(out, MESSAGE_SIZE, 8);
    amqp_put_number(out, HAS_DELIVERY_MODE, 2);
    amqp_put_number(out, DELIVERY_MODE_PERSISTENT, 1);
    amqp_end_frame(out, at);

    at = amqp_start_frame(out, AMQP_CONTENT_BODY, CHANNEL);
    request_put_message(request);
    amqp_end_frame(out, at);
}

static void build_consume(struct request *request, UNUSED size_t count, UNUSED uint64_t wait_ms)
{
    struct buffer *out = &request->bytes;
    request_start(request, REQUEST_CONSUME, 1);
    size_t at = amqp_start_method(out, BASIC_GET, CHANNEL);
    put_zeros(out, 2);
    put_queue(request);
    put_zeros(out, 1);
    amqp_end_frame(out, at);
}

/* An ack has no answer, so a method that changes nothing follows it. */
static void build_ack(struct request *request, const struct reply *consumed)
{
    struct buffer *out = &request->bytes;
    request_start(request, REQUEST_ACK, 1);
    size_t at = amqp_start_method(out, BASIC_ACK, CHANNEL);
    buffer_put(out, consumed->deliveries.items[0].receipt);
    put_zeros(out, 1);
    amqp_end_frame(out, at);
    put_plain_method(out, BASIC_QOS, 7);
}

static enum reply_result read_method(struct slice *input, enum method expected)
{
    struct amqp_frame frame;
    if (!amqp_take_frame(input, &frame))
        return REPLY_PARTIAL;
    return frame.method == expected ? REPLY_DONE : REPLY_BAD;
}

static enum reply_result read_greeting(struct slice *input)
{
    static const enum method steps[] = {CONNECTION_START, CONNECTION_TUNE, CONNECTION_OPEN_OK,
                                        CHANNEL_OPEN_OK, CONFIRM_SELECT_OK};
    enum reply_result result = REPLY_DONE;
    for (size_t i = 0; i < COUNT_OF(steps) && result == REPLY_DONE; i++)
        result = read_method(input, steps[i]);
    return result;
}

static enum reply_result read_delivery(struct slice *input, struct reply *reply)
{
    struct amqp_frame answer;
    struct amqp_frame header;
    struct amqp_frame body;
    if (!amqp_take_frame(input, &answer))
        return REPLY_PARTIAL;
    if (answer.method != BASIC_GET_OK)
        return answer.method == BASIC_GET_EMPTY ? REPLY_DONE : REPLY_BAD;
    if (!amqp_take_frame(input, &header) || !amqp_take_frame(input, &body))
        return REPLY_PARTIAL;
    *ARRAY_PUSH(&reply->deliveries) = (struct delivery){
        .payload = body.content,
        .receipt = slice_prefix(answer.content, DELIVERY_TAG_SIZE),
    };
    return body.type == AMQP_CONTENT_BODY ? REPLY_DONE : REPLY_BAD;
}

static enum reply_result read_reply(enum request_kind kind, struct slice *input,
                                    struct reply *reply)
{
    switch (kind) {
    case REQUEST_GREETING:
        return read_greeting(input);
    case REQUEST_CREATE:
        return read_method(input, QUEUE_DECLARE_OK);
    case REQUEST_PRODUCE:
        return read_method(input, BASIC_ACK);
    case REQUEST_CONSUME:
        return read_delivery(input, reply);
    case REQUEST_ACK:
        return read_method(input, BASIC_QOS_OK);
    }
    return REPLY_BAD;
}

static enum reply_result parse(struct request_shape asked, struct slice input, struct reply *reply)
{
    enum reply_result result = read_reply(asked.kind, &input, reply);
    return result == REPLY_DONE && input.size ? REPLY_BAD : result;
}

const struct protocol protocol_rabbitmq = {
    .name = "rabbitmq",
    .lacks_batches = true,
    .build_greeting = build_greeting,
    .build_create = build_create,
    .build_produce = build_produce,
    .build_consume = build_consume,
    .build_ack = build_ack,
    .parse = parse,
};
