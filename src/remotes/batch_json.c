#include "remotes/batch_json.h"

#include "base/json_put.h"
#include "base/json_scan.h"
#include "base/utf8.h"
#include "broker/produce/packer.h"

#define BODY_BYTES_MAX (960 * KIB)
/* Far below what any target's parser stops at. A deeper payload goes as base64. */
#define EMBEDDED_DEPTH_MAX 500

void outgoing_read(const struct shipment *shipment, outgoing_list *list)
{
    const struct consignment *consignment = shipment->consignments.items;
    struct slice distances = buffer_slice(&consignment->distances);
    struct packed_batch packed;
    list->count = 0;
    for (size_t at = 0; packer_next_batch(&consignment->batches, &at, &packed);) {
        for (uint32_t i = 0; i < batch_header_of(packed.batch).count; i++) {
            struct outgoing item;
            uint64_t distance;
            if (!link_command_take_number(&distances, &distance) ||
                !batch_record(packed.batch, i, &item.record))
                continue;
            item.offset = shipment->progress.offset - distance;
            *ARRAY_PUSH(list) = item;
        }
    }
}

static struct slice origins_of(const struct record *record)
{
    struct slice name;
    struct slice value;
    for (struct slice rest = record->headers; record_take_header(&rest, &name, &value);) {
        if (slice_is(name, ORIGIN_HEADER))
            return value;
    }
    return (struct slice){0};
}

static bool lists(struct slice origins, uint64_t cluster_id)
{
    for (uint64_t id; origins.size;) {
        if (topic_id_parse(slice_trim(slice_cut(&origins, ',')), &id) && id == cluster_id)
            return true;
    }
    return false;
}

/* A parser drops the space around a value, and may take a null for no payload. */
static bool survives_as_json(struct slice payload)
{
    return payload.size && (unsigned char)payload.data[0] > ' ' &&
           (unsigned char)payload.data[payload.size - 1] > ' ' && !slice_is(payload, "null") &&
           json_scan_is_valid(payload, EMBEDDED_DEPTH_MAX);
}

/* `stamp` is this cluster's id, where the target takes the servers' own headers. */
static void put_headers(struct buffer *out, const struct record *record, struct slice origins,
                        const char *stamp)
{
    const char *before = ",\"headers\":{";
    size_t size_before = out->size;
    struct slice name;
    struct slice value;
    for (struct slice rest = record->headers; record_take_header(&rest, &name, &value);) {
        if (slice_is(name, ORIGIN_HEADER) || (!stamp && slice_starts_with(name, SLICE("leat-"))))
            continue;
        buffer_put_text(out, before);
        json_put_string(out, name);
        buffer_put_char(out, ':');
        json_put_string(out, value);
        before = ",";
    }
    if (stamp) {
        buffer_put_text(out, before);
        buffer_put_text(out, "\"" ORIGIN_HEADER "\":\"");
        for (uint64_t id; origins.size;) {
            if (topic_id_parse(slice_trim(slice_cut(&origins, ',')), &id) &&
                strcmp(topic_id_format(id).digits, stamp) != 0)
                buffer_printf(out, "%s,", topic_id_format(id).digits);
        }
        buffer_put_text(out, stamp);
        buffer_put_char(out, '"');
    }
    if (out->size > size_before)
        buffer_put_char(out, '}');
}

static void put_message(struct buffer *out, const struct outgoing *item, struct slice origins,
                        const struct target *target, const char *own_id)
{
    const struct record *record = &item->record;
    buffer_put_text(out, out->size ? ",{" : "{\"messages\":[{");
    if (record->is_tombstone) {
        buffer_put_text(out, "\"tombstone\":true");
    } else if (survives_as_json(record->payload)) {
        buffer_put_text(out, "\"payload\":");
        buffer_put(out, record->payload);
    } else {
        json_put_base64_field(out, "payload", record->payload);
    }
    if (record->key.size && utf8_is_valid(record->key)) {
        buffer_put_text(out, ",\"key\":");
        json_put_string(out, record->key);
    } else if (record->key.size) {
        buffer_put_char(out, ',');
        json_put_base64_field(out, "key", record->key);
    }
    if (target->cluster_id)
        put_headers(out, record, origins, target->takes_streams ? own_id : NULL);
    if (target->cluster_id && record->due_ms) {
        buffer_put_text(out, ",\"deliver_at_ms\":");
        buffer_put_decimal(out, record->due_ms);
    }
    if (target->takes_streams) {
        buffer_put_text(out, ",\"sequence\":");
        buffer_put_decimal(out, item->offset);
    }
    buffer_put_char(out, '}');
}

size_t batch_json_put(struct buffer *body, const struct outgoing *items, size_t count,
                      const struct target *target, uint64_t own_cluster_id)
{
    struct topic_id_text own_id = topic_id_format(own_cluster_id);
    size_t taken = 0;
    for (; taken < count; taken++) {
        const struct record *record = &items[taken].record;
        struct slice origins = origins_of(record);
        size_t size_before = body->size;
        if ((target->cluster_id && lists(origins, target->cluster_id)) ||
            (record->is_tombstone && !target->takes_streams))
            continue;
        put_message(body, &items[taken], origins, target, own_id.digits);
        if (size_before && body->size + strlen("]}") > BODY_BYTES_MAX) {
            body->size = size_before;
            break;
        }
    }
    if (body->size)
        buffer_put_text(body, "]}");
    return taken;
}
