#include <inttypes.h>
#include <openssl/rsa.h>

#include "auth/secrets.h"
#include "support/assert_slice.h"
#include "support/jwt_signer.h"
#include "support/property.h"

#define NOW_MS 1000000
#define ES256 "{\"alg\":\"ES256\"}"
#define RS256 "{\"alg\":\"RS256\"}"
#define CLAIMS(members) "{\"iss\":\"us\"," members "}"
#define WITH(members) CLAIMS("\"aud\":\"leat\",\"sub\":\"ann\"," members)
#define GOOD WITH("\"exp\":2000")

static const struct jwt_rules rules = {"us", "leat"};
static EVP_PKEY *rsa, *curve, *stranger;
static struct jwt_keys *keys;
static struct buffer text;

static int set_up(UNUSED void **state)
{
    struct error error;
    secrets_init();
    rsa = EVP_RSA_gen(2048);
    curve = EVP_EC_gen("P-256");
    stranger = EVP_EC_gen("P-256");
    buffer_put_text(&text, "{\"keys\":[");
    put_jwk(&text, rsa, ",\"kid\":\"r\"");
    buffer_put_char(&text, ',');
    put_jwk(&text, curve, ",\"kid\":\"c\"");
    buffer_put_text(&text, "]}");
    keys = jwt_keys_parse(buffer_slice(&text), &error);
    return !keys;
}

static int tear_down(UNUSED void **state)
{
    EVP_PKEY_free(rsa);
    EVP_PKEY_free(curve);
    EVP_PKEY_free(stranger);
    jwt_keys_release(keys);
    buffer_free(&text);
    return 0;
}

static enum jwt_result verify(struct slice token, uint64_t now_ms)
{
    struct jwt_claims claims;
    const char *cause;
    return jwt_verify(keys, &rules, token, now_ms, &claims, &cause);
}

static void expect(EVP_PKEY *key, const char *header, const char *body, enum jwt_result result,
                   const char *words)
{
    struct jwt_claims claims;
    const char *cause = "";
    struct slice token = jwt_of(&text, key, slice_of(header), slice_of(body));
    if (jwt_verify(keys, &rules, token, NOW_MS, &claims, &cause) != result ||
        !strstr(result == JWT_OK ? claims.subject : cause, words))
        fail_msg("%s %s: %s", header, body, cause ? cause : "accepted");
}

TEST(the_header_picks_the_key)
{
    expect(rsa, RS256, GOOD, JWT_OK, "ann");
    expect(curve, ES256, GOOD, JWT_OK, "ann");
    expect(curve, "{\"alg\":\"ES256\",\"kid\":\"c\",\"typ\":\"at+jwt\"}", GOOD, JWT_OK, "ann");
    expect(curve, "{\"alg\":\"ES256\",\"kid\":\"r\"}", GOOD, JWT_UNKNOWN_KEY, "key is not");
    expect(curve, "{\"alg\":\"ES256\",\"kid\":\"C\"}", GOOD, JWT_UNKNOWN_KEY, "key is not");
    expect(stranger, "{\"alg\":\"ES256\",\"kid\":\"c\"}", GOOD, JWT_REFUSED, "signature");
    expect(rsa, ES256, GOOD, JWT_REFUSED, "signature");
    expect(curve, RS256, GOOD, JWT_REFUSED, "signature");
}

TEST(headers_that_are_refused_whoever_signed_them)
{
    expect(curve, "{}", GOOD, JWT_REFUSED, "not signed with");
    expect(curve, "{\"alg\":\"none\"}", GOOD, JWT_REFUSED, "not signed with");
    expect(curve, "{\"alg\":\"es256\"}", GOOD, JWT_REFUSED, "not signed with");
    expect(curve, "{\"alg\":[\"ES256\"]}", GOOD, JWT_REFUSED, "not signed with");
    expect(curve, "{\"alg\":\"ES256\",\"crit\":[\"b64\"]}", GOOD, JWT_REFUSED, "critical");
    expect(curve, "{\"alg\":\"none\",\"alg\":\"ES256\"}", GOOD, JWT_REFUSED, "nor a JWT");
    expect(curve, "[]", GOOD, JWT_REFUSED, "nor a JWT");
    expect(curve, "", GOOD, JWT_REFUSED, "nor a JWT");
}

