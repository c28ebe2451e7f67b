#include <errno.h>

#include "support/assert_slice.h"
#include "support/sim_disk.h"

#define OK(call) assert_int_equal(call, 0)

static int create(struct fs *fs, const char *path, unsigned flags)
{
    int file = -1;
    OK(fs->open(fs, path, FS_WRITE | FS_CREATE | flags, &file));
    return file;
}

static int write_zeros(struct fs *fs, int file, uint64_t position, size_t size)
{
    static _Alignas(FS_BLOCK_SIZE) const char zeros[4 * FS_BLOCK_SIZE];
    return fs->write(fs, file, position, &(struct slice){zeros, size}, 1);
}

static size_t size_of(struct sim_disk *disk, const char *path)
{
    struct buffer content = {0};
    assert_true(sim_disk_read_file(disk, path, &content));
    size_t size = content.size;
    buffer_free(&content);
    return size;
}

TEST(a_kill_drops_files_and_locks)
{
    struct sim_disk *disk = sim_disk_new(1);
    struct fs *fs = sim_disk_fs(disk);
    int old = create(fs, "a", 0);
    OK(fs->lock(fs, old));
    assert_int_equal(sim_disk_counts(disk).open_files, 1);
    sim_disk_kill(disk);
    assert_int_equal(sim_disk_counts(disk).open_files, 0);

    int file = create(fs, "a", 0);
    assert_int_equal(fs->sync(fs, old), EBADF);
    fs->close(fs, old);
    OK(fs->lock(fs, file));
    sim_disk_free(disk);
}

/* Makes one call of each mutating kind, and returns how many succeeded. */
static int mutate_in_every_way(struct fs *fs)
{
    int file = -1;
    int done = !fs->open(fs, "a", FS_WRITE | FS_CREATE, &file);
    done += !fs->open(fs, "a", FS_WRITE | FS_TRUNCATE, &file);
    done += !write_zeros(fs, file, 0, 1);
    done += !fs->allocate(fs, file, 2);
    done += !fs->sync(fs, file);
    done += !fs->make_directory(fs, "d");
    done += !fs->rename(fs, "a", "b");
    done += !fs->remove(fs, "b");
    return done + !fs->sync_directory(fs, ".");
}

TEST(stops_at_each_kind_of_mutation_until_a_crash)
{
    for (int n = 1; n <= 9; n++) {
        struct sim_disk *disk = sim_disk_new(1);
        struct fs *fs = sim_disk_fs(disk);
        struct fs_space space;
        sim_disk_stop_after(disk, n);
        assert_int_equal(mutate_in_every_way(fs), n - 1);
        assert_int_equal(sim_disk_counts(disk).mutations, n);
        assert_true(sim_disk_is_stopped(disk));
        assert_int_equal(fs->space(fs, &space), EIO);
        sim_disk_kill(disk);
        assert_false(sim_disk_is_stopped(disk));
        OK(fs->make_directory(fs, "e"));
        sim_disk_free(disk);
    }
}

TEST(a_stopped_write_leaves_any_prefix)
{
    unsigned sizes_seen = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct sim_disk *disk = sim_disk_new(seed);
        struct fs *fs = sim_disk_fs(disk);
        sim_disk_stop_after(disk, 2);
        assert_int_equal(write_zeros(fs, create(fs, "a", 0), 0, 3), EIO);
        sizes_seen |= 1U << size_of(disk, "a");
        sim_disk_free(disk);
    }
    assert_int_equal(sizes_seen, 0xf);
}

TEST(syncs_and_opens_fail_as_told_and_then_work)
{
    struct sim_disk *disk = sim_disk_new(1);
    struct fs *fs = sim_disk_fs(disk);
    sim_disk_fail_opens(disk, 2);
    assert_int_equal(fs->open(fs, "a", FS_WRITE | FS_CREATE, &(int){0}), EMFILE);
    assert_int_equal(fs->sync_directory(fs, "."), EMFILE);
    int file = create(fs, "a", 0);

    sim_disk_fail_sync_after(disk, 2);
    OK(fs->sync(fs, file));
    assert_int_equal(fs->sync_directory(fs, "."), EIO);
    OK(fs->sync(fs, file));
    assert_int_equal(sim_disk_counts(disk).failed_syncs, 1);
    sim_disk_free(disk);
}

