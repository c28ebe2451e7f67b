/* fuzz_text.c: base64, durations and UTF-8 take any bytes, and read back what they write. */
#include <jansson.h>

#include "base/base64.h"
#include "base/duration.h"
#include "base/invariant.h"
#include "base/utf8.h"
#include "fuzz/fuzz.h"

static void check_base64(struct slice input)
{
    struct buffer text = {0};
    struct buffer bytes = {0};
    bool is_valid = base64_decode(&bytes, input);
    INVARIANT(bytes.size <= (is_valid ? input.size / 4 * 3 : 0));

    bytes.size = 0;
    base64_encode(&text, input);
    INVARIANT(base64_decode(&bytes, buffer_slice(&text)));
    INVARIANT(slice_equal(buffer_slice(&bytes), input));
    buffer_free(&text);
    buffer_free(&bytes);
}

static void check_duration(struct slice input)
{
    int64_t ns = 0;
    if (duration_parse(input, &ns))
        return;
    struct buffer text = {0};
    int64_t again_ns = 0;
    duration_put(&text, ns);
    INVARIANT(!duration_parse(buffer_slice(&text), &again_ns) && again_ns == ns);
    buffer_free(&text);
}

static void check_utf8(struct slice input)
{
    json_t *theirs = json_stringn(input.data, input.size);
    INVARIANT(utf8_is_valid(input) == (theirs != NULL));
    json_decref(theirs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = {(const char *)data, size};
    check_base64(input);
    check_duration(input);
    check_utf8(input);
    return 0;
}
