/* fuzz_jwt.c: key sets, tokens, and the signed parts of tokens take any bytes, and nothing passes
 * that the issuer did not sign. */
#include "auth/secrets.h"
#include "fuzz/fuzz.h"
#include "support/jwt_signer.h"

#define NOW_MS 1000000
#define HEADER SLICE("{\"alg\":\"ES256\"}")
#define CLAIMS SLICE("{\"iss\":\"i\",\"aud\":\"a\",\"sub\":\"s\",\"exp\":2000}")

static EVP_PKEY *signer;
static struct jwt_keys *signer_keys;
static struct buffer text;

static void make_signer(void)
{
    struct error error;
    secrets_init();
    signer = EVP_EC_gen("P-256");
    signer_keys = jwt_keys_parse(jwks_of(&text, signer, ",\"kid\":\"k\""), &error);
    INVARIANT(signer_keys != NULL);
}

static bool passes(const struct jwt_keys *keys, struct slice token)
{
    struct jwt_claims claims;
    const char *cause = NULL;
    bool ok =
        jwt_verify(keys, &(struct jwt_rules){"i", "a"}, token, NOW_MS, &claims, &cause) == JWT_OK;
    INVARIANT(ok ? claims.expires_at_ms > NOW_MS && strlen(claims.subject) <= USER_NAME_MAX &&
                       jwt_keys_have(keys, claims.key_fingerprint)
                 : cause != NULL);
    return ok;
}

static void try_key_set(struct slice jwks)
{
    struct error error = {0};
    struct jwt_keys *keys = jwt_keys_parse(jwks, &error);
    INVARIANT(keys || *error.text);
    if (keys)
        passes(keys, jwt_of(&text, signer, HEADER, CLAIMS));
    jwt_keys_release(keys);
}

/* It stands for members that follow good ones, so that it needs few bytes to reach far. */
static struct slice after(struct buffer *out, struct slice object, struct slice members)
{
    buffer_put(out, slice_prefix(object, object.size - 1));
    buffer_put(out, members);
    buffer_put_char(out, '}');
    return buffer_slice(out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!signer)
        make_signer();
    if (size == 0)
        return 0;
    struct slice input = {(const char *)data + 1, size - 1};
    struct buffer part = {0};
    switch (data[0] % 6) {
    case 0:
        INVARIANT(!passes(signer_keys, input));
        break;
    case 1:
        passes(signer_keys, jwt_of(&text, signer, after(&part, HEADER, input), CLAIMS));
        break;
    case 2:
        passes(signer_keys, jwt_of(&text, signer, HEADER, after(&part, CLAIMS, input)));
        break;
    case 3:
        passes(signer_keys,
               jwt_of(&text, signer, HEADER, after(&part, SLICE("{\"iss\":\"i\"}"), input)));
        break;
    case 4:
        buffer_put(&part, input);
        try_key_set(jwks_of(&text, signer, buffer_text(&part)));
        break;
    default:
        try_key_set(input);
    }
    buffer_free(&part);
    return 0;
}
