#include "auth/secrets.h"
#include "support/assert_slice.h"
#include "support/property.h"
#include "support/samples.h"

TEST(a_hash_is_salted_argon2id_and_matches_only_its_password)
{
    struct password_hash hash = password_hash_of(SLICE("a\0b"));
    assert_true(slice_starts_with(slice_of(hash.text), SLICE("$argon2id$v=19$m=19456,t=2,p=1$")));
    assert_string_not_equal(hash.text, password_hash_of(SLICE("a\0b")).text);
    struct password_hash stored = password_hash_from(slice_of(hash.text));
    assert_true(password_hash_matches(&stored, SLICE("a\0b")));
    assert_false(password_hash_matches(&stored, SLICE("a")));
    assert_false(password_hash_matches(&stored, SLICE("")));
}

PROPERTY(what_is_no_hash_matches_nothing)
{
    struct slice bytes = sample_bytes(prng, 300);
    struct password_hash hash = password_hash_from(bytes);
    assert_false(password_hash_matches(&hash, bytes));
}

/* Digests are stored. This is what `printf abc | b2sum -l 256` prints. */
TEST(a_digest_is_blake2b_256)
{
    struct digest digest = digest_of(SLICE("abc"));
    ASSERT_SLICE(digest_bytes(&digest),
                 SLICE("\xbd\xdd\x81\x3c\x63\x42\x39\x72\x31\x71\xef\x3f\xee\x98\x57\x9b"
                       "\x94\x96\x4e\x3b\xb1\xcb\x3e\x42\x72\x62\xc8\xc0\x68\xd5\x23\x19"));
}

PROPERTY(secrets_differ_by_any_bit_or_by_their_size)
{
    char secret[64];
    char other[sizeof secret];
    size_t size = 1 + prng_below(prng, sizeof secret);
    prng_fill(prng, secret, size);
    memcpy(other, secret, size);
    struct slice a = {secret, size};
    struct slice b = {other, size};
    assert_true(secrets_equal(a, b));
    assert_false(secrets_equal(a, slice_prefix(b, size - 1)));
    size_t at = prng_below(prng, size);
    other[at] = (char)(other[at] ^ 1 << prng_below(prng, 8));
    assert_false(secrets_equal(a, b));
}

PROPERTY(a_token_tells_its_id_and_is_new_each_time)
{
    uint64_t id = sample_number(prng) | 1;
    struct secret_text token = token_generate(id);
    uint64_t read = 0;
    assert_true(token_id_of(slice_of(token.text), &read));
    assert_int_equal(read, id);
    assert_int_equal(strlen(token.text), strlen(TOKEN_PREFIX) + 16 + 192 / 4);
    assert_string_not_equal(token.text, token_generate(id).text);
    size_t too_short = prng_below(prng, strlen(TOKEN_PREFIX) + 16);
    assert_false(token_id_of((struct slice){token.text, too_short}, &read));
    token.text[prng_below(prng, strlen(TOKEN_PREFIX) + 16)] = 'z';
    assert_false(token_id_of(slice_of(token.text), &read));
}

TEST(a_generated_password_has_128_bits_and_is_new_each_time)
{
    struct secret_text password = password_generate();
    assert_int_equal(strspn(password.text, "0123456789abcdef"), 128 / 4);
    assert_string_not_equal(password.text, password_generate().text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hash_is_salted_argon2id_and_matches_only_its_password),
        PROPERTY_TEST(what_is_no_hash_matches_nothing, 100),
        cmocka_unit_test(a_digest_is_blake2b_256),
        PROPERTY_TEST(secrets_differ_by_any_bit_or_by_their_size, 200),
        PROPERTY_TEST(a_token_tells_its_id_and_is_new_each_time, 200),
        cmocka_unit_test(a_generated_password_has_128_bits_and_is_new_each_time),
    };
    secrets_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
