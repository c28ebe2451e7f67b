/* test_sim_disk_crashes.c: over many seeds, a power cut gives every allowed outcome and no other.
 */
#include <errno.h>

#include "support/assert_slice.h"
#include "support/sim_disk.h"

#define OK(call) assert_int_equal(call, 0)
#define SEEDS 1000
#define SECTOR ((size_t)512)
#define OUTCOMES_MAX 16

/* Writes one sector of each letter, from sector `first` on. */
static void put(struct fs *fs, const char *path, unsigned flags, size_t first, const char *letters)
{
    struct buffer bytes = {0};
    int file = -1;
    for (; *letters; letters++)
        memset(buffer_extend(&bytes, SECTOR), *letters, SECTOR);
    OK(fs->open(fs, path, FS_WRITE | FS_CREATE | flags, &file));
    OK(fs->write(fs, file, first * SECTOR, &(struct slice){bytes.data, bytes.size}, 1));
    fs->close(fs, file);
    buffer_free(&bytes);
}

static int sync_file(struct fs *fs, const char *path)
{
    int file = -1;
    OK(fs->open(fs, path, FS_READ, &file));
    int code = fs->sync(fs, file);
    fs->close(fs, file);
    return code;
}

/* Such as "d/x=a0 f=ab": each file, with a letter for each sector begun, and 0 for zeros. */
static void describe(struct sim_disk *disk, struct buffer *out)
{
    const char *paths[] = {"d/x", "e/x", "f", "g"};
    struct buffer content = {0};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!sim_disk_read_file(disk, paths[i], &content))
            continue;
        buffer_printf(out, "%s%s=", out->size ? " " : "", paths[i]);
        for (size_t at = 0; at < content.size; at++) {
            if (at % SECTOR == 0)
                buffer_put_char(out, (char)(content.data[at] ? content.data[at] : '0'));
            else if (content.data[at] != content.data[at - 1])
                fail_msg("a torn sector in %s", paths[i]);
        }
    }
    buffer_free(&content);
}

/* Starts from a durable file f=ab, and cuts the power after `steps`. */
static void run(uint64_t seed, void (*steps)(struct sim_disk *, struct fs *), struct buffer *out)
{
    struct sim_disk *disk = sim_disk_new(seed);
    struct fs *fs = sim_disk_fs(disk);
    put(fs, "f", 0, 0, "ab");
    OK(sync_file(fs, "f"));
    OK(fs->sync_directory(fs, "."));
    steps(disk, fs);
    sim_disk_power_cut(disk);
    describe(disk, out);

    struct buffer again = {0};
    sim_disk_power_cut(disk);
    describe(disk, &again);
    ASSERT_SLICE(buffer_slice(&again), buffer_slice(out));
    buffer_free(&again);
    sim_disk_free(disk);
}

static void assert_outcomes(void (*steps)(struct sim_disk *, struct fs *),
                            const char *const *allowed)
{
    bool was_seen[OUTCOMES_MAX] = {0};
    struct buffer outcome = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        outcome.size = 0;
        run(seed, steps, &outcome);
        size_t i = 0;
        while (allowed[i] && !slice_is(buffer_slice(&outcome), allowed[i]))
            i++;
        if (!allowed[i])
            fail_msg("seed %d left \"%s\"", (int)seed, buffer_text(&outcome));
        was_seen[i] = true;
    }
    for (size_t i = 0; allowed[i]; i++) {
        if (!was_seen[i])
            fail_msg("no seed left \"%s\"", allowed[i]);
    }
    buffer_free(&outcome);
}

