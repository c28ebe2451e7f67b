#include "net/https.h"

#include <stdlib.h>

#include "auth/secrets.h"

void https_call_free(struct https_call *call)
{
    secret_buffer_free(&call->headers);
    struct buffer *buffers[] = {&call->url, &call->body, &call->ca_pem, &call->answer,
                                &call->answer_headers};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    free(call);
}

struct slice https_header(const struct https_call *call, const char *name)
{
    for (struct slice rest = buffer_slice(&call->answer_headers); rest.size;) {
        struct slice line = slice_cut(&rest, '\n');
        if (slice_equal_folded(slice_cut(&line, ':'), slice_of(name)))
            return slice_trim(slice_cut(&line, '\r'));
    }
    return (struct slice){0};
}
