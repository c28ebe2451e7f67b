/* fuzz_backup.c: a backup's contents and a server's excerpts take any bytes, and contents that are
 * taken read back. */
#include "backup/contents.h"
#include "backup/cut.h"
#include "base/invariant.h"
#include "format/excerpt.h"
#include "fuzz/fuzz.h"

static bool rewrite(struct slice payload, struct buffer *out)
{
    struct folder folder;
    folder_init(&folder, NULL, "");
    bool ok = contents_parse(&folder, payload);
    if (ok)
        contents_put(out, &folder, buffer_slice(&folder.metadata));
    folder_close(&folder);
    return ok;
}

static void check_contents(struct slice payload)
{
    struct buffer first = {0};
    struct buffer second = {0};
    if (rewrite(payload, &first)) {
        INVARIANT(rewrite(buffer_slice(&first), &second));
        INVARIANT(slice_equal(buffer_slice(&first), buffer_slice(&second)));
    }
    buffer_free(&first);
    buffer_free(&second);
}

static void check_excerpt(struct slice bytes)
{
    struct codec codec = {.in = bytes};
    struct excerpt excerpt = {0};
    excerpt_code(&codec, &excerpt);
    if (codec.failed || !excerpt_check_batches(excerpt.batches) ||
        !change_list_is_state(excerpt.state, (struct partition_id){0}))
        return;
    struct cut cut = {0};
    struct saved_partition saved = {.lineage = excerpt.lineage};
    cut_take_positions(&cut, &saved, excerpt.state);
    cut_take_marks(&cut, &saved, excerpt.state);
    cut_finish(&cut, &saved);
    buffer_free(&saved.state);
    cut_free(&cut);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_contents((struct slice){(const char *)data, size});
    check_excerpt((struct slice){(const char *)data, size});
    return 0;
}
