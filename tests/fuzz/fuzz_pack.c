/* fuzz_pack.c: a pack's head, table and blocks take any bytes, also under right checksums. */
#include "base/invariant.h"
#include "base/memory.h"
#include "format/pack.h"
#include "fuzz/fuzz.h"

enum { BLOCK_HEADER_SIZE = 13 };

static const struct segment_id id = {{1, 0}, 0};

static void check_head(struct slice bytes)
{
    char start[PACK_FIRST_BLOCK] = {0};
    struct pack_head head;
    file_header_put(start, FILE_PACK);
    memcpy(start + PACK_FIRST_BLOCK - PACK_HEAD_SIZE, bytes.data, MIN(bytes.size, PACK_HEAD_SIZE));
    frame_seal(start + FILE_HEADER_SIZE, PACK_HEAD_SIZE, pack_seed(&id), FILE_HEADER_SIZE);
    if (pack_read_head((struct slice){start, sizeof start}, &id, &head))
        INVARIANT(head.summary.base_offset < head.summary.end_offset &&
                  head.table_position < head.summary.size);
}

static void check_block(struct slice payload)
{
    struct buffer scratch = {0};
    struct pack_block block;
    if (pack_open_block(payload, &scratch, &block) == PACK_BLOCK) {
        struct slice all = block.batches;
        for (const char *batch; (batch = pack_take_batch(&id, &block.batches));) {
            struct batch_header header = batch_header_of(batch);
            INVARIANT(header.size >= BATCH_HEADER_SIZE &&
                      batch + header.size <= all.data + all.size);
            INVARIANT(header.count > 0 && batch_first_damage(batch) <= header.count);
        }
        INVARIANT(block.batches.size == 0);
    }
    buffer_free(&scratch);
}

static void stamp_batches(char *payload, size_t size)
{
    for (size_t at = BLOCK_HEADER_SIZE; at + BATCH_HEADER_SIZE <= size;) {
        struct batch_header header = batch_header_of(payload + at);
        batch_stamp(payload + at, &header, &(struct batch_place){id, header.base_offset});
        at += MAX(header.size, BATCH_HEADER_SIZE);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *copy = memcpy(memory_alloc(size), data, size);
    struct slice bytes = {copy, size};
    check_head(bytes);
    (void)pack_search(bytes, size, size);
    check_block(bytes);
    stamp_batches(copy, size);
    check_block(bytes);
    free(copy);
    return 0;
}
