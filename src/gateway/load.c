#include "gateway/load.h"

void load_add(struct gateway *gateway, struct load *load, struct load_part part, const char *bytes)
{
    buffer_put(&load->batches, (struct slice){bytes, part.bytes});
    load->deadline_ms = MIN(load_deadline_ms(load), part.deadline_ms);
    *ARRAY_PUSH(&load->parts) = part;
    gateway->fed_bytes += part.bytes;
    gateway->open_produces += part.command->parts_left++ == 0;
}

void load_take(struct load *from, struct load *to, size_t bytes)
{
    const struct load_part *parts = from->parts.items;
    size_t count = 0;
    size_t size = 0;
    do {
        size += parts[count++].bytes;
    } while (size < bytes && count < from->parts.count && parts[count].level == parts[0].level);
    if (count == from->parts.count) {
        struct load empty = *to;
        *to = *from;
        *from = empty;
        return;
    }
    for (size_t i = 0; i < count; i++)
        *ARRAY_PUSH(&to->parts) = parts[i];
    to->deadline_ms = from->deadline_ms;
    buffer_put(&to->batches, (struct slice){from->batches.data, size});
    from->batches.size -= size;
    memmove(from->batches.data, from->batches.data + size, from->batches.size);
    ARRAY_REMOVE(&from->parts, 0, to->parts.count);
}

uint64_t load_records(const struct load *load)
{
    uint64_t records = 0;
    ARRAY_EACH (part, &load->parts)
        records += part->records;
    return records;
}

/* A refusal that says that nothing was stored must be true of all parts. */
static enum broker_result result_of(const struct produce_command *command)
{
    enum broker_result result = command->worst_result;
    if (!command->has_stored_part)
        return result;
    return result == BROKER_NO_SPACE ? BROKER_NO_ANSWER
           : result == BROKER_TOO_FEW || result == BROKER_IDS_FULL || result == BROKER_FULL ||
                   result == BROKER_NO_LEADER
               ? BROKER_IN_DOUBT
               : result;
}

static void end_part(struct gateway *gateway, struct load_part *part, enum broker_result result,
                     uint64_t first_offset)
{
    struct produce_command *command = part->command;
    if (!command)
        return;
    part->command = NULL;
    if (command->base_offsets)
        command->base_offsets[part->index] = first_offset;
    command->worst_result = MAX(command->worst_result, result);
    command->has_stored_part |= result == BROKER_OK;
    if (--command->parts_left)
        return;
    gateway->open_produces--;
    command->done(command, result_of(command));
}

void load_end(struct gateway *gateway, struct load *load, enum broker_result result,
              const struct parcel *parcel)
{
    uint64_t first_offset = parcel ? parcel->first_offset : NEVER;
    size_t next = 0;
    gateway->fed_bytes -= load->batches.size;
    ARRAY_EACH (part, &load->parts) {
        uint64_t stored = part->records;
        for (; parcel && stored && next < parcel->duplicates.count &&
               parcel->duplicates.items[next].index < part->records &&
               parcel->duplicates.items[next].batch == part - load->parts.items;
             next++, stored--) {
            struct duplicate duplicate = parcel->duplicates.items[next];
            duplicate.batch = part->index;
            if (part->command)
                *ARRAY_PUSH(&part->command->duplicates) = duplicate;
        }
        end_part(gateway, part, result, first_offset);
        first_offset += first_offset == NEVER ? 0 : stored;
    }
    load->parts.count = load->batches.size = 0;
}

uint64_t load_deadline_ms(const struct load *load)
{
    return load->parts.count ? load->deadline_ms : NEVER;
}

/* The parts that are late, or with BROKER_IDS_FULL those that have ids. */
static bool drop(struct gateway *gateway, struct load *load, uint64_t now_ms,
                 enum broker_result result)
{
    size_t count = load->parts.count;
    size_t kept = 0;
    size_t kept_bytes = 0;
    const char *bytes = load->batches.data;
    load->deadline_ms = NEVER;
    ARRAY_EACH (part, &load->parts) {
        bytes += part->bytes;
        if (result == BROKER_IDS_FULL ? part->has_ids : now_ms >= part->deadline_ms) {
            end_part(gateway, part, result, NEVER);
            continue;
        }
        memmove(load->batches.data + kept_bytes, bytes - part->bytes, part->bytes);
        kept_bytes += part->bytes;
        load->deadline_ms = MIN(load->deadline_ms, part->deadline_ms);
        load->parts.items[kept++] = *part;
    }
    gateway->fed_bytes -= load->batches.size - kept_bytes;
    load->batches.size = kept_bytes;
    load->parts.count = kept;
    return kept < count;
}

bool load_drop_late(struct gateway *gateway, struct load *load, uint64_t now_ms)
{
    return now_ms >= load_deadline_ms(load) && drop(gateway, load, now_ms, BROKER_NO_LEADER);
}

void load_drop_ids(struct gateway *gateway, struct load *load)
{
    drop(gateway, load, 0, BROKER_IDS_FULL);
}

bool load_abandon_late(struct gateway *gateway, struct load *load, uint64_t now_ms)
{
    if (now_ms >= load_deadline_ms(load)) {
        load->deadline_ms = NEVER;
        ARRAY_EACH (part, &load->parts) {
            if (now_ms >= part->deadline_ms)
                end_part(gateway, part, BROKER_IN_DOUBT, NEVER);
            else
                load->deadline_ms = MIN(load->deadline_ms, part->deadline_ms);
        }
    }
    return load_deadline_ms(load) == NEVER;
}

void load_free(struct load *load)
{
    buffer_free(&load->batches);
    ARRAY_FREE(&load->parts);
}
