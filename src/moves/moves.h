/* moves.h: this node's part in the moves that the catalogue lists.
 *
 * The target follows the source's log. When it has nearly caught up, the source stops leasing, then
 * seals the partition, and sends the rest with its readers' state. The target confirms that all of
 * that is on its disk, and only then does the source give the partition away, by one command. */
#ifndef LEAT_MOVES_MOVES_H
#define LEAT_MOVES_MOVES_H
#include "broker/broker.h"
#include "cluster/cluster.h"

/* One end of one move. It is the first member of a struct that was allocated whole. */
struct move_end {
    struct mover *moves;
    struct list link;
    struct partition_id id;
    struct placement placement; /* As it last saw it. */
    struct proposal proposal;
    bool is_proposing;
    bool is_over; /* It only waits for that. */
    uint64_t propose_ms;
};

enum intake_block { INTAKE_FREE, INTAKE_UNVERIFIABLE, INTAKE_COPY_BEHIND, INTAKE_BLOCKS };

struct intake {
    struct move_end end;
    struct rpc rpc;
    uint64_t retry_ms;
    bool has_begun; /* Any earlier copy is gone. */
    uint64_t offset;
    uint64_t objects_end;
    uint64_t source_end; /* The last high watermark that the source told of. */
    bool has_state;
    bool is_closing;
    uint64_t seal;     /* To confirm, or 0. */
    uint64_t sequence; /* The journal unit of the last that it took in. */
    bool has_confirmed;
    uint64_t source_dead_ms; /* Since when the catalogue has said so, or 0. */

    uint64_t attempts;
    unsigned bad_copies;
    enum intake_block block;
    const char *last_error; /* Static, or NULL. */
    uint64_t copied_bytes;
};

struct mover {
    struct broker *broker;
    struct cluster *cluster;
    struct list handovers;
    struct list intakes;
    struct buffer objects; /* Scratch. */
    struct buffer batches; /* Scratch. */
    uint64_t completed;
    uint64_t forced;
};

void moves_init(struct mover *moves, struct broker *broker, struct cluster *cluster);
/* Call it before broker_poll. Returns when to call again. */
uint64_t moves_poll(struct mover *moves);
/* No proposal or call may be open. */
void moves_free(struct mover *moves);
/* As the contract names it. */
const char *intake_phase(const struct intake *intake);

/* For the files of moves. */
void move_propose(struct move_end *end, enum meta_command_kind kind, uint64_t lineage_start);
/* The one in `ends` for that partition, unless it is over; or NULL. */
struct move_end *move_find(const struct list *ends, struct partition_id id);
#endif
