#include "base/json_put.h"
#include "base/scalar.h"
#include "base/utf8.h"
#include "manifest/toml_json.h"
#include "manifest/toml_outline.h"
#include "manifest/toml_read.h"
#include "manifest/toml_value.h"
#include "support/property.h"

static void put_random_string(struct buffer *json, struct prng *prng)
{
    static const uint32_t starts[] = {0, 0x20, 0x7f, 0x2020, 0xfef0, 0x1f600};
    struct buffer text = {0};
    for (uint64_t left = prng_below(prng, 12); left; left--)
        utf8_put(&text,
                 starts[prng_below(prng, COUNT_OF(starts))] + (uint32_t)prng_below(prng, 64));
    json_put_string(json, buffer_slice(&text));
    buffer_free(&text);
}

static void put_digits(struct buffer *json, struct prng *prng, const char *before, uint64_t most)
{
    buffer_put_text(json, before);
    for (uint64_t left = prng_below(prng, most); left; left--)
        buffer_put_char(json, (char)('0' + prng_below(prng, 10)));
}

PROPERTY(a_json_scalar_comes_back_equal)
{
    struct buffer json = {0};
    if (prng_one_in(prng, 3)) {
        put_random_string(&json, prng);
    } else {
        put_digits(&json, prng, prng_one_in(prng, 2) ? "-9" : "1", 22);
        if (prng_one_in(prng, 2))
            put_digits(&json, prng, ".0", 6);
        if (prng_one_in(prng, 2))
            put_digits(&json, prng, prng_one_in(prng, 2) ? "e-3" : "E2", 3);
    }
    struct buffer toml = {0};
    buffer_put_text(&toml, "a = ");
    toml_from_json(&toml, buffer_slice(&json));
    struct diagnostics all = {0};
    struct toml_value *root = toml_read(buffer_slice(&toml), &all);
    assert_int_equal(all.fault_count, 0);
    struct buffer back = {0};
    toml_to_json(&back, toml_get(root, "a"), &all);

    struct buffer scratch[2] = {0};
    struct scalar before = scalar_of_json(buffer_slice(&json), &scratch[0]);
    struct scalar after = scalar_of_json(buffer_slice(&back), &scratch[1]);
    assert_int_equal(scalar_compare(&before, &after), 0);
    toml_tree_free(root);
    buffer_free(&scratch[0]);
    buffer_free(&scratch[1]);
    buffer_free(&json);
    buffer_free(&toml);
    buffer_free(&back);
}

/* Each holds what would mislead a reader that took it for structure. */
static const char *const tricky_values[] = {
    "\"[{.#\"",
    "'\\'",
    "\"\\\\\"",
    "\"\\\"[\"",
    "''",
    "\"\"",
    "'''a'[\n'''''",
    "\"\"\"\\\"\"\"[\n\"\"\"\"",
    "[ # ]\"\n 1.5, 2.5 ]",
    "{ a.b = [] }",
    "1.5 # [ '",
    "[\n[1],\n[2]\n]",
};

PROPERTY(each_faulty_statement_is_reported_once_and_the_others_are_read)
{
    struct buffer text = {0};
    uint32_t faulty_lines[20];
    size_t faulty_count = 0;
    for (size_t i = 0; i < COUNT_OF(faulty_lines); i++) {
        uint32_t line = 1;
        for (size_t at = 0; at < text.size; at++)
            line += text.data[at] == '\n';
        bool is_faulty = prng_one_in(prng, 4);
        if (is_faulty)
            faulty_lines[faulty_count++] = line;
        buffer_printf(&text, "k%zu %s %s\n", i, is_faulty ? ":" : "=",
                      tricky_values[prng_below(prng, COUNT_OF(tricky_values))]);
    }
    struct diagnostics all = {0};
    struct toml_value *root = toml_read(buffer_slice(&text), &all);
    assert_int_equal(all.fault_count, faulty_count);
    for (size_t i = 0; i < faulty_count; i++)
        assert_int_equal(all.list.items[i].place.line, faulty_lines[i]);
    assert_int_equal(root->count, COUNT_OF(faulty_lines) - faulty_count);
    assert_int_equal(toml_is_whole(root), faulty_count == 0);
    toml_tree_free(root);
    diagnostics_free(&all);
    buffer_free(&text);
}

static bool reads_at_depth(int depth)
{
    struct buffer text = {0};
    buffer_put_text(&text, "[a.b]\nc.d = { e = 1.5, f.g = "); /* That is six. */
    for (int i = 6; i < depth; i++)
        buffer_put_char(&text, '[');
    for (int i = 6; i < depth; i++)
        buffer_put_char(&text, ']');
    buffer_put_char(&text, '}');
    struct diagnostics all = {0};
    struct toml_value *root = toml_read(buffer_slice(&text), &all);
    bool is_read = root && all.fault_count == 0;
    toml_tree_free(root);
    diagnostics_free(&all);
    buffer_free(&text);
    return is_read;
}

TEST(headers_dots_and_brackets_share_one_depth)
{
    assert_true(reads_at_depth(TOML_DEPTH_MAX));
    assert_false(reads_at_depth(TOML_DEPTH_MAX + 1));
}

TEST(a_header_that_reopens_a_value_is_blamed_itself)
{
    struct diagnostics all = {0};
    struct toml_value *root = toml_read(SLICE("a = { b = 1 }\n[a.c]\n[d]\n[e]\n[e]\n"), &all);
    assert_int_equal(all.fault_count, 2);
    assert_int_equal(all.list.items[0].place.line, 2);
    assert_int_equal(all.list.items[1].place.line, 5);
    assert_non_null(toml_get(root, "d"));
    toml_tree_free(root);
    diagnostics_free(&all);
}

TEST(a_pointer_leads_to_the_last_value_that_exists)
{
    struct diagnostics all = {0};
    struct toml_value *root = toml_read(SLICE("\n\"a/~\" = [\n1,\n{ b = 2 }]"), &all);
    assert_int_equal(toml_follow(root, SLICE("/a~1~0/1/b"))->integer, 2);
    assert_int_equal(toml_follow(root, SLICE("/a~1~0/1/c"))->place.line, 4);
    assert_int_equal(toml_follow(root, SLICE("/a~1~0/2"))->place.line, 2);
    assert_ptr_equal(toml_follow(root, SLICE("/a")), root);
    toml_tree_free(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(a_json_scalar_comes_back_equal, 3000),
        PROPERTY_TEST(each_faulty_statement_is_reported_once_and_the_others_are_read, 300),
        cmocka_unit_test(headers_dots_and_brackets_share_one_depth),
        cmocka_unit_test(a_header_that_reopens_a_value_is_blamed_itself),
        cmocka_unit_test(a_pointer_leads_to_the_last_value_that_exists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
