/* push.c: the leader's end. A frame has a chunk of every partition that has news for one node, so
 * they share that node's sync. */
#include "base/memory.h"
#include "replication/parts.h"

/* A follower whose disk takes longer leaves the in-sync set. */
#define LIVE_PATIENCE_MS 3000
#define BULK_PATIENCE_MS 10000
/* More would push each other out of the cache. */
#define READS_AT_ONCE 3

struct sent_chunk {
    struct partition_id partition;
    uint64_t id;
};

struct relay_frame {
    struct rpc rpc;
    struct partner *partner;
    enum lane_kind kind;
    ARRAY(struct sent_chunk) chunks;
};

/* NULL if that chunk's session is over. */
static struct follower *sender_of(const struct partner *partner, const struct sent_chunk *chunk)
{
    const struct partition *partition =
        broker_partition(partner->replicator->broker, chunk->partition);
    struct follower *follower = partition && partition->lead
                                    ? follower_find(partition->lead, partner->contact->member)
                                    : NULL;
    return follower && follower->chunk_id == chunk->id ? follower : NULL;
}

static void on_answer(struct rpc *rpc, const struct slice *bytes)
{
    struct relay_frame *frame = CONTAINER_OF(rpc, struct relay_frame, rpc);
    struct partner *partner = frame->partner;
    struct broker *broker = partner->replicator->broker;
    struct codec codec = {.in = bytes ? *bytes : SLICE("")};
    partner->frames_out[frame->kind]--;
    pulse_take(&codec, partner, &(struct pulse){0});

    ARRAY_EACH (chunk, &frame->chunks) {
        struct relay_receipt receipt = {0};
        relay_code_receipt(&codec, &receipt);
        struct follower *follower = broker->failed ? NULL : sender_of(partner, chunk);
        if (follower)
            follower_take_receipt(follower, codec.failed ? &(struct relay_receipt){0} : &receipt);
    }
    links_commit(broker);
    ARRAY_FREE(&frame->chunks);
    free(frame);
}

static void fill(struct relay_frame *frame, struct buffer *out, size_t bytes_wanted)
{
    unsigned reads = 0;
    LIST_EACH (link, &frame->partner->contact->lanes[frame->kind].followers) {
        struct follower *follower = CONTAINER_OF(link, struct follower, queued);
        bool may_read = reads < READS_AT_ONCE;
        if (out->size >= bytes_wanted || (!may_read && frame->kind == LANE_BULK))
            return;
        if (!may_read && follower->phase == SESSION_COPYING)
            continue;
        if (follower_take_chunk(follower, out, bytes_wanted - out->size))
            *ARRAY_PUSH(&frame->chunks) =
                (struct sent_chunk){follower->lead->partition->log.id, follower->chunk_id};
        else
            reads++;
    }
}

/* False if there was nothing that could be sent yet. */
static bool send_frame(struct partner *partner, enum lane_kind kind)
{
    struct replicator *replicator = partner->replicator;
    uint64_t cap = kind == LANE_BULK ? partner->bytes_wanted : 0;
    struct buffer *out = replicator_write(replicator).out;
    struct relay_frame *frame = NEW(struct relay_frame);
    *frame = (struct relay_frame){{.done = on_answer}, partner, .kind = kind};
    fill(frame, out, MIN(replicator->broker->limits.block_bytes / 4 * 3, cap ? cap : SIZE_MAX));
    if (frame->chunks.count == 0) {
        free(frame);
        return false;
    }
    partner->frames_out[kind]++;
    if (!rpc_call(&frame->rpc, cluster_peer(replicator->cluster, partner->contact->member),
                  kind == LANE_LIVE ? WIRE_RELAY : WIRE_BULK_RELAY, buffer_slice(out),
                  kind == LANE_LIVE ? LIVE_PATIENCE_MS : BULK_PATIENCE_MS))
        on_answer(&frame->rpc, NULL);
    return true;
}

static uint64_t push_lane(struct partner *partner, enum lane_kind kind, uint64_t now_ms)
{
    /* The next live frame travels while the follower syncs the last. */
    static const unsigned frames_max[LANE_KINDS] = {2, 1};
    struct lane_queue *queue = &partner->contact->lanes[kind];
    while (!list_is_empty(&queue->followers)) {
        uint64_t due_ms = MAX(queue->due_ms, kind == LANE_BULK ? partner->pause_until_ms : 0);
        if (partner->frames_out[kind] == frames_max[kind])
            return NEVER;
        if (now_ms < due_ms)
            return due_ms;
        if (!send_frame(partner, kind))
            return now_ms + COLD_RETRY_MS;
    }
    queue->due_ms = NEVER;
    return NEVER;
}

uint64_t replicator_push(struct replicator *replicator)
{
    struct broker *broker = replicator->broker;
    if (broker->failed || (list_is_empty(&broker->leads) && !broker->has_lead_news))
        return NEVER;
    uint64_t now_ms = host_steady_ms(broker->host);
    uint64_t wake_ms = NEVER;
    ARRAY_EACH (partner, &replicator->partners) {
        for (int kind = 0; kind < LANE_KINDS; kind++) {
            uint64_t lane_ms = push_lane(*partner, kind, now_ms);
            wake_ms = MIN(wake_ms, lane_ms);
        }
    }
    /* This poll may have left the next one something to decide, or a repair to begin. */
    bool has_begun = !list_is_empty(&broker->repairs) && !replicator->mender.is_busy;
    return has_begun ? 0 : broker->has_lead_news ? MIN(wake_ms, now_ms + 1) : wake_ms;
}
