/* test_cache.c: which schemas stay compiled, and for how long a borrowed one lives. */
#include "schema/cache.h"
#include "support/unit.h"

#define SCHEMA_COUNT 20

static struct schema *stored_constant(size_t number)
{
    struct buffer text = {0};
    buffer_printf(&text, "{\"pattern\":\"^%zu$\"}", number);
    struct schema *schema = schema_new(buffer_slice(&text));
    buffer_free(&text);
    return schema;
}

static bool check_as_a_job(const struct cached_schema *cached, const char *payload)
{
    struct schema_checker *checker = schema_checker_new();
    bool is_valid = schema_check(cached_schema_copy(cached), checker, slice_of(payload), NULL);
    schema_checker_free(checker);
    return is_valid;
}

static void use(struct schema_cache *cache, struct schema *schema)
{
    struct cached_schema *cached = schema_cache_borrow(cache, schema);
    assert_true(check_as_a_job(cached, "null"));
    cached_schema_return(cached);
}

static bool is_compiled(struct schema_cache *cache, const struct schema *schema)
{
    uint64_t steps = SCHEMA_QUICK_STEPS;
    return schema_cache_check_quickly(cache, schema, SLICE("\"x\""), &steps, NULL) ==
           SCHEMA_INVALID;
}

TEST(the_least_recently_used_schema_makes_room)
{
    /* A pattern counts as 64 KiB, so there is room for three. */
    struct schema_cache cache;
    schema_cache_init(&cache, 250 * KIB);
    struct schema *schemas[SCHEMA_COUNT];
    for (size_t i = 0; i < SCHEMA_COUNT; i++) {
        schemas[i] = stored_constant(i);
        assert_false(is_compiled(&cache, schemas[i]));
        use(&cache, schemas[i]);
        assert_true(is_compiled(&cache, schemas[0]));
        assert_true(cache.bytes <= cache.bytes_max);
    }
    for (size_t i = 0; i < SCHEMA_COUNT; i++) {
        assert_int_equal(is_compiled(&cache, schemas[i]), i == 0 || i >= SCHEMA_COUNT - 2);
        assert_true(schema_memory_bytes(schemas[i]) < KIB);
        schema_release(schemas[i]);
    }
    schema_cache_free(&cache);
}

TEST(borrowers_share_a_copy_and_it_outlasts_the_cache)
{
    struct schema_cache cache;
    schema_cache_init(&cache, 0);
    struct schema *schema = stored_constant(7);
    struct cached_schema *first = schema_cache_borrow(&cache, schema);
    struct cached_schema *second = schema_cache_borrow(&cache, schema);
    assert_ptr_equal(cached_schema_copy(first), cached_schema_copy(second));
    assert_true(check_as_a_job(first, "\"7\""));
    cached_schema_return(first);
    assert_int_equal(cache.bytes, 0);
    assert_false(is_compiled(&cache, schema));

    schema_release(schema);
    schema_cache_free(&cache);
    assert_false(check_as_a_job(second, "\"8\""));
    cached_schema_return(second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_least_recently_used_schema_makes_room),
        cmocka_unit_test(borrowers_share_a_copy_and_it_outlasts_the_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
