#include "broker/log/journal_buffer.h"

#include "base/host.h"
#include "base/invariant.h"
#include "base/memory.h"

struct journal_block {
    struct list link;
    char *bytes;
    size_t size;
    size_t used;
    uint64_t last_sequence;
};

void journal_buffer_init(struct journal_buffer *journal, size_t block_size)
{
    INVARIANT(block_size % UNIT_ALIGNMENT == 0);
    *journal = (struct journal_buffer){.block_size = block_size, .write_by_ms = NEVER};
    list_init(&journal->blocks);
    list_init(&journal->spare_blocks);
}

static void free_block(struct journal_block *block)
{
    free(block->bytes);
    free(block);
}

static void free_blocks(struct list *blocks)
{
    LIST_EACH (link, blocks)
        free_block(CONTAINER_OF(link, struct journal_block, link));
    list_init(blocks);
}

void journal_buffer_free(struct journal_buffer *journal)
{
    free_blocks(&journal->blocks);
    free_blocks(&journal->spare_blocks);
    ARRAY_FREE(&journal->closed);
    buffer_free(&journal->scratch);
}

static struct journal_block *last_block(const struct journal_buffer *journal)
{
    return CONTAINER_OF(journal->blocks.previous, struct journal_block, link);
}

static bool has_room(const struct journal_buffer *journal, size_t size)
{
    return !list_is_empty(&journal->blocks) &&
           last_block(journal)->size - last_block(journal)->used >= size;
}

static void make_room(struct journal_buffer *journal, size_t size)
{
    if (has_room(journal, size))
        return;
    struct journal_block *block = LIST_FIRST_OF(&journal->spare_blocks, struct journal_block, link);
    if (block && size <= block->size) {
        list_remove(&block->link);
    } else {
        block = NEW(struct journal_block);
        block->size = MAX(ROUND_UP(size, UNIT_ALIGNMENT), journal->block_size);
        block->bytes = memory_aligned(UNIT_ALIGNMENT, block->size);
    }
    block->used = 0;
    list_append(&journal->blocks, &block->link);
}

static char *claim(struct journal_buffer *journal, size_t size)
{
    struct journal_block *block = last_block(journal);
    char *claimed = block->bytes + block->used;
    block->used += size;
    block->last_sequence = journal->last_sequence;
    journal->held_bytes += size;
    return claimed;
}

static void pad(struct journal_buffer *journal)
{
    size_t used = last_block(journal)->used;
    size_t padding = ROUND_UP(used, UNIT_ALIGNMENT) - used;
    memset(claim(journal, padding), 0, padding);
}

void journal_buffer_resume(struct journal_buffer *journal, uint32_t salt, uint64_t generation,
                           uint64_t last_sequence)
{
    if (!list_is_empty(&journal->blocks))
        pad(journal);
    journal->salt = salt;
    journal->generation = generation;
    journal->last_sequence = journal->durable_sequence = last_sequence;
}

static void open_unit(struct journal_buffer *journal, size_t first_change_size)
{
    make_room(journal, UNIT_HEADER_SIZE + first_change_size);
    journal->last_sequence++;
    journal->open = (struct journal_unit){
        .bytes = claim(journal, UNIT_HEADER_SIZE),
        .header = {journal->generation, journal->last_sequence, UNIT_HEADER_SIZE},
        .lingering_ms = NEVER,
    };
    journal->open_seed = unit_seed(journal->salt, journal->generation, journal->last_sequence);
}

static void close_unit(struct journal_buffer *journal)
{
    pad(journal);
    *ARRAY_PUSH(&journal->closed) = journal->open;
    journal->open = (struct journal_unit){0};
}

static void make_room_in_unit(struct journal_buffer *journal, size_t size)
{
    if (journal->open.bytes && !has_room(journal, size))
        close_unit(journal);
    if (!journal->open.bytes)
        open_unit(journal, size);
}

static const char *put_change(struct journal_buffer *journal, const struct change *change)
{
    struct buffer *fields = &journal->scratch;
    struct slice batch = change->kind == CHANGE_APPEND ? change->append.batch : SLICE("");
    fields->size = 0;
    change_put(fields, change);
    size_t size = FRAME_HEADER_SIZE + fields->size + batch.size;

    make_room_in_unit(journal, size);
    char *frame = claim(journal, size);
    char *copy = mempcpy(frame + FRAME_HEADER_SIZE, fields->data, fields->size);
    memcpy(copy, batch.data, batch.size);
    frame_seal(frame, size - FRAME_HEADER_SIZE, journal->open_seed, journal->open.header.size);
    journal->open.header.size += (uint32_t)size;
    return copy;
}

