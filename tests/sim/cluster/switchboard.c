#include "sim/cluster/switchboard.h"

#include "base/host.h"
#include "base/list.h"
#include "base/memory.h"
#include "format/wire.h"
#include "sim/seeds.h"

struct frame {
    struct list link;
    uint64_t due_ms;
    size_t size;
    char bytes[];
};

/* One end. */
struct channel {
    struct socket *socket;
    struct channel *other; /* NULL once that is freed. */
    size_t other_index;
    void *context;     /* NULL until it is accepted. */
    struct list inbox; /* Oldest first. */
    uint64_t last_ms;
    uint64_t end_ms; /* When its node learns that no more will come, or NEVER. */
    bool is_closed;
};

static uint64_t draw(struct switchboard *board, uint64_t bound)
{
    return prng_below(&board->prng, bound);
}

static bool happens(struct switchboard *board, uint64_t odds)
{
    return odds && prng_one_in(&board->prng, odds);
}

static uint64_t arrival_ms(struct channel *to, uint64_t delay_ms)
{
    struct switchboard *board = to->socket->board;
    uint64_t due_ms = *board->now_ms + draw(board, delay_ms + 1);
    to->last_ms = MAX(to->last_ms, due_ms);
    to->socket->due_ms = MIN(to->socket->due_ms, to->last_ms);
    return to->last_ms;
}

static void end_stream(struct channel *to, uint64_t delay_ms)
{
    if (to && to->end_ms == NEVER)
        to->end_ms = arrival_ms(to, delay_ms);
}

static void drop_frames_after(struct channel *to, uint64_t kept)
{
    uint64_t seen = 0;
    LIST_EACH (link, &to->inbox) {
        if (++seen <= kept)
            continue;
        list_remove(link);
        free(CONTAINER_OF(link, struct frame, link));
    }
}

static void sever(struct channel *to, uint64_t delay_ms)
{
    if (!to)
        return;
    drop_frames_after(to, draw(to->socket->board, 4));
    end_stream(to, delay_ms);
}

static struct channel *add_end(struct socket *socket, size_t other_index)
{
    struct channel *channel = *ARRAY_PUSH(&socket->channels) = NEW(struct channel);
    *channel = (struct channel){socket, .other_index = other_index, .end_ms = NEVER};
    list_init(&channel->inbox);
    return channel;
}

static struct channel *dial(struct network *network, const char *address, void *context)
{
    struct socket *socket = CONTAINER_OF(network, struct socket, network);
    struct switchboard *board = socket->board;
    size_t index = (size_t)(address[1] - '1');
    EXPECT(index < SOCKETS_MAX, "a node dials \"%s\"", address);
    struct channel *channel = add_end(socket, index);
    channel->context = context;
    if (!board->sockets[index].is_plugged) {
        end_stream(channel, board->delay_ms);
        return channel;
    }
    channel->other = add_end(&board->sockets[index], (size_t)(socket - board->sockets));
    channel->other->other = channel;
    return channel;
}

static bool is_answer(struct slice frame)
{
    struct wire_head head = {0};
    wire_code_head(&(struct codec){.in = frame}, &head);
    return head.kind == WIRE_ANSWER;
}

static void send_frame(UNUSED struct network *network, struct channel *channel, struct slice head,
                       struct slice body)
{
    struct switchboard *board = channel->socket->board;
    struct channel *to = channel->other;
    EXPECT(!channel->is_closed, "a node sends on a channel that is closed");
    if (!to || to->is_closed || to->end_ms != NEVER)
        return;
    if (is_answer(head) && happens(board, board->lost_answer_odds)) {
        end_stream(to, board->delay_ms);
        sever(channel, board->delay_ms);
        return;
    }
    struct frame *frame = memory_zeroed(1, sizeof *frame + head.size + body.size);
    frame->due_ms =
        arrival_ms(to, happens(board, board->stall_odds) ? STALL_MS_MAX : board->delay_ms);
    frame->size = head.size + body.size;
    memcpy(frame->bytes, head.data, head.size);
    if (body.size)
        memcpy(frame->bytes + head.size, body.data, body.size);
    list_append(&to->inbox, &frame->link);
}

static void close_channel(UNUSED struct network *network, struct channel *channel)
{
    channel->is_closed = true;
    end_stream(channel->other, channel->socket->board->delay_ms);
}

