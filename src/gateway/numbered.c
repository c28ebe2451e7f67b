/* numbered.c: takes another cluster's numbered records to their partitions, a parcel for each. */
#include "base/memory.h"
#include "gateway/gateway.h"
#include "gateway/parcel.h"

struct part {
    struct parcel parcel;
    struct delivery *delivery;
    struct buffer distances;
};

struct delivery {
    struct produce_command *command;
    size_t open_count;
    enum broker_result result;
};

static void leave(struct delivery *delivery)
{
    if (--delivery->open_count)
        return;
    struct produce_command *command = delivery->command;
    enum broker_result result = delivery->result;
    free(delivery);
    bool is_lasting = result == BROKER_OK || result == BROKER_NO_TOPIC ||
                      result == BROKER_NO_SPACE || result == BROKER_FULL;
    command->done(command, is_lasting ? result : BROKER_IN_DOUBT);
}

static void on_back(struct parcel *parcel, enum broker_result result)
{
    struct part *part = CONTAINER_OF(parcel, struct part, parcel);
    struct delivery *delivery = part->delivery;
    delivery->result = MAX(delivery->result, result);
    ARRAY_FREE(&parcel->duplicates);
    buffer_free(&part->distances);
    free(part);
    leave(delivery);
}

void gateway_produce_numbered(struct gateway *gateway, struct produce_command *command,
                              uint64_t stream, const uint64_t *numbers,
                              const struct receipt *receipts, size_t count)
{
    const struct buffer *batches = command->batches;
    uint64_t end = numbers[count - 1] + 1;
    struct delivery *delivery = NEW(struct delivery);
    *delivery = (struct delivery){command, 1, BROKER_OK};
    struct packed_batch first;
    for (size_t start = 0, at = 0; packer_next_batch(batches, &at, &first); start = at) {
        struct packed_batch next;
        for (size_t ahead = at; packer_next_batch(batches, &ahead, &next) &&
                                partition_id_equal(next.partition, first.partition);)
            at = ahead;
        struct part *part = NEW(struct part);
        *part = (struct part){{.done = on_back}, .delivery = delivery};
        for (size_t i = 0; i < count; i++) {
            if (receipts[i].partition == first.partition.index)
                link_command_put_number(&part->distances, end - numbers[i]);
        }
        delivery->open_count++;
        parcel_send(gateway, &part->parcel, first.partition,
                    &(struct buffer){batches->data + start, at - start, 0},
                    (struct numbering){stream, end, buffer_slice(&part->distances)});
    }
    leave(delivery);
}
