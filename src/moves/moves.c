#include "moves/moves.h"

#include "base/memory.h"
#include "meta/placement.h"
#include "moves/fetch.h"

#define PROPOSE_EVERY_MS 100

struct role {
    uint64_t (*poll)(struct move_end *end, const struct placement *placement, uint64_t now_ms);
    void (*end)(struct move_end *end, const struct placement *placement);
};

void fetch_code(struct codec *codec, struct fetch *fetch)
{
    codec_partition(codec, &fetch->id);
    codec_id(codec, &fetch->move_id);
    codec_small(codec, &fetch->attempt);
    codec_number(codec, &fetch->offset);
    codec_number(codec, &fetch->objects_end);
    codec_number(codec, &fetch->bytes_wanted);
    codec_number(codec, &fetch->seal);
    codec_flag(codec, &fetch->has_rejected);
}

void chunk_code(struct codec *codec, struct chunk *chunk)
{
    chunk->kind = codec_below(codec, chunk->kind, CHUNK_KIND_COUNT);
    codec_number(codec, &chunk->start_offset);
    codec_number(codec, &chunk->next_offset);
    codec_number(codec, &chunk->high_watermark);
    codec_bytes(codec, &chunk->objects);
    codec_number(codec, &chunk->objects_end);
    codec_flag(codec, &chunk->is_closing);
    codec_flag(codec, &chunk->has_state);
    codec_number(codec, &chunk->seal);
    codec_bytes(codec, &chunk->state);
    codec->failed |= (chunk->start_offset | chunk->next_offset | chunk->high_watermark) > INT64_MAX;
}

void moves_init(struct mover *moves, struct broker *broker, struct cluster *cluster)
{
    *moves = (struct mover){.broker = broker, .cluster = cluster};
    list_init(&moves->handovers);
    list_init(&moves->intakes);
    cluster->peers.handlers[WIRE_FETCH] = (struct rpc_handler){serve_fetch, moves};
    cluster->peers.handlers[WIRE_CONFIRM] = (struct rpc_handler){serve_confirm, moves};
}

static void on_applied(struct proposal *proposal, UNUSED enum meta_result result,
                       UNUSED const struct topic_config *topic)
{
    CONTAINER_OF(proposal, struct move_end, proposal)->is_proposing = false;
}

void move_propose(struct move_end *end, enum meta_command_kind kind, uint64_t lineage_start)
{
    struct cluster *cluster = end->moves->cluster;
    uint64_t now_ms = host_steady_ms(cluster->host);
    if (end->is_proposing || now_ms < end->propose_ms)
        return;
    struct meta_command command = {kind, .move = {end->id, .placement = end->placement}};
    command.move.placement.lineage_start = lineage_start;
    end->is_proposing = true;
    end->propose_ms = now_ms + PROPOSE_EVERY_MS;
    end->proposal.done = on_applied;
    consensus_propose(cluster->consensus, &command, &end->proposal);
}

struct move_end *move_find(const struct list *ends, struct partition_id id)
{
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): one that is freed has left the list */
    LIST_EACH (link, ends) {
        struct move_end *end = CONTAINER_OF(link, struct move_end, link);
        if (!end->is_over && partition_id_equal(end->id, id))
            return end;
    }
    return NULL;
}

static void end_those_over(struct mover *moves, struct list *ends, const struct role *role)
{
    LIST_EACH (link, ends) {
        struct move_end *end = CONTAINER_OF(link, struct move_end, link);
        const struct placement *placement = placement_of(moves->cluster->catalogue, end->id);
        if (!end->is_over && (!placement || placement->move_id != end->placement.move_id)) {
            end->is_over = true;
            role->end(end, placement);
        }
        if (end->is_over && !end->is_proposing) {
            list_remove(link);
            free(end);
        }
    }
}

uint64_t moves_poll(struct mover *moves)
{
    static const struct role source = {handover_poll, handover_end};
    static const struct role target = {intake_poll, intake_end};
    const struct catalogue *catalogue = moves->broker->catalogue;
    if (!catalogue || moves->broker->failed)
        return NEVER;
    end_those_over(moves, &moves->handovers, &source);
    end_those_over(moves, &moves->intakes, &target);

    uint64_t wake_ms = NEVER;
    ARRAY_EACH (id, &catalogue->moves) {
        const struct placement *placement = placement_of(catalogue, *id);
        bool is_source = placement->owner == moves->broker->self;
        if (placement->copies.count || (!is_source && placement->target != moves->broker->self))
            continue;
        struct list *ends = is_source ? &moves->handovers : &moves->intakes;
        struct move_end *end = move_find(ends, *id);
        if (!end) {
            end = is_source ? handover_new() : &NEW(struct intake)->end;
            *end = (struct move_end){moves, .id = *id, .placement = *placement};
            list_append(ends, &end->link);
        }
        uint64_t end_ms = (is_source ? &source : &target)
                              ->poll(end, placement, host_steady_ms(moves->broker->host));
        wake_ms = MIN(wake_ms, end_ms);
    }
    return wake_ms;
}

void moves_free(struct mover *moves)
{
    buffer_free(&moves->batches);
    buffer_free(&moves->objects);
    LIST_EACH (link, &moves->handovers)
        free(CONTAINER_OF(link, struct move_end, link));
    LIST_EACH (link, &moves->intakes)
        free(CONTAINER_OF(link, struct move_end, link));
}