static void free_closed(struct socket *socket)
{
    size_t kept = 0;
    ARRAY_EACH (item, &socket->channels) {
        struct channel *channel = *item;
        if (!channel->is_closed) {
            socket->channels.items[kept++] = channel;
            continue;
        }
        if (channel->other)
            channel->other->other = NULL;
        drop_frames_after(channel, 0);
        free(channel);
    }
    socket->channels.count = kept;
}

static uint64_t next_due_ms(const struct channel *channel)
{
    if (channel->is_closed || channel->socket->is_deaf_to[channel->other_index])
        return NEVER;
    const struct frame *frame = LIST_FIRST_OF(&channel->inbox, struct frame, link);
    return frame ? frame->due_ms : channel->end_ms;
}

static void deliver_next(struct channel *channel)
{
    struct socket *socket = channel->socket;
    struct network_listener *listener = socket->network.listener;
    if (list_is_empty(&channel->inbox) || !listener) {
        close_channel(NULL, channel);
        if (channel->context && listener)
            listener->on_close(channel->context, "the channel broke");
        return;
    }
    struct frame *frame = CONTAINER_OF(list_take_first(&channel->inbox), struct frame, link);
    if (!channel->context)
        channel->context = listener->on_accept(listener, channel);
    socket->board->tap(socket->board, (size_t)(socket - socket->board->sockets),
                       (struct slice){frame->bytes, frame->size});
    listener->on_frame(channel->context, frame->bytes, frame->size);
    free(frame);
}

bool socket_deliver(struct socket *socket)
{
    uint64_t now_ms = *socket->board->now_ms;
    size_t count = socket->channels.count;
    bool has_delivered = false;
    if (now_ms < socket->due_ms)
        return false;
    for (size_t i = 0, first = draw(socket->board, count + 1); i < count; i++) {
        struct channel *channel = socket->channels.items[(first + i) % count];
        for (; next_due_ms(channel) <= now_ms; has_delivered = true)
            deliver_next(channel);
    }
    free_closed(socket);
    socket->due_ms = NEVER;
    ARRAY_EACH (channel, &socket->channels) {
        uint64_t due_ms = next_due_ms(*channel);
        socket->due_ms = MIN(socket->due_ms, due_ms);
    }
    return has_delivered;
}

void socket_unplug(struct socket *socket, bool is_power_cut)
{
    socket->is_plugged = false;
    socket->board->has_broken = true;
    ARRAY_EACH (item, &socket->channels) {
        struct channel *channel = *item;
        if (is_power_cut)
            sever(channel->other, STALL_MS_MAX);
        else
            end_stream(channel->other, socket->board->delay_ms);
        channel->is_closed |= !channel->context;
    }
}

void socket_drop_sent(struct socket *socket)
{
    ARRAY_EACH (channel, &socket->channels) {
        if ((*channel)->other)
            drop_frames_after((*channel)->other, 0);
    }
}

void socket_break_channel(struct socket *socket)
{
    if (socket->channels.count == 0)
        return;
    struct channel *channel = socket->channels.items[draw(socket->board, socket->channels.count)];
    socket->board->has_broken = true;
    sever(channel, socket->board->delay_ms);
    sever(channel->other, STALL_MS_MAX);
}

void switchboard_cut(struct switchboard *board, size_t from, size_t to)
{
    board->sockets[to].is_deaf_to[from] = true;
    board->is_cut = true;
}

void switchboard_heal(struct switchboard *board)
{
    board->is_cut = false;
    for (struct socket *socket = board->sockets; socket < board->sockets + SOCKETS_MAX; socket++) {
        memset(socket->is_deaf_to, 0, sizeof socket->is_deaf_to);
        socket->due_ms = 0;
    }
}

void switchboard_init(struct switchboard *board, uint64_t seed, const uint64_t *now_ms)
{
    *board = (struct switchboard){.prng = {seed}, .now_ms = now_ms};
    for (size_t i = 0; i < SOCKETS_MAX; i++)
        board->sockets[i] =
            (struct socket){{NULL, dial, send_frame, close_channel}, .board = board};
}

void switchboard_free(struct switchboard *board)
{
    for (struct socket *socket = board->sockets; socket < board->sockets + SOCKETS_MAX; socket++) {
        free_closed(socket);
        EXPECT(socket->channels.count == 0, "a node has left a channel open");
        ARRAY_FREE(&socket->channels);
    }
}
