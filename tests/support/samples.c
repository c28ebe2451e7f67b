#include "support/samples.h"

#include "base/invariant.h"

#define POOL_SIZE (8 * KIB)

uint64_t sample_number(struct prng *prng)
{
    uint64_t bits = prng_below(prng, 65);
    return bits ? prng_next(prng) >> (64 - bits) : 0;
}

struct slice sample_bytes(struct prng *prng, size_t size_max)
{
    static char pool[POOL_SIZE];
    static bool filled;
    if (!filled)
        prng_fill(&(struct prng){0}, pool, sizeof pool);
    filled = true;

    INVARIANT(size_max <= POOL_SIZE / 2);
    size_t start = prng_below(prng, POOL_SIZE / 2);
    return (struct slice){pool + start, prng_below(prng, size_max + 1)};
}

struct record sample_record(struct prng *prng)
{
    struct record record = {.payload = sample_bytes(prng, 200)};
    struct slice *texts[] = {&record.key, &record.headers, &record.subject, &record.id};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = sample_bytes(prng, 150 * prng_below(prng, 2));
    record.due_ms = prng_one_in(prng, 2) ? sample_number(prng) : 0;
    record.group = prng_one_in(prng, 2) ? sample_number(prng) : 0;
    record.no_copy = prng_one_in(prng, 2);
    record.is_tombstone = prng_one_in(prng, 2);
    record.is_sealed = prng_one_in(prng, 2);
    record.seals = sample_bytes(prng, record.is_sealed ? 20 : 0);
    return record;
}

void sample_batch(struct prng *prng, uint32_t count, struct buffer *out)
{
    struct batch_builder builder;
    batch_begin(&builder, out, (uint32_t)prng_next(prng));
    for (uint32_t i = 0; i < count; i++) {
        struct record record = sample_record(prng);
        batch_add(&builder, &record);
    }
    batch_end(&builder);
}

static struct change sample_lease_change(struct prng *prng, struct change change, const uint64_t *n)
{
    change.lease.group = prng_next(prng);
    change.lease.offset = n[0];
    if (change.kind == CHANGE_HELD) {
        change.lease.until_ms = n[1];
        change.lease.left_ms = n[2];
    }
    if (change.kind == CHANGE_LEAVING)
        change.lease.parting =
            (struct parting){n[1] | 1, prng_next(prng), prng_next(prng),
                             1 + n[2] % TOPIC_PARTITIONS_MAX, n[3] % PARTING_KINDS};
    if (change.kind == CHANGE_POSITION) {
        change.lease.parting.number = n[1];
        change.lease.seek_id = prng_next(prng);
    } else {
        change.lease.reason = slice_prefix(SLICE("no such user"), n[4] % 12);
    }
    return change;
}

struct change sample_change(struct prng *prng, enum change_kind kind, struct buffer *batch)
{
    uint64_t n[5];
    for (size_t i = 0; i < COUNT_OF(n); i++)
        n[i] = sample_number(prng) >> 1;
    struct change change = {.kind = kind, .partition.topic_id = prng_next(prng)};
    change.partition.index = (uint32_t)prng_below(prng, TOPIC_PARTITIONS_MAX);

