/* fuzz_batch.c: a record takes any bytes, and so does a batch whose checksums are right. */
#include "base/bytes.h"
#include "base/crc32c.h"
#include "base/invariant.h"
#include "base/memory.h"
#include "format/batch.h"
#include "fuzz/fuzz.h"

enum { AT_SIZE = 4, AT_SALT = 12, TABLE_ENTRY_SIZE = 8 };

static void check_record(const struct record *record)
{
    struct buffer out = {0};
    struct record again;
    record_put(&out, record);
    INVARIANT(record_parse(buffer_slice(&out), &again));
    INVARIANT(slice_equal(again.payload, record->payload) && slice_equal(again.key, record->key) &&
              slice_equal(again.headers, record->headers) &&
              slice_equal(again.subject, record->subject) && slice_equal(again.id, record->id) &&
              again.due_ms == record->due_ms && again.group == record->group &&
              again.no_copy == record->no_copy && again.is_tombstone == record->is_tombstone &&
              again.is_sealed == record->is_sealed && slice_equal(again.seals, record->seals));
    buffer_free(&out);

    struct slice name;
    struct slice value;
    size_t text_size = 0;
    for (struct slice rest = record->headers; record_take_header(&rest, &name, &value);) {
        text_size += name.size + value.size;
        INVARIANT(text_size + rest.size < record->headers.size);
    }
}

/* Also those whose bounds reach into the header or the table: only the bounds may refuse them. */
static void seal_records(char *batch, struct batch_header header)
{
    size_t start = BATCH_HEADER_SIZE;
    for (uint32_t i = 0; i < header.count; i++) {
        char *entry = batch + header.size - (size_t)(header.count - i) * TABLE_ENTRY_SIZE;
        size_t end = get_u32(entry);
        if (start <= end && end <= header.size)
            put_u32(entry + 4, crc32c(get_u32(batch + AT_SALT) + i,
                                      (struct slice){batch + start, end - start}));
        start = end;
    }
}

static void check_part(const char *batch, struct batch_header header)
{
    struct buffer part = {0};
    uint64_t end = batch_end_offset(batch);
    if (header.count > 1 && batch_put_part(&part, batch, header.base_offset + 1, end))
        INVARIANT(batch_is_sound(part.data) && batch_end_offset(part.data) == end);
    buffer_free(&part);
}

static void check_batch(char *batch, size_t size)
{
    const struct batch_place place = {0};
    put_u32(batch + AT_SIZE, (uint32_t)size);
    struct batch_header header = batch_header_of(batch);
    batch_stamp(batch, &header, &place);
    if (!batch_header_is_valid((struct slice){batch, size}, &place))
        return;

    if (batch_is_void(batch)) {
        INVARIANT(size == BATCH_HEADER_SIZE && batch_is_sound(batch) &&
                  !batch_record(batch, 0, &(struct record){0}));
        return;
    }
    seal_records(batch, header);
    check_part(batch, header);
    const char *table = batch + size - (size_t)header.count * TABLE_ENTRY_SIZE;
    for (uint32_t i = 0; i < header.count; i++) {
        struct record record;
        if (!batch_record(batch, i, &record))
            continue;
        INVARIANT(record.payload.data > batch + BATCH_HEADER_SIZE &&
                  record.payload.data + record.payload.size <= table);
        check_record(&record);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct record record;
    if (record_parse((struct slice){(const char *)data, size}, &record))
        check_record(&record);

    if (size >= BATCH_HEADER_SIZE) {
        char *batch = memcpy(memory_alloc(size), data, size);
        check_batch(batch, size);
        free(batch);
    }
    return 0;
}
