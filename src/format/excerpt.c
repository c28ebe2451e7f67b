#include "format/excerpt.h"

#include "format/batch.h"
#include "format/file_header.h"

void excerpt_code(struct codec *codec, struct excerpt *excerpt)
{
    codec_below(codec, FORMAT_VERSION, FORMAT_VERSION + 1);
    codec_small(codec, &excerpt->lineage);
    codec_number(codec, &excerpt->start_offset);
    codec_number(codec, &excerpt->next_offset);
    codec_number(codec, &excerpt->end_offset);
    codec_flag(codec, &excerpt->is_last);
    codec_flag(codec, &excerpt->is_busy);
    codec_number(codec, &excerpt->lost);
    codec_bytes(codec, &excerpt->state);
    codec_bytes(codec, &excerpt->batches);
}

bool excerpt_check_batches(struct slice batches)
{
    for (uint64_t offset = 0; batches.size;
         batches = slice_after(batches, batch_header_of(batches.data).size)) {
        if (!batch_is_whole(batches) || batch_header_of(batches.data).base_offset < offset ||
            !batch_is_sound(batches.data))
            return false;
        offset = batch_end_offset(batches.data);
    }
    return true;
}
