#include "broker/shipment.h"

#include "base/memory.h"
#include "broker/broker.h"
#include "broker/lead.h"

static uint64_t stream_of(const struct cursor *cursor)
{
    /* Port ids are random, and an odd factor keeps the small numbers apart. */
    uint64_t source = (uint64_t)cursor->source->lineage << 32 | cursor->source->log.id.index;
    return cursor->port_id + source * 0x9e3779b97f4a7c15;
}

static void pack(struct shipment *shipment, struct packer *packer, const uint64_t *offsets)
{
    for (const struct chain *chain = packer->chains; chain < packer->chains + packer->chain_count;
         chain++) {
        struct consignment *consignment = ARRAY_PUSH(&shipment->consignments);
        *consignment = (struct consignment){.partition = chain->partition};
        uint16_t index = chain->first;
        do {
            link_command_put_number(&consignment->distances,
                                    shipment->progress.offset - offsets[index]);
            index = packer->next[index];
        } while (index);
    }
    packer_pack(packer, NULL, NULL);

    size_t start = 0;
    ARRAY_EACH (consignment, &shipment->consignments) {
        struct packed_batch packed;
        for (size_t at = start; packer_next_batch(&packer->batches, &at, &packed) &&
                                partition_id_equal(packed.partition, consignment->partition);
             start = at)
            buffer_put(&consignment->batches,
                       (struct slice){packer->batches.data + start, at - start});
    }
    shipment->bytes = packer->batches.size;
}

void shipment_begin(struct cursor *cursor, const struct progress *progress, struct packer *packer,
                    const uint64_t *offsets)
{
    struct broker *broker = cursor->source->topic->broker;
    struct shipment *shipment = cursor->shipment = NEW(struct shipment);
    *shipment = (struct shipment){stream_of(cursor), *progress, .broker = broker, .cursor = cursor};
    pack(shipment, packer, offsets);

    cursor->reach = MAX(cursor->reach, progress->offset);
    struct change change = cursor_change(cursor);
    broker_record(cursor->source, &change);
    shipment->sequence = broker->journal.last_sequence;
    broker->links.shipped_bytes += shipment->bytes;
    list_append(&broker->links.shipments, &shipment->link);
}

struct shipment *shipment_take(struct broker *broker)
{
    LIST_EACH (link, &broker->links.shipments) {
        struct shipment *shipment = CONTAINER_OF(link, struct shipment, link);
        struct partition *source = shipment->cursor ? shipment->cursor->source : NULL;
        if (shipment->sequence > broker->journal.durable_sequence)
            break;
        list_remove(link);
        /* One that could wait for long would use up all links' room. */
        if (!source || lead_is_below_floor(source))
            shipment_end(shipment, false);
        else if (shipment->sequence <= lead_durable_sequence(source))
            return shipment;
        else
            list_append(&source->lead->shipments, link);
    }
    return NULL;
}

void shipments_release(struct partition *source, struct list *waiting)
{
    LIST_EACH (link, waiting) {
        if (CONTAINER_OF(link, struct shipment, link)->sequence > lead_durable_sequence(source) &&
            !lead_is_below_floor(source))
            break;
        list_remove(link);
        list_append(&source->topic->broker->links.shipments, link);
    }
}

void shipments_call_off(struct partition *source, struct list *waiting)
{
    ARRAY_EACH (member, &source->cursors.members) {
        struct cursor *cursor = *member;
        if (cursor->shipment)
            cursor->shipment->cursor = NULL;
        cursor->shipment = NULL;
    }
    LIST_EACH (link, waiting)
        shipment_end(CONTAINER_OF(link, struct shipment, link), false);
}

void shipment_unload(struct shipment *shipment)
{
    ARRAY_EACH (consignment, &shipment->consignments) {
        buffer_free(&consignment->batches);
        buffer_free(&consignment->distances);
    }
    ARRAY_FREE(&shipment->consignments);
    shipment->broker->links.shipped_bytes -= shipment->bytes;
    shipment->bytes = 0;
}

void shipment_end(struct shipment *shipment, bool is_stored)
{
    struct cursor *cursor = shipment->cursor;
    if (cursor) {
        cursor->shipment = NULL;
        if (is_stored)
            cursor_write(cursor, &shipment->progress, host_steady_ms(shipment->broker->host));
        links_resume(cursor);
    }
    shipment_unload(shipment);
    list_remove(&shipment->link);
    free(shipment);
}

void shipments_free(struct broker *broker)
{
    LIST_EACH (link, &broker->links.shipments)
        shipment_end(CONTAINER_OF(link, struct shipment, link), false);
}
