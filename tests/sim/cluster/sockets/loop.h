/* loop.h: what the HTTP server needs of libuv, on a machine's clock and the sockets of tcp.h. */
#ifndef LEAT_TESTS_CLUSTER_SOCKETS_LOOP_H
#define LEAT_TESTS_CLUSTER_SOCKETS_LOOP_H
#include <uv.h>

#include "sim/machine.h"

/* Start with `machine`. */
struct loop {
    const struct machine *machine;
    uv_loop_t uv;
    ARRAY(struct loop_handle *) handles; /* None once all are closed. */
};

/* One pass. False if nothing was due. */
bool loop_run(struct loop *loop);
uint64_t loop_due_ms(const struct loop *loop);
void loop_free(struct loop *loop);
#endif
