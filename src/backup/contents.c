#include "backup/contents.h"

#include "format/codec.h"

static void code_head(struct codec *codec, struct folder *folder, struct slice *metadata)
{
    codec_id(codec, &folder->backup_id);
    codec_id(codec, &folder->cluster_id);
    codec_number(codec, &folder->time_ms);
    codec_bytes(codec, metadata);
}

static void code_partition(struct codec *codec, struct saved_partition *saved, struct slice *pieces,
                           struct slice *state)
{
    codec_partition(codec, &saved->id);
    codec_small(codec, &saved->lineage);
    codec_number(codec, &saved->start_offset);
    codec_bytes(codec, pieces);
    codec_bytes(codec, state);
}

void contents_put(struct buffer *out, struct folder *folder, struct slice metadata)
{
    struct codec codec = {.out = out};
    struct buffer pieces = {0};
    code_head(&codec, folder, &metadata);
    ARRAY_EACH (member, &folder->partitions.members) {
        struct saved_partition *saved = *member;
        pieces.size = 0;
        ARRAY_EACH (piece, &saved->pieces)
            change_put(&pieces, &(struct change){CHANGE_SEGMENT, saved->id, .segment = *piece});
        code_partition(&codec, saved, &(struct slice){pieces.data, pieces.size},
                       &(struct slice){saved->state.data, saved->state.size});
    }
    buffer_free(&pieces);
}

static bool can_follow(const struct saved_partition *saved, const struct segment_summary *piece)
{
    uint64_t end = saved_end_offset(saved);
    return piece->form == SEGMENT_PACKED && piece->end_offset > end &&
           (saved->pieces.count ? piece->base_offset == end : piece->base_offset <= end);
}

static bool take_partition(struct folder *folder, struct codec *codec)
{
    struct saved_partition fields = {0};
    struct slice pieces = {0};
    struct slice state = {0};
    code_partition(codec, &fields, &pieces, &state);
    if (codec->failed || sorted_set_find(&folder->partitions, &fields.id) ||
        !change_list_is_state(state, fields.id))
        return false;
    struct saved_partition *saved = folder_partition(folder, fields.id);
    saved->lineage = fields.lineage;
    saved->start_offset = fields.start_offset;
    buffer_put(&saved->state, state);
    for (struct change change; pieces.size; *ARRAY_PUSH(&saved->pieces) = change.segment) {
        if (!change_take(&pieces, &change) || change.kind != CHANGE_SEGMENT ||
            !can_follow(saved, &change.segment))
            return false;
    }
    return true;
}

bool contents_parse(struct folder *folder, struct slice payload)
{
    struct codec codec = {.in = payload};
    struct slice metadata = {0};
    code_head(&codec, folder, &metadata);
    buffer_put(&folder->metadata, metadata);
    bool ok = !codec.failed;
    while (ok && codec.in.size)
        ok = take_partition(folder, &codec);
    return ok;
}
