#include "gateway/load.h"

void load_add(struct gateway *gateway, struct load *load, struct load_part part, const char *bytes)
{
    buffer_put(&load->batches, (struct slice){bytes, part.bytes});
    *ARRAY_PUSH(&load->parts) = part;
    gateway->fed_bytes += part.bytes;
    gateway->open_produces += part.command->parts_left++ == 0;
}

void load_take(struct load *from, struct load *to, size_t bytes)
{
    if (from->batches.size <= bytes) {
        struct load empty = *to;
        *to = *from;
        *from = empty;
        return;
    }
    size_t size = 0;
    do {
        struct load_part part = from->parts.items[to->parts.count];
        *ARRAY_PUSH(&to->parts) = part;
        size += part.bytes;
    } while (size < bytes);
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

void load_end(struct gateway *gateway, struct load *load, enum broker_result result,
              uint64_t first_offset)
{
    ARRAY_EACH (part, &load->parts) {
        struct produce_command *command = part->command;
        if (command->base_offsets)
            command->base_offsets[part->index] = first_offset;
        first_offset += first_offset == NEVER ? 0 : part->records;
        gateway->fed_bytes -= part->bytes;
        command->worst_result = MAX(command->worst_result, result);
        command->has_stored_part |= result == BROKER_OK;
        if (--command->parts_left)
            continue;
        /* That refusal would say that nothing was stored. */
        if (command->has_stored_part && command->worst_result == BROKER_NO_SPACE)
            command->worst_result = BROKER_NO_ANSWER;
        gateway->open_produces--;
        command->done(command, command->worst_result);
    }
    load->parts.count = load->batches.size = 0;
}

void load_free(struct load *load)
{
    buffer_free(&load->batches);
    ARRAY_FREE(&load->parts);
}
