/* amqp_frame.h: the frames of AMQP 0-9-1, and the fields in them. */
#ifndef LEAT_LOAD_AMQP_FRAME_H
#define LEAT_LOAD_AMQP_FRAME_H
#include "base/buffer.h"

enum amqp_frame_type { AMQP_METHOD = 1, AMQP_CONTENT_HEADER = 2, AMQP_CONTENT_BODY = 3 };

struct amqp_frame {
    enum amqp_frame_type type;
    uint32_t method;      /* The class and the method's number in it; 0 in other frames. */
    struct slice content; /* What follows them. */
};

void amqp_put_number(struct buffer *out, uint64_t value, size_t size);
void amqp_put_short_string(struct buffer *out, struct slice text);
void amqp_put_long_string(struct buffer *out, struct slice text);

/* Each returns the place that amqp_end_frame needs. */
size_t amqp_start_frame(struct buffer *out, enum amqp_frame_type type, uint16_t channel);
size_t amqp_start_method(struct buffer *out, uint32_t method, uint16_t channel);
void amqp_end_frame(struct buffer *out, size_t content_at);

/* Takes a frame off the front of `input`. False if it is not all there. */
bool amqp_take_frame(struct slice *input, struct amqp_frame *frame);
#endif
