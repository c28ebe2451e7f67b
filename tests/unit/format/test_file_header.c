#include "base/bytes.h"
#include "base/crc32c.h"
#include "format/file_header.h"
#include "support/assert_same.h"
#include "support/damage.h"

/* Valid until the next call. */
static struct slice header_of(enum file_kind kind)
{
    static char bytes[FILE_HEADER_SIZE];
    file_header_put(bytes, kind);
    return (struct slice){bytes, sizeof bytes};
}

static enum file_header_result check(struct slice file, enum file_kind kind)
{
    return file_header_check(file, kind, &(uint32_t){0});
}

TEST(its_bytes_do_not_change)
{
    assert_hex(header_of(FILE_NODE), "4c4541544e4f4445 01000000 79326d76");
    assert_hex(header_of(FILE_JOURNAL), "4c4541544a524e4c 01000000 1982190e");
    assert_hex(header_of(FILE_CHECKPOINT), "4c454154434b5054 01000000 0e055d3c");
    assert_hex(header_of(FILE_METADATA), "4c4541544d455441 01000000 5d9f4b13");
    assert_hex(header_of(FILE_SEGMENT), "4c4541545345474d 01000000 d5a4f1b7");
    assert_hex(header_of(FILE_INDEX), "4c454154494e4458 01000000 eba02676");
}

TEST(it_is_valid_only_for_its_own_kind)
{
    for (enum file_kind kind = FILE_NODE; kind <= FILE_INDEX; kind++) {
        for (enum file_kind other = FILE_NODE; other <= FILE_INDEX; other++)
            assert_int_equal(check(header_of(kind), other),
                             kind == other ? FILE_HEADER_OK : FILE_HEADER_DAMAGED);
    }
}

TEST(every_flip_and_cut_is_damage)
{
    for (struct damage flip = {.intact = header_of(FILE_SEGMENT)}; damage_next_flip(&flip);)
        assert_int_equal(check(flip.bytes, FILE_SEGMENT), FILE_HEADER_DAMAGED);
    for (struct damage cut = {.intact = header_of(FILE_SEGMENT)}; damage_next_cut(&cut);)
        assert_int_equal(check(cut.bytes, FILE_SEGMENT), FILE_HEADER_DAMAGED);
}

TEST(in_the_node_file_a_higher_version_counts_even_without_its_checksum)
{
    for (struct damage flip = {.intact = header_of(FILE_NODE)}; damage_next_flip(&flip);) {
        bool is_higher = get_u32(flip.bytes.data + 8) > FORMAT_VERSION;
        assert_int_equal(check(flip.bytes, FILE_NODE),
                         is_higher ? FILE_HEADER_NEWER : FILE_HEADER_DAMAGED);
    }
}

TEST(a_newer_file_gives_its_version)
{
    char bytes[FILE_HEADER_SIZE];
    file_header_put(bytes, FILE_JOURNAL);
    put_u32(bytes + 8, FORMAT_VERSION + 1);
    put_u32(bytes + 12, crc32c(0, (struct slice){bytes, 12}));
    uint32_t version;
    assert_int_equal(file_header_check((struct slice){bytes, sizeof bytes}, FILE_JOURNAL, &version),
                     FILE_HEADER_NEWER);
    assert_int_equal(version, FORMAT_VERSION + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_bytes_do_not_change),
        cmocka_unit_test(it_is_valid_only_for_its_own_kind),
        cmocka_unit_test(every_flip_and_cut_is_damage),
        cmocka_unit_test(in_the_node_file_a_higher_version_counts_even_without_its_checksum),
        cmocka_unit_test(a_newer_file_gives_its_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