/* Declares a test from its outcomes; the steps before the power cut follow as its body. */
#define CRASH_TEST(name, ...)                                                                      \
    static void name##_steps(struct sim_disk *disk, struct fs *fs);                                \
    TEST(name)                                                                                     \
    {                                                                                              \
        assert_outcomes(name##_steps, (const char *const[]){__VA_ARGS__, NULL});                   \
    }                                                                                              \
    static void name##_steps(UNUSED struct sim_disk *disk, struct fs *fs)

CRASH_TEST(sectors_survive_in_any_version, "f=ab", "f=cb", "f=eb", "f=ad", "f=cd", "f=ed")
{
    put(fs, "f", 0, 0, "cd");
    put(fs, "f", 0, 0, "e");
}

CRASH_TEST(growth_stops_anywhere, "f=ab", "f=ab0", "f=abc", "f=ab00", "f=abc0", "f=ab0d", "f=abcd")
{
    put(fs, "f", 0, 2, "cd");
}

CRASH_TEST(a_truncation_may_be_lost, "f=ab", "f=cb", "f=a", "f=c", "f=0", "f=")
{
    put(fs, "f", FS_TRUNCATE, 0, "c");
}

CRASH_TEST(a_synced_truncation_holds, "f=0c")
{
    put(fs, "f", FS_TRUNCATE, 1, "c");
    OK(sync_file(fs, "f"));
}

CRASH_TEST(a_kill_syncs_nothing, "f=ab", "f=cb")
{
    put(fs, "f", 0, 0, "c");
    sim_disk_kill(disk);
}

CRASH_TEST(the_next_process_can_sync_what_a_kill_left, "f=cb")
{
    put(fs, "f", 0, 0, "c");
    sim_disk_kill(disk);
    OK(sync_file(fs, "f"));
}

CRASH_TEST(after_a_failed_sync_only_rewritten_sectors_are_saved, "f=af0")
{
    put(fs, "f", 0, 0, "cde");
    sim_disk_fail_sync_after(disk, 1);
    assert_int_equal(sync_file(fs, "f"), EIO);
    put(fs, "f", 0, 1, "f");
    OK(sync_file(fs, "f"));

    struct buffer visible = {0};
    describe(disk, &visible);
    ASSERT_TEXT(buffer_slice(&visible), "f=cfe");
    buffer_free(&visible);
}

CRASH_TEST(a_synced_file_may_lose_its_name, "f=ab", "f=ab g=c")
{
    put(fs, "g", 0, 0, "c");
    OK(sync_file(fs, "g"));
}

CRASH_TEST(a_synced_name_may_lose_its_content, "f=", "f=0", "f=c")
{
    put(fs, "g", 0, 0, "c");
    OK(fs->rename(fs, "g", "f"));
    OK(fs->sync_directory(fs, "."));
}

CRASH_TEST(a_rename_is_atomic, "f=ab", "f=ab g=c", "f=c")
{
    put(fs, "g", 0, 0, "c");
    OK(sync_file(fs, "g"));
    OK(fs->rename(fs, "g", "f"));
}

CRASH_TEST(different_names_survive_in_any_order, "f=ab", "f=ab g=", "g=", "")
{
    put(fs, "g", 0, 0, "");
    OK(fs->remove(fs, "f"));
}

CRASH_TEST(reusing_a_name_destroys_nothing, "f=ab", "g=ab", "f= g=ab")
{
    OK(fs->rename(fs, "f", "g"));
    put(fs, "f", 0, 0, "");
}

CRASH_TEST(a_lost_directory_takes_its_content_along, "f=ab", "d/x=c f=ab")
{
    OK(fs->make_directory(fs, "d"));
    put(fs, "d/x", 0, 0, "c");
    OK(sync_file(fs, "d/x"));
    OK(fs->sync_directory(fs, "d"));
}

static void move_across(struct sim_disk *disk, struct fs *fs)
{
    sim_disk_put_file(disk, "d/x", SLICE("c"));
    OK(fs->make_directory(fs, "e"));
    OK(fs->sync_directory(fs, "."));
    OK(fs->rename(fs, "d/x", "e/x"));
    OK(fs->sync_directory(fs, "e"));
}

CRASH_TEST(one_synced_directory_does_not_secure_a_move, "d/x=c f=ab", "e/x=c f=ab")
{
    move_across(disk, fs);
}

CRASH_TEST(both_synced_directories_do, "e/x=c f=ab")
{
    move_across(disk, fs);
    OK(fs->sync_directory(fs, "d"));
}

CRASH_TEST(damage_outlasts_unsynced_versions, "f=z")
{
    char sector[SECTOR];
    memset(sector, 'z', sizeof sector);
    put(fs, "f", 0, 0, "cde");
    put(fs, "g", 0, 0, "c");
    sim_disk_overwrite(disk, "f", 0, (struct slice){sector, sizeof sector});
    sim_disk_truncate(disk, "f", SECTOR);
    sim_disk_delete(disk, "g");
}

static void write_many_sectors(UNUSED struct sim_disk *disk, struct fs *fs)
{
    put(fs, "f", 0, 0, "cdefghijklmnopqrstuvwxyz");
}

TEST(a_seed_replays_and_all_or_nothing_both_happen)
{
    bool kept_all = false;
    bool kept_nothing = false;
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct buffer first = {0};
        struct buffer second = {0};
        run(seed, write_many_sectors, &first);
        run(seed, write_many_sectors, &second);
        ASSERT_SLICE(buffer_slice(&first), buffer_slice(&second));
        kept_all |= slice_is(buffer_slice(&first), "f=cdefghijklmnopqrstuvwxyz");
        kept_nothing |= slice_is(buffer_slice(&first), "f=ab");
        buffer_free(&first);
        buffer_free(&second);
    }
    assert_true(kept_all && kept_nothing);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sectors_survive_in_any_version),
        cmocka_unit_test(growth_stops_anywhere),
        cmocka_unit_test(a_truncation_may_be_lost),
        cmocka_unit_test(a_synced_truncation_holds),
        cmocka_unit_test(a_kill_syncs_nothing),
        cmocka_unit_test(the_next_process_can_sync_what_a_kill_left),
        cmocka_unit_test(after_a_failed_sync_only_rewritten_sectors_are_saved),
        cmocka_unit_test(a_synced_file_may_lose_its_name),
        cmocka_unit_test(a_synced_name_may_lose_its_content),
        cmocka_unit_test(a_rename_is_atomic),
        cmocka_unit_test(different_names_survive_in_any_order),
        cmocka_unit_test(reusing_a_name_destroys_nothing),
        cmocka_unit_test(a_lost_directory_takes_its_content_along),
        cmocka_unit_test(one_synced_directory_does_not_secure_a_move),
        cmocka_unit_test(both_synced_directories_do),
        cmocka_unit_test(damage_outlasts_unsynced_versions),
        cmocka_unit_test(a_seed_replays_and_all_or_nothing_both_happen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
