#include "net/http_call.h"

#include "base/memory.h"

#define FREE_CALLS_MAX 1024
/* Any call may keep buffers of this size in all. */
#define PLAIN_BYTES_MAX (2 * KIB)
/* Larger ones draw on the pool's allowance, even while in use. Otherwise each of many long polls
 * could come to sit on the buffers of an earlier batch. */
#define SPARE_BYTES_PER_CALL_MAX (512 * KIB)
#define SPARE_BYTES_MAX (8 * MIB)

struct http_call *http_call_take(struct http_call_pool *pool)
{
    struct http_call *call = pool->free;
    if (call) {
        pool->free = call->next_free;
        pool->free_count--;
        return call;
    }
    call = memory_alloc(sizeof *call + pool->state_size);
    memset(call, 0, sizeof *call);
    call->exchange.state = call->state;
    return call;
}

static void free_buffers(struct http_call *call)
{
    http_parser_free(&call->parser);
    buffer_free(&call->exchange.answer);
    buffer_free(&call->header_lines);
    buffer_free(&call->response_head);
}

static void trim(struct http_call_pool *pool, struct http_call *call)
{
    size_t bytes = http_parser_capacity(&call->parser) + call->exchange.answer.capacity +
                   call->header_lines.capacity + call->response_head.capacity;
    if (bytes <= PLAIN_BYTES_MAX)
        return;
    if (bytes > SPARE_BYTES_PER_CALL_MAX || pool->spare_bytes + bytes > SPARE_BYTES_MAX) {
        free_buffers(call);
        return;
    }
    call->spare_bytes = bytes;
    pool->spare_bytes += bytes;
}

void http_call_give_back(struct http_call_pool *pool, struct http_call *call)
{
    pool->spare_bytes -= call->spare_bytes;
    call->spare_bytes = 0;
    if (pool->free_count == FREE_CALLS_MAX) {
        free_buffers(call);
        free(call);
        return;
    }
    trim(pool, call);
    http_parser_reset(&call->parser);
    call->exchange.answer.size = call->header_lines.size = call->response_head.size = 0;
    call->next_free = pool->free;
    pool->free = call;
    pool->free_count++;
}

void http_call_pool_free(struct http_call_pool *pool)
{
    while (pool->free) {
        struct http_call *call = http_call_take(pool);
        free_buffers(call);
        free(call);
    }
}