TEST(claims_of_odd_forms)
{
    const struct {
        const char *claims;
        const char *cause; /* NULL if they hold. */
    } cases[] = {
        {WITH("\"exp\":1e300"), NULL},
        {WITH("\"exp\":99999999999999999999,\"nbf\":-1"), NULL},
        {CLAIMS("\"aud\":[1,\"x\",\"leat\"],\"sub\":\"\\u0061nn\",\"exp\":2000"), NULL},
        {WITH("\"exp\":-1"), "expired"},
        {WITH("\"exp\":\"2000\""), "no expiry"},
        {WITH("\"exp\":2000,\"nbf\":\"0\""), "not valid yet"},
        {WITH("\"exp\":2000,\"nbf\":1e300"), "not valid yet"},
        {WITH("\"exp\":2000,\"sub\":\"admin\""), "nor a JWT"},
        {CLAIMS("\"aud\":\"leat\",\"sub\":\"ann\\u0000x\",\"exp\":2000"), "nor a JWT"},
        {CLAIMS("\"aud\":\"leat\",\"sub\":7,\"exp\":2000"), "subject"},
        {CLAIMS("\"aud\":[[\"leat\"]],\"sub\":\"ann\",\"exp\":2000"), "audience"},
        {CLAIMS("\"aud\":\"leat2\",\"sub\":\"ann\",\"exp\":2000"), "audience"},
        {"{\"iss\":[\"us\"],\"aud\":\"leat\",\"sub\":\"ann\",\"exp\":2000}", "issuer"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect(curve, ES256, cases[i].claims, cases[i].cause ? JWT_REFUSED : JWT_OK,
               cases[i].cause ? cases[i].cause : "ann");
}

TEST(a_subject_and_a_token_have_limits)
{
    struct buffer claims = {0};
    for (int size = USER_NAME_MAX; size <= USER_NAME_MAX + 1; size++) {
        claims.size = 0;
        buffer_printf(&claims, CLAIMS("\"aud\":\"leat\",\"exp\":2000,\"sub\":\"%0*d\""), size, 0);
        expect(curve, ES256, buffer_text(&claims), size == USER_NAME_MAX ? JWT_OK : JWT_REFUSED,
               "");
    }
    claims.size = 0;
    buffer_printf(&claims, "%*s", (int)(JWT_BYTES_MAX / 4 * 3), GOOD);
    expect(curve, ES256, buffer_text(&claims), JWT_REFUSED, "longer than");
    expect(curve, ES256, buffer_text(&claims) + 100, JWT_OK, "ann");
    buffer_free(&claims);
}

PROPERTY(it_holds_from_its_start_to_its_expiry_with_the_leeway)
{
    uint64_t start_s = 10 + prng_below(prng, 4000000000);
    uint64_t expiry_s = start_s + prng_below(prng, 100000);
    struct buffer claims = {0};
    buffer_printf(&claims, WITH("\"nbf\":%" PRIu64 ",\"exp\":%" PRIu64), start_s, expiry_s);
    struct slice token = jwt_of(&text, curve, SLICE(ES256), buffer_slice(&claims));
    assert_int_equal(verify(token, start_s * 1000 - JWT_LEEWAY_MS - 1), JWT_REFUSED);
    assert_int_equal(verify(token, start_s * 1000 - JWT_LEEWAY_MS), JWT_OK);
    assert_int_equal(verify(token, expiry_s * 1000 + JWT_LEEWAY_MS - 1), JWT_OK);
    assert_int_equal(verify(token, expiry_s * 1000 + JWT_LEEWAY_MS), JWT_REFUSED);
    buffer_free(&claims);
}

PROPERTY(no_other_byte_and_no_other_length_passes)
{
    bool is_rsa = prng_one_in(prng, 2);
    size_t size =
        jwt_of(&text, is_rsa ? rsa : curve, slice_of(is_rsa ? RS256 : ES256), SLICE(GOOD)).size;
    for (size_t i = 0; i < size; i++) {
        char good = text.data[i];
        text.data[i] = (char)(good ^ (char)(1 + prng_below(prng, 255)));
        assert_int_not_equal(verify(buffer_slice(&text), NOW_MS), JWT_OK);
        text.data[i] = good;
        assert_int_not_equal(verify(slice_prefix(buffer_slice(&text), i), NOW_MS), JWT_OK);
    }
    assert_int_equal(verify(buffer_slice(&text), NOW_MS), JWT_OK);
    buffer_put_char(&text, "A=. "[prng_below(prng, 4)]);
    assert_int_not_equal(verify(buffer_slice(&text), NOW_MS), JWT_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_header_picks_the_key),
        cmocka_unit_test(headers_that_are_refused_whoever_signed_them),
        cmocka_unit_test(claims_of_odd_forms),
        cmocka_unit_test(a_subject_and_a_token_have_limits),
        PROPERTY_TEST(it_holds_from_its_start_to_its_expiry_with_the_leeway, 100),
        PROPERTY_TEST(no_other_byte_and_no_other_length_passes, 20),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
