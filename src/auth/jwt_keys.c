#include "auth/jwt_keys.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <sodium.h>

#include "auth/secrets.h"
#include "base/bytes.h"
#include "base/invariant.h"
#include "base/json_scan.h"
#include "base/memory.h"

#define RSA_BITS_MIN 2048
#define RSA_BITS_MAX 8192
#define P256_BYTES ((size_t)32)

struct key {
    const char *algorithm;
    char *id; /* Or NULL. */
    EVP_PKEY *public_key;
    uint64_t fingerprint;
};

struct jwt_keys {
    size_t holders;
    size_t count;
    struct key items[JWT_KEYS_MAX];
};

bool jwt_decode(struct slice text, struct buffer *out)
{
    out->size = 0;
    /* libsodium 1.0.18 takes each of these for an underscore. */
    for (size_t i = 0; i < text.size; i++) {
        if ((unsigned char)text.data[i] > 0x7f)
            return false;
    }
    unsigned char *bytes = (unsigned char *)buffer_reserve(out, text.size + 1);
    return !text.size || sodium_base642bin(bytes, text.size, text.data, text.size, NULL, &out->size,
                                           NULL, sodium_base64_VARIANT_URLSAFE_NO_PADDING) == 0;
}

bool jwt_text_is(const json_t *value, const char *text)
{
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

bool jwt_list_has(const json_t *list, const char *text)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (jwt_text_is(json_array_get(list, i), text))
            return true;
    }
    return false;
}

static bool decode_member(const json_t *jwk, const char *name, struct buffer *out)
{
    const char *text = json_string_value(json_object_get(jwk, name));
    return text && jwt_decode(slice_of(text), out);
}

static BIGNUM *number_of(struct slice bytes)
{
    return BN_bin2bn((const unsigned char *)bytes.data, (int)bytes.size, NULL);
}

/* Frees the builder. */
static EVP_PKEY *build_key(const char *type, OSSL_PARAM_BLD *builder)
{
    EVP_PKEY *key = NULL;
    OSSL_PARAM *parameters = OSSL_PARAM_BLD_to_param(builder);
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, type, NULL);
    if (parameters && context && EVP_PKEY_fromdata_init(context) == 1)
        (void)EVP_PKEY_fromdata(context, &key, EVP_PKEY_PUBLIC_KEY, parameters);
    EVP_PKEY_CTX_free(context);
    OSSL_PARAM_free(parameters);
    OSSL_PARAM_BLD_free(builder);
    return key;
}

static EVP_PKEY *rsa_key(struct slice modulus_bytes, struct slice exponent_bytes)
{
    BIGNUM *modulus = number_of(modulus_bytes);
    BIGNUM *exponent = number_of(exponent_bytes);
    EVP_PKEY *key = NULL;
    if (BN_num_bits(modulus) >= RSA_BITS_MIN && BN_num_bits(modulus) <= RSA_BITS_MAX &&
        BN_is_odd(exponent) && !BN_is_one(exponent) && BN_num_bits(exponent) <= 64) {
        OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
        INVARIANT(OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_N, modulus) &&
                  OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_E, exponent));
        key = build_key("RSA", builder);
    }
    BN_free(modulus);
    BN_free(exponent);
    return key;
}

/* RFC 7518 wants a coordinate's leading zeros, but some libraries leave them out. */
static EVP_PKEY *curve_key(struct slice x, struct slice y)
{
    if (x.size > P256_BYTES || y.size > P256_BYTES)
        return NULL;
    unsigned char point[1 + 2 * P256_BYTES] = {POINT_CONVERSION_UNCOMPRESSED};
    memcpy(point + 1 + P256_BYTES - x.size, x.data, x.size);
    memcpy(point + sizeof point - y.size, y.data, y.size);
    OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
    INVARIANT(
        OSSL_PARAM_BLD_push_utf8_string(builder, OSSL_PKEY_PARAM_GROUP_NAME, "P-256", 0) &&
        OSSL_PARAM_BLD_push_octet_string(builder, OSSL_PKEY_PARAM_PUB_KEY, point, sizeof point));
    return build_key("EC", builder);
}

static bool allows(const json_t *jwk, const char *name, const char *value)
{
    const json_t *member = json_object_get(jwk, name);
    return !member || jwt_text_is(member, value);
}

static bool is_for_verifying(const json_t *jwk, const char *algorithm)
{
    const json_t *operations = json_object_get(jwk, "key_ops");
    return allows(jwk, "use", "sig") && allows(jwk, "alg", algorithm) &&
           (!operations || jwt_list_has(operations, "verify"));
}

static uint64_t fingerprint_of(const EVP_PKEY *key)
{
    unsigned char *bytes = NULL;
    int size = i2d_PublicKey(key, &bytes);
    INVARIANT(size > 0);
    struct digest digest = digest_of((struct slice){(char *)bytes, (size_t)size});
    OPENSSL_free(bytes);
    return get_u64(digest_bytes(&digest).data);
}

