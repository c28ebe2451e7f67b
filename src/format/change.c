#include "format/change.h"

#include "base/bytes.h"
#include "format/codec.h"
#include "model/topic_config.h"

/* Offsets and sizes stay within 63 bits, so that no sum of two wraps. */
static void code_quantity(struct codec *codec, uint64_t *value)
{
    codec_number(codec, value);
    codec->failed |= *value > INT64_MAX;
}

static void code_lease(struct codec *codec, struct change *change)
{
    struct parting *parting = &change->lease.parting;
    codec_number(codec, &change->lease.group);
    code_quantity(codec, &change->lease.offset);
    if (change->kind == CHANGE_HELD) {
        code_quantity(codec, &change->lease.until_ms);
        code_quantity(codec, &change->lease.left_ms);
    } else {
        code_quantity(codec, &parting->number);
    }
    if (change->kind == CHANGE_POSITION) {
        codec_id(codec, &change->lease.seek_id);
        return;
    }
    if (change->kind == CHANGE_LEAVING) {
        codec_id(codec, &parting->topic_id);
        codec_number(codec, &parting->group);
        parting->spread = codec_below(codec, parting->spread, TOPIC_PARTITIONS_MAX + 1);
        parting->kind = codec_below(codec, parting->kind, PARTING_KINDS);
        codec->failed |= parting->number == 0 || parting->spread == 0;
    }
    codec_bytes(codec, &change->lease.reason);
    codec->failed |= change->lease.reason.size > REASON_BYTES_MAX;
}

bool change_take_stripe(struct change *change, uint64_t *first)
{
    struct slice rest = change->stripes.lengths;
    uint64_t room = INT64_MAX - change->stripes.first;
    uint64_t passed;
    uint64_t settled;
    if (!take_varint(&rest, &passed) || !take_varint(&rest, &settled) || passed > room ||
        settled > room - passed)
        return false;
    *first = change->stripes.first + passed;
    change->stripes.first = *first + settled;
    change->stripes.lengths = rest;
    return true;
}

static void code_stripes(struct codec *codec, struct change *change)
{
    codec_number(codec, &change->stripes.group);
    code_quantity(codec, &change->stripes.first);
    codec_bytes(codec, &change->stripes.lengths);
    struct change rest = *change;
    for (uint64_t first; !codec->out && !codec->failed && rest.stripes.lengths.size;)
        codec->failed = !change_take_stripe(&rest, &first);
}

static void code_cursor(struct codec *codec, struct change *change)
{
    codec_id(codec, &change->cursor.port_id);
    code_quantity(codec, &change->cursor.progress.offset);
    for (int fate = 0; fate < FATE_COUNT; fate++)
        code_quantity(codec, &change->cursor.progress.fates[fate]);
    code_quantity(codec, &change->cursor.copied_end);
    code_quantity(codec, &change->cursor.reach);
    change->cursor.spread =
        codec_below(codec, change->cursor.spread, 2 * (TOPIC_PARTITIONS_MAX + 1));
}

void segment_summary_add(struct segment_summary *summary, const char *batch)
{
    struct batch_header header = batch_header_of(batch);
    if (summary->end_offset == summary->base_offset)
        summary->first_time_ms = header.time_ms;
    summary->end_offset = batch_header_end(header);
    summary->last_time_ms = header.time_ms;
    summary->has_ids |= batch_has_ids(batch);
    summary->has_parts |= batch_is_part(batch);
}

static void code_segment(struct codec *codec, struct segment_summary *segment)
{
    code_quantity(codec, &segment->base_offset);
    code_quantity(codec, &segment->end_offset);
    code_quantity(codec, &segment->size);
    code_quantity(codec, &segment->first_time_ms);
    code_quantity(codec, &segment->last_time_ms);
    codec_flag(codec, &segment->is_cut);
    codec_flag(codec, &segment->has_ids);
    codec_flag(codec, &segment->has_parts);
    segment->form = codec_below(codec, segment->form, SEGMENT_FORMS);
    if (segment->form == SEGMENT_PLAIN)
        return;
    codec_small(codec, &segment->lineage);
    code_quantity(codec, &segment->serial);
    code_quantity(codec, &segment->clean_end);
}