TEST(direct_calls_must_be_aligned)
{
    static _Alignas(FS_BLOCK_SIZE) char bytes[2 * FS_BLOCK_SIZE];
    struct sim_disk *disk = sim_disk_new(1);
    struct fs *fs = sim_disk_fs(disk);
    int file = create(fs, "a", FS_DIRECT);
    size_t got = 0;
    OK(write_zeros(fs, file, FS_BLOCK_SIZE, FS_BLOCK_SIZE));
    assert_int_equal(write_zeros(fs, file, 512, FS_BLOCK_SIZE), EINVAL);
    assert_int_equal(write_zeros(fs, file, 0, 512), EINVAL);
    assert_int_equal(fs->read(fs, file, 0, bytes + 1, FS_BLOCK_SIZE, &got), EINVAL);
    sim_disk_free(disk);
}

TEST(a_full_disk_refuses_only_new_blocks)
{
    struct sim_disk *disk = sim_disk_new(1);
    struct fs *fs = sim_disk_fs(disk);
    struct fs_space space;
    sim_disk_set_capacity(disk, 4 * FS_BLOCK_SIZE);
    int sparse = create(fs, "sparse", 0);
    int file = create(fs, "a", 0);
    OK(write_zeros(fs, sparse, 99 * FS_BLOCK_SIZE, 1));
    OK(fs->allocate(fs, file, 1));
    assert_int_equal(write_zeros(fs, file, 1, 3 * FS_BLOCK_SIZE), ENOSPC);
    assert_int_equal(size_of(disk, "a"), 3 * FS_BLOCK_SIZE);
    assert_int_equal(write_zeros(fs, sparse, 0, 1), ENOSPC);
    assert_int_equal(fs->allocate(fs, file, 4 * FS_BLOCK_SIZE), ENOSPC);

    sim_disk_set_foreign_bytes(disk, MIB);
    OK(write_zeros(fs, file, 0, 3 * FS_BLOCK_SIZE));
    sim_disk_set_foreign_bytes(disk, FS_BLOCK_SIZE);
    OK(fs->remove(fs, "a"));
    assert_int_equal(sim_disk_counts(disk).used_bytes, 4 * FS_BLOCK_SIZE);
    fs->close(fs, file);
    OK(fs->space(fs, &space));
    assert_int_equal(space.available_bytes, 2 * FS_BLOCK_SIZE);
    create(fs, "sparse", FS_TRUNCATE);
    assert_int_equal(sim_disk_counts(disk).used_bytes, 0);
    sim_disk_free(disk);
}

TEST(a_file_can_be_taken_out_damaged_and_put_back)
{
    struct sim_disk *disk = sim_disk_new(1);
    struct buffer saved = {0};
    struct buffer seen = {0};
    sim_disk_put_file(disk, "d/e/a", SLICE("abc"));
    sim_disk_list_files(disk, &seen);
    ASSERT_SLICE(buffer_slice(&seen), SLICE("d/e/a\0"));
    assert_true(sim_disk_read_file(disk, "d/e/a", &saved));

    sim_disk_flip_byte(disk, "d/e/a", 1);
    sim_disk_power_cut(disk);
    assert_true(sim_disk_read_file(disk, "d/e/a", &seen));
    assert_true(seen.data[0] == 'a' && seen.data[1] != 'b' && seen.data[2] == 'c');
    sim_disk_delete(disk, "d/e/a");
    assert_false(sim_disk_read_file(disk, "d/e/a", &seen));

    sim_disk_put_file(disk, "d/e/a", buffer_slice(&saved));
    sim_disk_power_cut(disk);
    assert_true(sim_disk_read_file(disk, "d/e/a", &seen));
    ASSERT_TEXT(buffer_slice(&seen), "abc");
    assert_int_equal(sim_disk_counts(disk).mutations, 0);
    buffer_free(&saved);
    buffer_free(&seen);
    sim_disk_free(disk);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kill_drops_files_and_locks),
        cmocka_unit_test(stops_at_each_kind_of_mutation_until_a_crash),
        cmocka_unit_test(a_stopped_write_leaves_any_prefix),
        cmocka_unit_test(syncs_and_opens_fail_as_told_and_then_work),
        cmocka_unit_test(direct_calls_must_be_aligned),
        cmocka_unit_test(a_full_disk_refuses_only_new_blocks),
        cmocka_unit_test(a_file_can_be_taken_out_damaged_and_put_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
