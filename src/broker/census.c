#include "broker/census.h"

#include <stdio.h>

#include "broker/broker.h"
#include "broker/copies/lead.h"
#include "broker/groups/group.h"
#include "format/codec.h"

static void code_partition(struct codec *codec, uint32_t *index, struct partition_census *partition,
                           uint64_t *port_count)
{
    *index = codec_below(codec, *index, TOPIC_PARTITIONS_MAX);
    codec_number(codec, &partition->segments);
    codec_number(codec, &partition->start_offset);
    codec_number(codec, &partition->next_offset);
    codec_number(codec, &partition->high_watermark);
    codec_number(codec, &partition->size_bytes);
    codec_number(codec, &partition->oldest_ms);
    codec_number(codec, &partition->ack_frontier);
    codec_number(codec, &partition->unacked);
    codec_number(codec, &partition->offloaded_bytes);
    codec_flag(codec, &partition->doubts_end);
    struct slice fault = slice_of(partition->offload_fault);
    codec_bytes(codec, &fault);
    if (!codec->out)
        (void)snprintf(partition->offload_fault, sizeof partition->offload_fault, "%.*s",
                       SLICE_PRINT(fault));
    codec_number(codec, port_count);
}

static void code_port(struct codec *codec, struct port_census *port, uint64_t *version_count)
{
    codec_id(codec, &port->id);
    for (int fate = 0; fate < FATE_COUNT; fate++)
        codec_number(codec, &port->account.fates[fate]);
    codec_number(codec, &port->account.lag_messages);
    codec_number(codec, &port->account.lag_ms);
    codec_bytes(codec, &port->block_reason);
    codec_number(codec, &port->block_offset);
    codec_number(codec, version_count);
}

static void code_use(struct codec *codec, struct version_use *use)
{
    codec_id(codec, &use->id);
    codec_flag(codec, &use->has_messages);
}

static void put_port(struct codec *codec, struct cursor *cursor)
{
    struct port_census port = {cursor->port_id, accounts_of_cursor(cursor),
                               .block_reason = slice_of(cursor->block ? cursor->block->reason : ""),
                               .block_offset = cursor->written.offset};
    uint64_t count = 0;
    ARRAY_EACH (plan, &cursor->plans)
        count += !cursor_has_finished(cursor, plan);
    code_port(codec, &port, &count);
    ARRAY_EACH (plan, &cursor->plans) {
        if (!cursor_has_finished(cursor, plan))
            code_use(codec,
                     &(struct version_use){plan->version_id,
                                           plan->end > MAX(plan->first, cursor->durable.offset)});
    }
}

uint64_t census_ack_frontier(const struct partition *partition)
{
    uint64_t offset = groups_frontier(partition);
    return MAX(MIN(offset, partition->log.high_watermark), partition->log.start_offset);
}

/* With all ports, or else with those that are listed. */
static void put_partitions(struct buffer *out, const struct topic *topic, bool with_ports,
                           const uint64_t *port_ids, size_t id_count)
{
    struct codec codec = {.out = out};
    ARRAY(struct cursor *) cursors = {0};
    ARRAY_EACH (member, &topic->partitions) {
        const struct partition *partition = *member;
        const struct log *log = &partition->log;
        if (!partition_is_owned(partition))
            continue;
        uint32_t index = log->id.index;
        cursors.count = 0;
        for (size_t i = 0; i < (with_ports ? partition->linked_cursors.count : id_count); i++) {
            struct cursor *cursor = with_ports ? partition->linked_cursors.items[i]
                                               : cursor_find(partition, port_ids[i]);
            if (cursor && cursor->link)
                *ARRAY_PUSH(&cursors) = cursor;
        }
        uint64_t port_count = cursors.count;
        struct partition_census figures = {
            true,
            log->segments.count,
            log->start_offset,
            log->next_offset,
            log->high_watermark,
            log_size_bytes(log),
            log->segments.count ? log->segments.items[0].summary.first_time_ms : 0,
            .ack_frontier = with_ports ? census_ack_frontier(partition) : 0,
            .unacked = with_ports ? groups_most_unacked(partition) : 0,
            .offloaded_bytes = log_offloaded_bytes(log),
            .doubts_end = lead_doubts_end(partition)};
        (void)snprintf(figures.offload_fault, sizeof figures.offload_fault, "%.*s",
                       SLICE_PRINT(partition->chores.offload_fault));
        code_partition(&codec, &index, &figures, &port_count);
        ARRAY_EACH (cursor, &cursors)
            put_port(&codec, *cursor);
    }
    ARRAY_FREE(&cursors);
}

void census_put(struct buffer *out, const struct topic *topic)
{
    put_partitions(out, topic, true, NULL, 0);
}

void census_put_ports(struct buffer *out, const struct topic *topic, const uint64_t *port_ids,
                      size_t count)
{
    put_partitions(out, topic, false, port_ids, count);
}

static size_t port_index_from(const struct census *census, uint64_t port_id)
{
    size_t index;
    ARRAY_SEARCH(index, &census->ports, census->ports.items[index].id < port_id);
    return index;
}