static void put_lingering(struct journal_buffer *journal, const struct change *change,
                          uint64_t made_ms)
{
    put_change(journal, change);
    journal->open.lingering_ms = MIN(journal->open.lingering_ms, made_ms);
}

static void end_run(struct journal_buffer *journal)
{
    if (journal->run.range.count)
        put_lingering(journal, &journal->run, journal->run_ms);
    journal->run.range.count = 0;
}

const char *journal_buffer_add(struct journal_buffer *journal, const struct change *change)
{
    end_run(journal);
    journal->write_by_ms = 0;
    return put_change(journal, change);
}

void journal_buffer_add_lingering(struct journal_buffer *journal, const struct change *change,
                                  uint64_t now_ms)
{
    end_run(journal);
    journal->write_by_ms = MIN(journal->write_by_ms, now_ms + JOURNAL_LINGER_MS);
    put_lingering(journal, change, now_ms);
}

void journal_buffer_keep_together(struct journal_buffer *journal, size_t count, size_t batch_bytes)
{
    end_run(journal);
    count++; /* For a revision, which any of them may begin. */
    make_room_in_unit(journal, count * (FRAME_HEADER_SIZE + CHANGE_FIELDS_SIZE_MAX) + batch_bytes);
}

void journal_buffer_add_range(struct journal_buffer *journal, const struct change *change,
                              uint64_t now_ms)
{
    journal->write_by_ms = MIN(journal->write_by_ms, now_ms + JOURNAL_LINGER_MS);
    if (change_extends(&journal->run, change)) {
        journal->run.range.count += change->range.count;
        return;
    }
    end_run(journal);
    journal->run = *change;
    journal->run_ms = now_ms;
}

const char *journal_buffer_keep(struct journal_buffer *journal, struct slice batch)
{
    make_room(journal, batch.size);
    return memcpy(claim(journal, batch.size), batch.data, batch.size);
}

uint64_t journal_buffer_lingering_ms(const struct journal_buffer *journal)
{
    ARRAY_EACH (unit, &journal->closed) {
        if (unit->lingering_ms != NEVER)
            return unit->lingering_ms;
    }
    return MIN(journal->open.bytes ? journal->open.lingering_ms : NEVER,
               journal->run.range.count ? journal->run_ms : NEVER);
}

void journal_buffer_hurry(struct journal_buffer *journal)
{
    end_run(journal);
    if (journal->open.bytes)
        journal->write_by_ms = 0;
}

uint64_t journal_buffer_cut(struct journal_buffer *journal)
{
    end_run(journal);
    if (journal->open.bytes) {
        close_unit(journal);
        journal->write_by_ms = NEVER;
    }
    return journal->last_sequence;
}

const struct journal_unit *journal_buffer_peek(struct journal_buffer *journal, uint64_t now_ms)
{
    if (journal->closed.count == 0 && now_ms >= journal->write_by_ms)
        journal_buffer_cut(journal);
    return journal->closed.count ? &journal->closed.items[0] : NULL;
}

void journal_buffer_written(struct journal_buffer *journal)
{
    journal->durable_sequence = journal->closed.items[0].header.sequence;
    ARRAY_REMOVE(&journal->closed, 0, 1);
}

void journal_buffer_release(struct journal_buffer *journal, uint64_t sequence)
{
    INVARIANT(sequence <= journal->durable_sequence);
    LIST_EACH (link, &journal->blocks) {
        struct journal_block *block = CONTAINER_OF(link, struct journal_block, link);
        if (block->last_sequence > sequence)
            break;
        list_remove(link);
        journal->held_bytes -= block->used;
        if (block->size == journal->block_size)
            list_append(&journal->spare_blocks, link);
        else
            free_block(block);
    }
}

void journal_buffer_shrink(struct journal_buffer *journal)
{
    if (list_is_empty(&journal->blocks))
        free_blocks(&journal->spare_blocks);
}

bool journal_buffer_is_shrunk(const struct journal_buffer *journal)
{
    return list_is_empty(&journal->blocks) && list_is_empty(&journal->spare_blocks);
}
