/* test_json_suite.c: the scanner against JSONTestSuite, from $LEAT_SUITES/json-parsing. */
#include <stdlib.h>
#include <unistd.h>

#include "base/json_scan.h"
#include "store/fs.h"
#include "support/unit.h"

#define CASE_SIZE_MAX MIB

/* NULL if the folder is absent. */
static struct fs *open_suite(void)
{
    const char *suites = getenv("LEAT_SUITES");
    if (!suites)
        return NULL;
    struct buffer path = {0};
    struct error error;
    struct fs *fs = NULL;
    buffer_printf(&path, "%s/json-parsing", suites);
    if (access(buffer_text(&path), F_OK) == 0) {
        fs = fs_posix_open(buffer_text(&path), &error);
        assert_non_null(fs);
    }
    buffer_free(&path);
    return fs;
}

static bool is_valid_file(struct fs *fs, const char *name)
{
    static char text[CASE_SIZE_MAX];
    int file = -1;
    size_t size = 0;
    assert_int_equal(fs->open(fs, name, FS_READ, &file), 0);
    assert_int_equal(fs->read(fs, file, 0, text, sizeof text, &size), 0);
    assert_true(size < sizeof text);
    fs->close(fs, file);
    return json_scan_is_valid((struct slice){text, size}, JSON_DEPTH_MAX);
}

static void check_cases(struct slice prefix, bool expected)
{
    struct fs *fs = open_suite();
    if (!fs) {
        skip();
        return;
    }
    struct buffer names = {0};
    size_t count = 0;
    assert_int_equal(fs->list(fs, ".", &names), 0);
    for (struct slice rest = buffer_slice(&names); rest.size;) {
        struct slice name = slice_cut(&rest, '\0');
        if (!slice_starts_with(name, prefix))
            continue;
        if (is_valid_file(fs, name.data) != expected)
            fail_msg("wrong about %s", name.data);
        count++;
    }
    print_message("%zu cases\n", count);
    assert_true(count > 0);
    buffer_free(&names);
    fs_posix_close(fs);
}

TEST(accepts_every_valid_case)
{
    check_cases(SLICE("y_"), true);
}

TEST(refuses_every_invalid_case)
{
    check_cases(SLICE("n_"), false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accepts_every_valid_case),
        cmocka_unit_test(refuses_every_invalid_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
