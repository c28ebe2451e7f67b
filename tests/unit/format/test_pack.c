#include "format/pack.h"
#include "support/assert_same.h"
#include "support/property.h"
#include "support/samples.h"

static const struct segment_id id = {{0xabc, 2}, 1000};

/* A pack, and what went into it. */
struct sample {
    struct buffer file;
    struct segment_summary summary;
    struct buffer batches;
};

static void add_batch(struct prng *prng, struct sample *sample, struct batch_header header)
{
    size_t start = sample->batches.size;
    if (prng_one_in(prng, 3)) {
        batch_put_void(&sample->batches, header);
        return;
    }
    sample_batch(prng, header.count, &sample->batches);
    batch_stamp(sample->batches.data + start, &header, &(struct batch_place){0});
}

static void drain(struct pack_builder *builder, struct sample *sample)
{
    buffer_put(&sample->file, buffer_slice(&builder->out));
    pack_drain(builder);
}

static struct sample draw_sample(struct prng *prng)
{
    struct sample sample = {0};
    struct pack_builder builder;
    struct batch_header header = {.base_offset = id.base_offset, .time_ms = 1};
    char start[PACK_FIRST_BLOCK];
    pack_begin(&builder, id.partition,
               &(struct segment_summary){id.base_offset, .form = SEGMENT_PACKED, 3, 4, 5},
               (int)prng_below(prng, 2));
    for (uint64_t count = 1 + prng_below(prng, 80); count > 0; count--) {
        size_t at = sample.batches.size;
        header.count = 1 + (uint32_t)prng_below(prng, 60);
        header.time_ms += prng_below(prng, 3);
        add_batch(prng, &sample, header);
        pack_add(&builder, sample.batches.data + at);
        header.base_offset += header.count;
        if (prng_one_in(prng, 5))
            drain(&builder, &sample);
    }
    pack_end(&builder, header.base_offset, start);
    drain(&builder, &sample);
    memcpy((char *)buffer_text(&sample.file), start, sizeof start);
    sample.summary = builder.summary;
    pack_builder_free(&builder);
    return sample;
}

static void free_sample(struct sample *sample)
{
    buffer_free(&sample->file);
    buffer_free(&sample->batches);
}

static const char *original_of(const struct sample *sample, uint64_t offset)
{
    const char *batch = sample->batches.data;
    while (batch_end_offset(batch) <= offset)
        batch += batch_header_of(batch).size;
    return batch;
}

static void expect_original(const struct sample *sample, const char *batch)
{
    struct batch_header header = batch_header_of(batch);
    for (uint32_t i = 0; i < header.count; i++) {
        const char *original = original_of(sample, header.base_offset + i);
        struct record record;
        struct record wanted;
        assert_int_equal(batch_is_void(batch), batch_is_void(original));
        if (batch_is_void(batch))
            continue;
        assert_int_equal(header.time_ms, batch_header_of(original).time_ms);
        assert_true(batch_record(batch, i, &record));
        assert_true(batch_record(original, i, &wanted));
        assert_same_record(&record, &wanted);
    }
}

static struct slice payload_at(const struct sample *sample, uint64_t position)
{
    struct slice payload;
    assert_int_equal(frame_open(slice_after(buffer_slice(&sample->file), position), pack_seed(&id),
                                position, &payload),
                     FRAME_OK);
    return payload;
}