static bool read_key(const json_t *jwk, struct key *key)
{
    bool is_rsa = jwt_text_is(json_object_get(jwk, "kty"), "RSA");
    bool is_curve = jwt_text_is(json_object_get(jwk, "kty"), "EC") &&
                    jwt_text_is(json_object_get(jwk, "crv"), "P-256");
    *key = (struct key){.algorithm = is_rsa ? "RS256" : "ES256"};
    struct buffer first = {0};
    struct buffer second = {0};
    if ((is_rsa || is_curve) && is_for_verifying(jwk, key->algorithm) &&
        decode_member(jwk, is_rsa ? "n" : "x", &first) &&
        decode_member(jwk, is_rsa ? "e" : "y", &second))
        key->public_key =
            (is_rsa ? rsa_key : curve_key)(buffer_slice(&first), buffer_slice(&second));
    buffer_free(&first);
    buffer_free(&second);
    if (!key->public_key)
        return false;
    const char *id = json_string_value(json_object_get(jwk, "kid"));
    key->id = id ? slice_duplicate(slice_of(id)) : NULL;
    key->fingerprint = fingerprint_of(key->public_key);
    return true;
}

static bool read_keys(struct jwt_keys *keys, const json_t *list, struct error *error)
{
    if (!json_is_array(list))
        return error_set(error, "it has no \"keys\" list");
    if (json_array_size(list) > JWT_KEYS_MAX)
        return error_set(error, "it has more than %d keys", JWT_KEYS_MAX);
    for (size_t i = 0; i < json_array_size(list); i++)
        keys->count += read_key(json_array_get(list, i), &keys->items[keys->count]);
    ERR_clear_error();
    /* An empty list is how an issuer withdraws all its keys. */
    return keys->count || json_array_size(list) == 0 ||
           error_set(error, "none of its keys is for RS256 (%d to %d bits) or ES256", RSA_BITS_MIN,
                     RSA_BITS_MAX);
}

struct jwt_keys *jwt_keys_parse(struct slice jwks, struct error *error)
{
    struct json_scanner scanner;
    struct slice source;
    json_scan_start(&scanner, jwks);
    if (!json_scan_value(&scanner, &source) || !json_scan_finish(&scanner)) {
        size_t line;
        size_t column;
        json_scan_position(&scanner, &line, &column);
        error_set(error, "line %zu, column %zu: %s", line, column, scanner.fault);
        return NULL;
    }
    json_error_t fault;
    json_t *set =
        json_loadb(source.data, source.size, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &fault);
    struct jwt_keys *keys = jwt_keys_retain(NEW(struct jwt_keys));
    bool ok = set ? read_keys(keys, json_object_get(set, "keys"), error)
                  : error_set(error, "%s", fault.text);
    json_decref(set);
    if (ok)
        return keys;
    jwt_keys_release(keys);
    return NULL;
}

struct jwt_keys *jwt_keys_retain(struct jwt_keys *keys)
{
    keys->holders++;
    return keys;
}

void jwt_keys_release(struct jwt_keys *keys)
{
    if (!keys || --keys->holders)
        return;
    for (size_t i = 0; i < keys->count; i++) {
        free(keys->items[i].id);
        EVP_PKEY_free(keys->items[i].public_key);
    }
    free(keys);
}

bool jwt_keys_have(const struct jwt_keys *keys, uint64_t fingerprint)
{
    for (size_t i = 0; i < keys->count; i++) {
        if (keys->items[i].fingerprint == fingerprint)
            return true;
    }
    return false;
}

static bool verifies(EVP_PKEY *key, struct slice text, struct slice signature)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = context && EVP_DigestVerifyInit(context, NULL, EVP_sha256(), NULL, key) == 1 &&
              EVP_DigestVerify(context, (const unsigned char *)signature.data, signature.size,
                               (const unsigned char *)text.data, text.size) == 1;
    EVP_MD_CTX_free(context);
    ERR_clear_error();
    return ok;
}

/* A JWT has the signature's two numbers side by side, and OpenSSL wants them in DER. */
static bool verifies_on_curve(EVP_PKEY *key, struct slice text, struct slice signature)
{
    if (signature.size != 2 * P256_BYTES)
        return false;
    ECDSA_SIG *numbers = ECDSA_SIG_new();
    INVARIANT(numbers && ECDSA_SIG_set0(numbers, number_of(slice_prefix(signature, P256_BYTES)),
                                        number_of(slice_after(signature, P256_BYTES))));
    unsigned char *der = NULL;
    int size = i2d_ECDSA_SIG(numbers, &der);
    bool ok = size > 0 && verifies(key, text, (struct slice){(char *)der, (size_t)size});
    OPENSSL_free(der);
    ECDSA_SIG_free(numbers);
    return ok;
}

enum jwt_result jwt_keys_verify(const struct jwt_keys *keys, const char *algorithm,
                                const char *key_id, struct slice text, struct slice signature,
                                uint64_t *fingerprint)
{
    enum jwt_result result = JWT_UNKNOWN_KEY;
    for (const struct key *key = keys->items; key < keys->items + keys->count; key++) {
        if (strcmp(key->algorithm, algorithm) != 0 ||
            (key_id && key->id && strcmp(key->id, key_id) != 0))
            continue;
        *fingerprint = key->fingerprint;
        if (EVP_PKEY_is_a(key->public_key, "RSA")
                ? verifies(key->public_key, text, signature)
                : verifies_on_curve(key->public_key, text, signature))
            return JWT_OK;
        result = JWT_REFUSED;
    }
    return result;
}
