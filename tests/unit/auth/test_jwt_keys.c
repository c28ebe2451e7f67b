#include <openssl/rsa.h>

#include "auth/jwt_keys.h"
#include "auth/secrets.h"
#include "support/assert_slice.h"
#include "support/jwt_signer.h"
#include "support/property.h"
#include "support/samples.h"

static struct buffer text;

static void expect_set(struct slice jwks, const char *fault)
{
    struct error error = {0};
    struct jwt_keys *keys = jwt_keys_parse(jwks, &error);
    if (fault ? keys || !strstr(error.text, fault) : !keys)
        fail_msg("%.*s: %s", SLICE_PRINT(jwks), keys ? "accepted" : error.text);
    jwt_keys_release(keys);
}

/* That of the key, in a set that has only it. */
static uint64_t fingerprint_in(struct slice jwks, EVP_PKEY *key, const char *header)
{
    struct error error;
    struct jwt_claims claims;
    const char *cause;
    struct jwt_keys *keys = jwt_keys_parse(jwks, &error);
    assert_non_null(keys);
    struct slice token = jwt_of(&text, key, slice_of(header),
                                SLICE("{\"iss\":\"i\",\"aud\":\"a\",\"sub\":\"s\",\"exp\":1}"));
    assert_int_equal(jwt_verify(keys, &(struct jwt_rules){"i", "a"}, token, 0, &claims, &cause),
                     JWT_OK);
    assert_true(jwt_keys_have(keys, claims.key_fingerprint));
    assert_false(jwt_keys_have(keys, claims.key_fingerprint + 1));
    jwt_keys_release(keys);
    return claims.key_fingerprint;
}

TEST(the_form_of_a_set)
{
    expect_set(SLICE("\xef\xbb\xbf{\"keys\":[],\r\n\"n\":99999999999999999999}"), NULL);
    expect_set(SLICE(""), "line 1, column 1");
    expect_set(SLICE("{\"keys\":[]}\n x"), "line 2, column 2");
    expect_set(SLICE("7"), "no \"keys\" list");
    expect_set(SLICE("{\"keys\":{}}"), "no \"keys\" list");
    expect_set(SLICE("{\"keys\":[1,null,{}]}"), "none of its keys");
}

TEST(keys_that_are_not_for_these_signatures_are_skipped)
{
    static const char *const unfit[] = {
        ",\"use\":\"enc\"",           ",\"key_ops\":[\"encrypt\"]",
        ",\"alg\":\"PS256\"",         ",\"kty\":\"oct\"",
        ",\"e\":\"AQ\",\"x\":\"AQ\"", ",\"e\":\"Ag\",\"crv\":\"P-384\"",
        ",\"n\":\"\",\"y\":\"\"",     ",\"n\":7,\"x\":7"};
    EVP_PKEY *fit[] = {EVP_RSA_gen(2048), EVP_EC_gen("P-256")};
    for (size_t i = 0; i < COUNT_OF(fit); i++) {
        expect_set(jwks_of(&text, fit[i], ",\"use\":\"sig\",\"key_ops\":[\"verify\"]"), NULL);
        for (size_t j = 0; j < COUNT_OF(unfit); j++)
            expect_set(jwks_of(&text, fit[i], unfit[j]), "none of its keys");
        EVP_PKEY_free(fit[i]);
    }
    EVP_PKEY *weak = EVP_RSA_gen(1024);
    expect_set(jwks_of(&text, weak, ""), "2048 to 8192 bits");
    EVP_PKEY_free(weak);
}

TEST(a_set_has_a_limit)
{
    EVP_PKEY *key = EVP_EC_gen("P-256");
    for (size_t count = JWT_KEYS_MAX; count <= JWT_KEYS_MAX + 1; count++) {
        text.size = 0;
        for (size_t i = 0; i < count; i++) {
            buffer_put_text(&text, i ? "," : "{\"keys\":[");
            put_jwk(&text, key, "");
        }
        buffer_put_text(&text, "]}");
        expect_set(buffer_slice(&text), count == JWT_KEYS_MAX ? NULL : "more than 64 keys");
    }
    EVP_PKEY_free(key);
}

TEST(a_fingerprint_depends_on_the_key_alone)
{
    const char *header = "{\"alg\":\"ES256\",\"kid\":\"one\"}";
    EVP_PKEY *key = EVP_EC_gen("P-256");
    EVP_PKEY *other = EVP_EC_gen("P-256");
    uint64_t fingerprint = fingerprint_in(jwks_of(&text, key, ",\"kid\":\"one\""), key, header);
    assert_int_equal(fingerprint_in(jwks_of(&text, key, ""), key, header), fingerprint);
    assert_int_not_equal(fingerprint_in(jwks_of(&text, other, ",\"kid\":\"one\""), other, header),
                         fingerprint);
    EVP_PKEY_free(key);
    EVP_PKEY_free(other);
}

TEST(a_coordinate_may_lack_its_leading_zeros)
{
    static const char *const coordinates[] = {OSSL_PKEY_PARAM_EC_PUB_X, OSSL_PKEY_PARAM_EC_PUB_Y};
    for (size_t i = 0; i < COUNT_OF(coordinates);) {
        EVP_PKEY *key = EVP_EC_gen("P-256");
        BIGNUM *number = NULL;
        assert_true(EVP_PKEY_get_bn_param(key, coordinates[i], &number));
        if (BN_num_bytes(number) < SIGNER_CURVE_BYTES) {
            fingerprint_in(jwks_of(&text, key, ""), key, "{\"alg\":\"ES256\"}");
            i++;
        }
        BN_free(number);
        EVP_PKEY_free(key);
    }
}

PROPERTY(base64url_reads_back_and_takes_only_its_alphabet)
{
    struct slice bytes = sample_bytes(prng, 100);
    struct buffer decoded = {0};
    text.size = 0;
    put_base64url(&text, bytes);
    assert_true(jwt_decode(buffer_slice(&text), &decoded));
    ASSERT_SLICE(buffer_slice(&decoded), bytes);

    char first[] = {(char)prng_below(prng, 256), 'A', 'A', 'A'};
    bool is_digit =
        first[0] && strchr("abcdefghijklmnopqrstuvwxyz0123456789-_", ascii_lower(first[0]));
    assert_int_equal(jwt_decode((struct slice){first, sizeof first}, &decoded), is_digit);
    buffer_free(&decoded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_form_of_a_set),
        cmocka_unit_test(keys_that_are_not_for_these_signatures_are_skipped),
        cmocka_unit_test(a_set_has_a_limit),
        cmocka_unit_test(a_fingerprint_depends_on_the_key_alone),
        cmocka_unit_test(a_coordinate_may_lack_its_leading_zeros),
        PROPERTY_TEST(base64url_reads_back_and_takes_only_its_alphabet, 2000),
    };
    secrets_init();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    buffer_free(&text);
    return failures;
}