static void code_change(struct codec *codec, struct change *change)
{
    change->kind = codec_below(codec, change->kind, CHANGE_KIND_COUNT);
    codec_partition(codec, &change->partition);

    switch (change->kind) {
    case CHANGE_APPEND:
        code_quantity(codec, &change->append.segment_base);
        code_quantity(codec, &change->append.position);
        break;
    case CHANGE_DELIVERED:
    case CHANGE_SETTLED:
    case CHANGE_COMMITTED:
        codec_number(codec, &change->range.group);
        code_quantity(codec, &change->range.first);
        code_quantity(codec, &change->range.count);
        code_quantity(codec, &change->range.deliveries);
        codec->failed |=
            change->kind == CHANGE_DELIVERED && change->range.count > DELIVERED_COUNT_MAX;
        break;
    case CHANGE_STRIPES:
        code_stripes(codec, change);
        break;
    case CHANGE_TRIM:
    case CHANGE_RESET:
        code_quantity(codec, &change->bounds.start_offset);
        code_quantity(codec, &change->bounds.next_offset);
        code_quantity(codec, &change->bounds.last_time_ms);
        break;
    case CHANGE_SEGMENT:
    case CHANGE_OFFLOADED:
        code_segment(codec, &change->segment);
        break;
    case CHANGE_PLAN:
        codec_id(codec, &change->cursor.port_id);
        codec_id(codec, &change->cursor.plan.version_id);
        code_quantity(codec, &change->cursor.plan.first);
        code_quantity(codec, &change->cursor.plan.end);
        codec_bytes(codec, &change->cursor.plan.schemas);
        codec->failed |= change->cursor.plan.schemas.size > PLAN_SCHEMAS_SIZE_MAX;
        break;
    case CHANGE_CURSOR:
        code_cursor(codec, change);
        break;
    case CHANGE_MARK:
        codec_id(codec, &change->mark.stream);
        code_quantity(codec, &change->mark.end);
        code_quantity(codec, &change->mark.time_ms);
        code_quantity(codec, &change->mark.first_offset);
        code_quantity(codec, &change->mark.end_offset);
        codec_flag(codec, &change->mark.is_tentative);
        break;
    case CHANGE_HELD:
    case CHANGE_LEAVING:
    case CHANGE_POSITION:
        code_lease(codec, change);
        break;
    case CHANGE_EPOCH:
    case CHANGE_AGREED:
    case CHANGE_TRUNCATE:
        codec_small(codec, &change->tip.epoch);
        code_quantity(codec, &change->tip.offset);
        break;
    case CHANGE_REVISION:
        codec_small(codec, &change->revision.epoch);
        code_quantity(codec, &change->revision.number);
        break;
    case CHANGE_CLEAR:
    case CHANGE_LINEAGE:
        codec_small(codec, &change->lineage);
        codec_small(codec, &change->first_lineage);
        break;
    case CHANGE_FORGET:
    case CHANGE_DAMAGED:
    case CHANGE_DROP:
    case CHANGE_KIND_COUNT:
        break;
    }
}

void change_put(struct buffer *out, const struct change *change)
{
    struct change fields = *change;
    code_change(&(struct codec){.out = out}, &fields);
}

bool change_take(struct slice *in, struct change *change)
{
    struct codec codec = {.in = *in};
    memset(change, 0, sizeof *change);
    code_change(&codec, change);
    *in = codec.in;
    if (codec.failed || change->kind != CHANGE_APPEND)
        return !codec.failed;

    struct batch_place place = change_place(change);
    struct slice batch = change->append.batch = *in;
    *in = slice_after(*in, in->size);
    return batch_header_is_valid(batch, &place) && batch_header_of(batch.data).size == batch.size;
}

bool change_is_about_leases(enum change_kind kind)
{
    return kind == CHANGE_DELIVERED || kind == CHANGE_SETTLED || kind == CHANGE_HELD ||
           kind == CHANGE_LEAVING || kind == CHANGE_POSITION || kind == CHANGE_STRIPES;
}

bool change_is_about_readers(enum change_kind kind)
{
    return change_is_about_leases(kind) || kind == CHANGE_PLAN || kind == CHANGE_CURSOR;
}

bool change_list_is_state(struct slice changes, struct partition_id id)
{
    for (struct change change; changes.size;) {
        if (!change_take(&changes, &change) || !partition_id_equal(change.partition, id) ||
            !(change_is_about_readers(change.kind) || change.kind == CHANGE_MARK))
            return false;
    }
    return true;
}

bool change_extends(const struct change *run, const struct change *change)
{
    return run->range.count && run->kind == change->kind &&
           partition_id_equal(run->partition, change->partition) &&
           run->range.group == change->range.group &&
           run->range.deliveries == change->range.deliveries &&
           run->range.first + run->range.count == change->range.first &&
           (run->kind != CHANGE_DELIVERED ||
            run->range.count + change->range.count <= DELIVERED_COUNT_MAX);
}

struct batch_place change_place(const struct change *change)
{
    return (struct batch_place){{change->partition, change->append.segment_base},
                                change->append.position};
}
