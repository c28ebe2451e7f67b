/* http_frame.h: finds the end of an HTTP message whose body, if any, has a Content-Length. */
#ifndef LEAT_LOAD_HTTP_FRAME_H
#define LEAT_LOAD_HTTP_FRAME_H
#include "base/slice.h"

/* Points into the input. */
struct http_frame {
    struct slice start_line;
    struct slice body;
    struct slice rest; /* What follows the message. */
};

enum http_frame_result { HTTP_FRAME_WHOLE, HTTP_FRAME_PARTIAL, HTTP_FRAME_BAD };

enum http_frame_result http_frame_find(struct slice input, struct http_frame *frame);
#endif