    if (kind == CHANGE_APPEND) {
        batch->size = 0;
        sample_batch(prng, 1 + (uint32_t)prng_below(prng, 20), batch);
        change =
            (struct change){kind, change.partition, .append = {n[0], n[1], buffer_slice(batch)}};
        struct batch_place place = change_place(&change);
        batch_stamp(batch->data, &(struct batch_header){.base_offset = n[2], .time_ms = n[3]},
                    &place);
    } else if (kind == CHANGE_DELIVERED) {
        change = (struct change){kind, change.partition,
                                 .range = {n[0], n[1], n[2] % DELIVERED_COUNT_MAX, n[3]}};
    } else if (kind == CHANGE_STRIPES) {
        change = (struct change){
            kind, change.partition,
            .stripes = {n[0], n[1] / 2, slice_prefix(SLICE("\x01\x02\x03\x04"), n[2] % 3 * 2)}};
    } else if (kind == CHANGE_SETTLED || kind == CHANGE_COMMITTED) {
        change = (struct change){kind, change.partition, .range = {n[0], n[1], n[2], n[3]}};
    } else if (kind == CHANGE_TRIM || kind == CHANGE_RESET) {
        change = (struct change){kind, change.partition, .bounds = {n[0], n[1], n[2]}};
    } else if (kind == CHANGE_SEGMENT || kind == CHANGE_OFFLOADED) {
        change.segment = (struct segment_summary){n[0],     n[1],     n[2],
                                                  n[3],     n[4],     n[0] % 2,
                                                  n[1] % 2, n[2] % 2, .form = n[3] % SEGMENT_FORMS};
        if (change.segment.form != SEGMENT_PLAIN) {
            change.segment.lineage = (uint32_t)n[4];
            change.segment.serial = n[0];
            change.segment.clean_end = n[1];
        }
    } else if (kind == CHANGE_PLAN) {
        change = (struct change){
            kind, change.partition,
            .cursor = {prng_next(prng),
                       .plan = {prng_next(prng), n[0], n[1],
                                slice_prefix(SLICE("\x01\x02\x03\x04"), n[2] % 3 * 2)}}};
    } else if (kind == CHANGE_CURSOR) {
        struct progress progress = {n[0], {n[1], n[2], n[3], n[4], n[0] / 2}};
        change = (struct change){kind, change.partition,
                                 .cursor = {prng_next(prng), .progress = progress, n[1] / 2,
                                            n[2] / 2, (uint32_t)(n[3] % TOPIC_PARTITIONS_MAX)}};
    } else if (kind == CHANGE_MARK) {
        change.mark = (struct mark){prng_next(prng), n[0], n[1], n[2], n[3], n[4] % 2};
    } else if (kind == CHANGE_HELD || kind == CHANGE_LEAVING || kind == CHANGE_POSITION) {
        change = sample_lease_change(prng, change, n);
    } else if (kind == CHANGE_EPOCH || kind == CHANGE_AGREED || kind == CHANGE_TRUNCATE) {
        change.tip = (struct tip){(uint32_t)n[0], n[1]};
    } else if (kind == CHANGE_REVISION) {
        change.revision = (struct revision){(uint32_t)n[0], n[1]};
    } else if (kind == CHANGE_CLEAR || kind == CHANGE_LINEAGE) {
        change.lineage = (uint32_t)n[0];
    }
    return change;
}

/* One that is valid beside any of the others. */
static uint64_t sample_setting(struct prng *prng, enum topic_setting setting)
{
    switch (setting) {
    case TOPIC_PARTITIONS:
        return 1 + prng_below(prng, 8);
    case TOPIC_REPLICAS:
    case TOPIC_MIN_IN_SYNC:
        return prng_below(prng, 2);
    case TOPIC_ACKS:
        return prng_below(prng, ACKS_COUNT);
    case TOPIC_WHEN_FULL:
        return prng_below(prng, WHEN_FULL_REFUSE + 1);
    case TOPIC_CLEANUP:
        return prng_below(prng, CLEANUP_COMPACT + 1);
    case TOPIC_READ_ONLY:
        return prng_below(prng, SWITCH_ON + 1);
    case TOPIC_OFFLOAD:
        return sample_number(prng) % TOPIC_BYTES_MAX;
    default:
        return sample_number(prng);
    }
}

struct meta_command sample_command(struct prng *prng)
{
    struct meta_command command = {
        .kind = (enum meta_command_kind)prng_below(prng, META_DELETE_TOPIC + 1)};
    command.topic.id = 1 + prng_below(prng, 24);
    if (command.kind == META_DELETE_TOPIC)
        return command;

    command.mask = (uint32_t)prng_below(prng, META_ALL_SETTINGS + 1);
    if (command.kind == META_CREATE_TOPIC) {
        command.mask = META_ALL_SETTINGS;
        command.topic.created_at_ms = sample_number(prng);
        /* The underscore lies between the two cases, so folding changes the order. */
        for (size_t i = prng_below(prng, 2); i < 2; i++)
            command.topic.name[strlen(command.topic.name)] = "aAbB_"[prng_below(prng, 5)];
    }
    for (unsigned setting = 0; setting < TOPIC_SETTING_COUNT; setting++) {
        if (command.mask & 1U << setting)
            command.topic.settings[setting] = sample_setting(prng, setting);
    }
    return command;
}
