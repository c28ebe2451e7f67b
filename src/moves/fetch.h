/* fetch.h: what the two ends of a move say to each other, and what each does at a poll. */
#ifndef LEAT_MOVES_FETCH_H
#define LEAT_MOVES_FETCH_H
#include "moves/moves.h"

/* The body of WIRE_FETCH and WIRE_CONFIRM. */
struct fetch {
    struct partition_id id;
    uint64_t move_id;
    uint32_t attempt;
    uint64_t offset;
    uint64_t objects_end; /* It knows the offloaded segments up to here. */
    uint64_t bytes_wanted;
    uint64_t seal;
    bool has_rejected; /* The last chunk. The source then keeps serving. */
};

/* Sent by number. */
enum chunk_kind { CHUNK_NONE, CHUNK_DATA, CHUNK_UNREADABLE, CHUNK_KIND_COUNT };

/* The answer to a fetch. Its batches follow. */
struct chunk {
    enum chunk_kind kind;
    uint64_t start_offset;
    uint64_t next_offset; /* To ask for. */
    uint64_t high_watermark;
    bool is_closing; /* Clients are waiting, so no cap applies. */
    bool has_state;
    uint64_t seal; /* Not 0 if the partition is sealed, and this is the last of it. */
    struct slice state;
    struct slice objects;
    uint64_t objects_end;
};

void fetch_code(struct codec *codec, struct fetch *fetch);
void chunk_code(struct codec *codec, struct chunk *chunk);

struct move_end *handover_new(void);
/* These return when to call again. `placement` is the catalogue's, and of the same move. */
uint64_t handover_poll(struct move_end *end, const struct placement *placement, uint64_t now_ms);
uint64_t intake_poll(struct move_end *end, const struct placement *placement, uint64_t now_ms);
/* `placement` is NULL if the topic is gone. */
void handover_end(struct move_end *end, const struct placement *placement);
void intake_end(struct move_end *end, const struct placement *placement);

bool serve_fetch(void *moves, const struct rpc_request *request);
bool serve_confirm(void *moves, const struct rpc_request *request);
#endif
