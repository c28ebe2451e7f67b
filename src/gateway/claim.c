#include "gateway/claim.h"

#include "base/memory.h"
#include "gateway/settle.h"

/* Of silence from the owner. One that is busy answering earlier claims gets longer. */
#define PATIENCE_MS 500
#define PINNED_PATIENCE_MS 2000
#define BUSY_PATIENCE_MS 10000
/* So does one whose messages came too late, for this long. Else a message that is long on its way
 * would be given back every time. */
#define LATENESS_KEPT_MS 60000
/* An answer that comes after the seeker has gone on is given back, if it comes within this. */
#define LIFE_MS 30000
#define EXPECTED_BYTES_MAX (NETWORK_UNSENT_BYTES_MAX / 2)

struct claim {
    struct rpc rpc;
    struct gateway *gateway;
    struct claim_line *line;
    struct seeker *seeker; /* NULL once that has gone on. */
    struct source source;
    size_t expected_bytes;
    uint64_t sent_ms;
    struct timer patience;
};

static struct claim_line *line_to(struct gateway *gateway, uint32_t owner)
{
    ARRAY_EACH (line, &gateway->claim_lines) {
        if ((*line)->owner == owner)
            return *line;
    }
    struct claim_line *line = *ARRAY_PUSH(&gateway->claim_lines) = NEW(struct claim_line);
    line->owner = owner;
    list_init(&line->queue);
    return line;
}

void claim_lines_free(struct gateway *gateway)
{
    ARRAY_EACH (line, &gateway->claim_lines)
        free(*line);
    ARRAY_FREE(&gateway->claim_lines);
}

void claim_drop(struct seeker *seeker)
{
    struct claim *claim = seeker->claim;
    if (!claim)
        return;
    timers_cancel(&claim->gateway->timers, &claim->patience);
    claim->seeker = NULL;
    seeker->claim = NULL;
}

static uint64_t patience_ms(const struct seeker *seeker)
{
    return seeker->command->partition == ANY_PARTITION ? PATIENCE_MS : PINNED_PATIENCE_MS;
}

static void on_patience_ended(struct timer *timer)
{
    struct claim *claim = CONTAINER_OF(timer, struct claim, patience);
    struct seeker *seeker = claim->seeker;
    const struct claim_line *line = claim->line;
    uint64_t now_ms = host_steady_ms(claim->gateway->host);
    uint64_t until_ms = line->answered_ms + patience_ms(seeker);
    if (now_ms < line->slow_until_ms)
        until_ms = MAX(until_ms, claim->sent_ms + 2 * line->slow_answer_ms);
    until_ms = MIN(until_ms, claim->sent_ms + BUSY_PATIENCE_MS);
    if (now_ms < until_ms) {
        timers_set(&claim->gateway->timers, timer, until_ms);
        return;
    }
    claim_drop(seeker);
    seeker_take_claimed(seeker, line->owner, BROKER_NO_ANSWER, NULL, 0);
}

static size_t expected_bytes(const struct seeker *seeker)
{
    size_t largest = gateway_largest_message(seeker->gateway, seeker->command->topic_id);
    return MIN(seeker->command->max * largest, CONSUME_FILL_BYTES + largest);
}

static void on_answer(struct rpc *rpc, const struct slice *answer);

static bool send(struct seeker *seeker, struct claim_line *line)
{
    struct gateway *gateway = seeker->gateway;
    struct claim *claim = NEW(struct claim);
    struct codec codec = gateway_write(gateway);
    *claim = (struct claim){{.done = on_answer},
                            gateway,
                            line,
                            seeker,
                            seeker_source(seeker),
                            expected_bytes(seeker),
                            host_steady_ms(gateway->host),
                            {.fire = on_patience_ended}};
    wish_code(&codec, &(struct wish){seeker_source(seeker), seeker->command->max,
                                     seeker->command->visibility_ms});
    if (!rpc_call(&claim->rpc, cluster_peer(gateway->cluster, line->owner), WIRE_CLAIM,
                  buffer_slice(codec.out), LIFE_MS)) {
        free(claim);
        return false;
    }
    seeker->claim = claim;
    line->expected_bytes += claim->expected_bytes;
    timers_set(&gateway->timers, &claim->patience, claim->sent_ms + patience_ms(seeker));
    return true;
}

static void send_queued(struct claim_line *line)
{
    for (struct list *link;
         line->expected_bytes < EXPECTED_BYTES_MAX && (link = list_take_first(&line->queue));) {
        struct seeker *seeker = CONTAINER_OF(link, struct seeker, link);
        if (!send(seeker, line))
            seeker_take_claimed(seeker, line->owner, BROKER_OWNER_DOWN, NULL, 0);
    }
}

static void note_pace(struct claim_line *line, uint64_t took_ms)
{
    if (line->answered_ms >= line->slow_until_ms)
        line->slow_answer_ms = 0;
    if (took_ms >= MAX(PATIENCE_MS, line->slow_answer_ms)) {
        line->slow_answer_ms = took_ms;
        line->slow_until_ms = line->answered_ms + LATENESS_KEPT_MS;
    }
}

static void on_answer(struct rpc *rpc, const struct slice *answer)
{
    struct claim *claim = CONTAINER_OF(rpc, struct claim, rpc);
    struct gateway *gateway = claim->gateway;
    struct claim_line *line = claim->line;
    struct seeker *seeker = claim->seeker;
    struct codec codec = {.in = answer ? *answer : SLICE("")};
    enum broker_result result = BROKER_OK;
    gateway_code_result(&codec, &result);
    if (!gateway->messages)
        gateway->messages = memory_zeroed(CONSUME_MESSAGES_MAX, sizeof *gateway->messages);
    struct message *messages = gateway->messages;
    size_t count = 0;
    while (count < CONSUME_MESSAGES_MAX && delivery_take(&codec, &messages[count]))
        count++;

    size_t taken = 0;
    if (seeker) {
        claim_drop(seeker);
        taken = seeker_take_claimed(seeker, line->owner, result, messages, count);
    }
    if (taken < count)
        settle_give_back(gateway, claim->source, messages + taken, count - taken);
    line->answered_ms = host_steady_ms(gateway->host);
    if (count)
        note_pace(line, line->answered_ms - claim->sent_ms);
    line->expected_bytes -= claim->expected_bytes;
    free(claim);
    send_queued(line);
}

bool claim_start(struct seeker *seeker, uint32_t owner)
{
    struct claim_line *line = line_to(seeker->gateway, owner);
    if (line->expected_bytes < EXPECTED_BYTES_MAX)
        return send(seeker, line);
    list_append(&line->queue, &seeker->link);
    return true;
}
