/* fuzz_frame.c: frames, unit headers, index slots and file headers take any bytes, and take only
 * what their writers would write. */
#include "base/bytes.h"
#include "base/crc32c.h"
#include "base/invariant.h"
#include "base/memory.h"
#include "format/file_header.h"
#include "format/index_slot.h"
#include "format/unit.h"
#include "fuzz/fuzz.h"

static const struct unit_place place = {.salt = 7, .file_number = 5};

/* Makes a frame wherever a size fits. A checksum that starts with an odd byte asks for damage. */
static size_t seal_frames(char *bytes, size_t size, uint32_t seed)
{
    size_t count = 0;
    for (size_t at = 0; at + FRAME_HEADER_SIZE <= size;) {
        size_t frame_size = get_u32(bytes + at);
        if (frame_size < FRAME_HEADER_SIZE || frame_size > size - at) {
            at++;
            continue;
        }
        char *checksum = bytes + at + 8;
        int damage = *checksum & 1;
        frame_seal(bytes + at, frame_size - FRAME_HEADER_SIZE, seed, at);
        *checksum = (char)(*checksum ^ damage);
        at += frame_size;
        count++;
    }
    return count;
}

static size_t check_frames(struct slice bytes, uint32_t seed)
{
    struct frame_walk walk = {.bytes = bytes, .seed = seed};
    struct slice payload;
    size_t count = 0;
    for (enum frame_result result; (result = frame_walk_next(&walk, &payload)) != FRAME_NONE;) {
        size_t start = walk.position - payload.size - FRAME_HEADER_SIZE;
        struct buffer out = {0};
        frame_put(&out, payload, seed, start);
        INVARIANT(slice_starts_with(slice_after(bytes, start), buffer_slice(&out)) ==
                  (result == FRAME_OK));
        buffer_free(&out);
        count++;
    }
    return count;
}

static void check_unit(struct slice bytes)
{
    struct unit_header header;
    if (!unit_open(bytes, &place, &header))
        return;
    char sealed[UNIT_HEADER_SIZE];
    unit_seal(sealed, &header, &place);
    INVARIANT(header.size >= UNIT_HEADER_SIZE);
    INVARIANT(slice_starts_with(bytes, (struct slice){sealed, sizeof sealed}));
}

/* A slot is valid exactly if it is what its fields would be written as. */
static void check_slots(struct slice file)
{
    const struct segment_id segment = {{1, 2}, 3};
    struct index_slot slot = {0};
    uint64_t number = 0;
    for (; index_slot_position(number + 1) <= file.size; number++) {
        struct slice stored = slice_after(file, index_slot_position(number));
        struct buffer out = {0};
        bool is_valid = index_slot_get(file, &segment, number, &slot);
        index_slot_put(&out, &segment, number, &slot);
        INVARIANT(memcmp(stored.data, out.data, sizeof slot) == 0);
        INVARIANT(slice_starts_with(stored, buffer_slice(&out)) == is_valid);
        buffer_free(&out);
    }
    INVARIANT(!index_slot_get(file, &segment, number, &slot));
}

static void check_file_header(char *file, size_t size)
{
    if (size >= FILE_HEADER_SIZE)
        put_u32(file + 12, crc32c(0, (struct slice){file, 12}));
    uint32_t version = 0;
    enum file_header_result result =
        file_header_check((struct slice){file, size}, FILE_INDEX, &version);
    if (result != FILE_HEADER_DAMAGED)
        INVARIANT(memcmp(file, "LEATINDX", 8) == 0 &&
                  (version > FORMAT_VERSION) == (result == FILE_HEADER_NEWER));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint32_t seed = crc32c_number(place.salt, place.file_number);
    char *copy = memcpy(memory_alloc(size), data, size);
    struct slice bytes = {copy, size};
    check_frames(bytes, seed);
    check_slots(bytes);

    size_t sealed_count = seal_frames(copy, size, seed);
    INVARIANT(check_frames(bytes, seed) > 0 || sealed_count == 0);
    check_unit(bytes);
    check_file_header(copy, size);
    free(copy);
    return 0;
}