PROPERTY(it_reads_back_and_its_table_finds_each_batch)
{
    struct sample sample = draw_sample(prng);
    struct buffer scratch = {0};
    struct pack_head head;
    struct pack_block block;
    assert_true(pack_read_head(buffer_slice(&sample.file), &id, &head));
    assert_same_segment(&head.summary, &sample.summary);
    assert_int_equal(head.summary.size, sample.file.size);
    struct slice table = payload_at(&sample, head.table_position);
    assert_int_equal(pack_open_block(table, &scratch, &block), PACK_TABLE);

    uint64_t offset = id.base_offset;
    bool follows_void = false;
    for (uint64_t position = PACK_FIRST_BLOCK; position < head.table_position;) {
        struct slice payload = payload_at(&sample, position);
        assert_int_equal(pack_open_block(payload, &scratch, &block), PACK_BLOCK);
        assert_int_equal(block.first_offset, offset);
        for (const char *batch; (batch = pack_take_batch(&id, &block.batches));) {
            assert_int_equal(batch_header_of(batch).base_offset, offset);
            assert_false(follows_void && batch_is_void(batch));
            expect_original(&sample, batch);
            assert_int_equal(pack_search(table, offset, 0), position);
            assert_true(pack_search(table, 0, batch_header_of(batch).time_ms) <= position);
            follows_void = batch_is_void(batch);
            offset = batch_end_offset(batch);
            assert_int_equal(pack_search(table, offset - 1, 0), position);
        }
        position += FRAME_HEADER_SIZE + payload.size;
    }
    assert_int_equal(offset, head.summary.end_offset);
    buffer_free(&scratch);
    free_sample(&sample);
}

PROPERTY(a_damaged_block_never_gives_a_wrong_record)
{
    struct sample sample = draw_sample(prng);
    struct buffer scratch = {0};
    struct pack_block block;
    struct slice payload = payload_at(&sample, PACK_FIRST_BLOCK);
    ((char *)payload.data)[prng_below(prng, payload.size)] ^= (char)(1 << prng_below(prng, 8));
    bool is_open = pack_open_block(payload, &scratch, &block) == PACK_BLOCK;
    for (const char *batch; is_open && (batch = pack_take_batch(&id, &block.batches));) {
        if (batch_is_sound(batch))
            expect_original(&sample, batch);
    }
    buffer_free(&scratch);
    free_sample(&sample);
}

TEST(its_head_is_valid_only_unharmed_and_under_its_own_name)
{
    const struct segment_id others[] = {{{0xabd, 2}, 1000}, {{0xabc, 3}, 1000}, {{0xabc, 2}, 1001}};
    struct sample sample = draw_sample(&(struct prng){1});
    struct slice file = buffer_slice(&sample.file);
    struct pack_head head;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(pack_read_head(file, &others[i], &head));
    for (size_t at = FILE_HEADER_SIZE; at < PACK_FIRST_BLOCK; at++) {
        assert_false(pack_read_head(slice_prefix(file, at), &id, &head));
        sample.file.data[at] ^= 1;
        assert_false(pack_read_head(file, &id, &head));
        sample.file.data[at] ^= 1;
    }
    assert_true(pack_read_head(file, &id, &head));
    free_sample(&sample);
}

TEST(voids_merge_only_as_far_as_a_count_reaches)
{
    struct pack_builder builder;
    struct buffer gaps = {0};
    struct sample sample = {0};
    struct pack_block block;
    char start[PACK_FIRST_BLOCK];
    const uint64_t middle = id.base_offset + UINT32_MAX;
    batch_put_void(&gaps, (struct batch_header){.count = UINT32_MAX, id.base_offset});
    batch_put_void(&gaps, (struct batch_header){.count = 1, middle});
    pack_begin(&builder, id.partition, &(struct segment_summary){.base_offset = id.base_offset}, 0);
    pack_add(&builder, gaps.data);
    pack_add(&builder, gaps.data + BATCH_HEADER_SIZE);
    pack_end(&builder, middle + 1, start);
    drain(&builder, &sample);
    assert_int_equal(pack_open_block(payload_at(&sample, PACK_FIRST_BLOCK), &gaps, &block),
                     PACK_BLOCK);
    assert_int_equal(batch_end_offset(pack_take_batch(&id, &block.batches)), middle);
    assert_int_equal(batch_end_offset(pack_take_batch(&id, &block.batches)), middle + 1);
    pack_builder_free(&builder);
    buffer_free(&gaps);
    free_sample(&sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(it_reads_back_and_its_table_finds_each_batch, 40),
        PROPERTY_TEST(a_damaged_block_never_gives_a_wrong_record, 100),
        cmocka_unit_test(its_head_is_valid_only_unharmed_and_under_its_own_name),
        cmocka_unit_test(voids_merge_only_as_far_as_a_count_reaches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