static struct port_census *add_port(struct census *census, const struct port_census *part)
{
    size_t index = port_index_from(census, part->id);
    if (index == census->ports.count || census->ports.items[index].id != part->id) {
        ARRAY_OPEN(&census->ports, index);
        census->ports.items[index] = (struct port_census){.id = part->id};
    }
    struct port_census *port = &census->ports.items[index];
    for (int fate = 0; fate < FATE_COUNT; fate++)
        port->account.fates[fate] += part->account.fates[fate];
    port->account.lag_messages += part->account.lag_messages;
    port->account.lag_ms = MAX(port->account.lag_ms, part->account.lag_ms);
    if (part->block_reason.size &&
        (!port->block_reason.size || part->block_partition < port->block_partition)) {
        slice_replace(&port->block_reason, part->block_reason);
        port->block_partition = part->block_partition;
        port->block_offset = part->block_offset;
    }
    return port;
}

static struct version_use *use_of(const struct port_census *port, uint64_t version_id)
{
    ARRAY_EACH (use, &port->versions) {
        if (use->id == version_id)
            return use;
    }
    return NULL;
}

/* `census` is NULL to pass over it. */
static void merge_port(struct census *census, struct codec *codec, uint32_t partition)
{
    struct port_census part = {.block_partition = partition};
    uint64_t count = 0;
    code_port(codec, &part, &count);
    struct port_census *port = census ? add_port(census, &part) : NULL;
    for (; count && !codec->failed; count--) {
        struct version_use use = {0};
        code_use(codec, &use);
        struct version_use *known = port ? use_of(port, use.id) : NULL;
        if (known)
            known->has_messages |= use.has_messages;
        else if (port)
            *ARRAY_PUSH(&port->versions) = use;
    }
}

bool census_merge(struct census *census, struct slice bytes)
{
    struct codec codec = {.in = bytes};
    while (codec.in.size) {
        struct partition_census figures = {.is_known = true};
        uint32_t index = 0;
        uint64_t port_count = 0;
        code_partition(&codec, &index, &figures, &port_count);
        /* Both ends of a move may have answered for it. */
        bool is_news = !codec.failed && !census_partition(census, index)->is_known;
        while (census->partitions.count <= index)
            *ARRAY_PUSH(&census->partitions) = (struct partition_census){0};
        if (is_news)
            census->partitions.items[index] = figures;
        for (; port_count && !codec.failed; port_count--)
            merge_port(is_news ? census : NULL, &codec, index);
    }
    return !codec.failed;
}

struct census census_of_own(const struct topic *topic)
{
    struct census census = {.topic_id = topic->id};
    struct buffer bytes = {0};
    census_put(&bytes, topic);
    census_merge(&census, buffer_slice(&bytes));
    buffer_free(&bytes);
    return census;
}

void census_free(struct census *census)
{
    ARRAY_EACH (port, &census->ports) {
        slice_free(port->block_reason);
        ARRAY_FREE(&port->versions);
    }
    ARRAY_FREE(&census->ports);
    ARRAY_FREE(&census->partitions);
}

const struct partition_census *census_partition(const struct census *census, size_t index)
{
    static const struct partition_census unknown;
    return index < census->partitions.count ? &census->partitions.items[index] : &unknown;
}

const struct port_census *census_port(const struct census *census, uint64_t port_id)
{
    static const struct port_census unknown;
    size_t index = port_index_from(census, port_id);
    return index < census->ports.count && census->ports.items[index].id == port_id
               ? &census->ports.items[index]
               : &unknown;
}

bool census_is_complete(const struct census *census, const struct topic *topic)
{
    for (size_t i = 0; i < topic->partitions.count; i++) {
        if (!census_partition(census, i)->is_known)
            return false;
    }
    return true;
}

uint64_t census_input(const struct census *census, const struct link *link)
{
    uint64_t input = 0;
    for (size_t i = 0; i < census->partitions.count; i++) {
        uint64_t end = census->partitions.items[i].high_watermark;
        input += end - MIN(end, link_start_offset(link, i));
    }
    return input;
}

static bool is_in_later_version(const struct link *link, size_t index, uint64_t port_id)
{
    while (++index < link->versions.count) {
        if (link_port_index(link->versions.items[index], port_id) >= 0)
            return true;
    }
    return false;
}

void census_visit_route(const struct census *census, const struct link *link,
                        void (*visit)(void *context, const struct route_port_census *port),
                        void *context)
{
    for (size_t index = link->versions.count; index-- > 0;) {
        const struct link_version *version = link->versions.items[index];
        for (size_t i = 0; i < version->port_count; i++) {
            if (is_in_later_version(link, index, version->ports[i].id))
                continue;
            struct route_port_census port = {
                version->route->ports[i].name, version->route->ports[i].to,
                version != link_current(link), census_port(census, version->ports[i].id)};
            if (!port.is_draining || port.port->account.lag_messages)
                visit(context, &port);
        }
    }
}

bool census_needs_version(const struct census *census, const struct link_version *version)
{
    for (size_t i = 0; i < version->port_count; i++) {
        if (use_of(census_port(census, version->ports[i].id), version->id))
            return true;
    }
    return false;
}

bool census_port_awaits(const struct census *census, const struct link_version *version,
                        size_t index)
{
    const struct version_use *use =
        use_of(census_port(census, version->ports[index].id), version->id);
    return use && use->has_messages;
}
