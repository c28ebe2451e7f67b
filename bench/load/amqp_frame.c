#include "load/amqp_frame.h"

#define CHANNEL_SIZE 2
#define LENGTH_SIZE 4
#define HEAD_SIZE (1 + CHANNEL_SIZE + LENGTH_SIZE)
#define METHOD_SIZE 4
#define FRAME_END SLICE("\xce")

static void write_number(char *out, uint64_t value, size_t size)
{
    for (; size; value >>= 8)
        out[--size] = (char)value;
}

static uint32_t read_number(const char *in, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | (unsigned char)in[i];
    return value;
}

void amqp_put_number(struct buffer *out, uint64_t value, size_t size)
{
    write_number(buffer_extend(out, size), value, size);
}

void amqp_put_short_string(struct buffer *out, struct slice text)
{
    amqp_put_number(out, text.size, 1);
    buffer_put(out, text);
}

void amqp_put_long_string(struct buffer *out, struct slice text)
{
    amqp_put_number(out, text.size, LENGTH_SIZE);
    buffer_put(out, text);
}

size_t amqp_start_frame(struct buffer *out, enum amqp_frame_type type, uint16_t channel)
{
    amqp_put_number(out, type, 1);
    amqp_put_number(out, channel, CHANNEL_SIZE);
    buffer_extend(out, LENGTH_SIZE);
    return out->size;
}

size_t amqp_start_method(struct buffer *out, uint32_t method, uint16_t channel)
{
    size_t content_at = amqp_start_frame(out, AMQP_METHOD, channel);
    amqp_put_number(out, method, METHOD_SIZE);
    return content_at;
}

void amqp_end_frame(struct buffer *out, size_t content_at)
{
    write_number(out->data + content_at - LENGTH_SIZE, out->size - content_at, LENGTH_SIZE);
    buffer_put(out, FRAME_END);
}

bool amqp_take_frame(struct slice *input, struct amqp_frame *frame)
{
    if (input->size < HEAD_SIZE)
        return false;
    size_t size = read_number(input->data + HEAD_SIZE - LENGTH_SIZE, LENGTH_SIZE);
    if (input->size - HEAD_SIZE < size + FRAME_END.size)
        return false;

    *frame = (struct amqp_frame){
        .type = (enum amqp_frame_type)read_number(input->data, 1),
        .content = {input->data + HEAD_SIZE, size},
    };
    if (frame->type == AMQP_METHOD && size >= METHOD_SIZE) {
        frame->method = read_number(frame->content.data, METHOD_SIZE);
        frame->content = slice_after(frame->content, METHOD_SIZE);
    }
    *input = slice_after(*input, HEAD_SIZE + size + FRAME_END.size);
    return true;
}
