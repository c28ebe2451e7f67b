/* fuzz_change.c: a list of changes takes any bytes, and what it takes reads back. */
#include "base/bytes.h"
#include "base/invariant.h"
#include "base/memory.h"
#include "format/change.h"
#include "fuzz/fuzz.h"
#include "model/topic_config.h"

enum { AT_BATCH_SIZE = 4 };

/* An append that was refused for its batch gets a batch of the right size and checksum. */
static void seal_append(struct slice in)
{
    struct change change;
    if (change_take(&in, &change) || change.kind != CHANGE_APPEND ||
        change.append.batch.size < BATCH_HEADER_SIZE)
        return;
    char *batch = (char *)change.append.batch.data;
    put_u32(batch + AT_BATCH_SIZE, (uint32_t)change.append.batch.size);
    struct batch_header header = batch_header_of(batch);
    struct batch_place place = change_place(&change);
    batch_stamp(batch, &header, &place);
}

static void put_whole(struct buffer *out, const struct change *change)
{
    change_put(out, change);
    if (change->kind == CHANGE_APPEND)
        buffer_put(out, change->append.batch);
}

static void check_change(const struct change *change)
{
    INVARIANT(change->partition.index < TOPIC_PARTITIONS_MAX);
    if (change->kind == CHANGE_DELIVERED || change->kind == CHANGE_SETTLED ||
        change->kind == CHANGE_COMMITTED)
        INVARIANT(change->range.first + change->range.count >= change->range.first);

    struct buffer first = {0};
    struct buffer second = {0};
    put_whole(&first, change);
    struct slice in = buffer_slice(&first);
    struct change again;
    INVARIANT(change_take(&in, &again) && in.size == 0);
    put_whole(&second, &again);
    INVARIANT(slice_equal(buffer_slice(&first), buffer_slice(&second)));
    buffer_free(&first);
    buffer_free(&second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *copy = memcpy(memory_alloc(size), data, size);
    struct slice in = {copy, size};
    struct change change;
    for (seal_append(in); change_take(&in, &change); seal_append(in))
        check_change(&change);
    free(copy);
    return 0;
}
