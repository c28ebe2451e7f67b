/* jwt_signer.h: an issuer's side of JWTs. The unit tests and the fuzz target share it. */
#ifndef LEAT_TESTS_JWT_SIGNER_H
#define LEAT_TESTS_JWT_SIGNER_H
#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/evp.h>
#include <sodium.h>

#include "auth/jwt.h"
#include "base/buffer.h"
#include "base/invariant.h"

#define SIGNER_BYTES_MAX 512 /* Of a number or a signature. */
#define SIGNER_CURVE_BYTES 32

static inline void put_base64url(struct buffer *out, struct slice bytes)
{
    size_t room = sodium_base64_encoded_len(bytes.size, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    sodium_bin2base64(buffer_reserve(out, room), room, (const unsigned char *)bytes.data,
                      bytes.size, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    out->size += room - 1;
}

/* Without leading zeros. */
static inline void put_jwk_number(struct buffer *out, const char *member, const EVP_PKEY *key,
                                  const char *parameter)
{
    unsigned char bytes[SIGNER_BYTES_MAX];
    BIGNUM *number = NULL;
    INVARIANT(EVP_PKEY_get_bn_param(key, parameter, &number));
    buffer_printf(out, ",\"%s\":\"", member);
    put_base64url(out, (struct slice){(char *)bytes, (size_t)BN_bn2bin(number, bytes)});
    buffer_put_char(out, '"');
    BN_free(number);
}

/* `members` is empty, or starts with a comma. Where it repeats a member, it wins. */
static inline void put_jwk(struct buffer *out, const EVP_PKEY *key, const char *members)
{
    bool is_rsa = EVP_PKEY_is_a(key, "RSA");
    buffer_put_text(out, is_rsa ? "{\"kty\":\"RSA\"" : "{\"kty\":\"EC\",\"crv\":\"P-256\"");
    put_jwk_number(out, is_rsa ? "n" : "x", key,
                   is_rsa ? OSSL_PKEY_PARAM_RSA_N : OSSL_PKEY_PARAM_EC_PUB_X);
    put_jwk_number(out, is_rsa ? "e" : "y", key,
                   is_rsa ? OSSL_PKEY_PARAM_RSA_E : OSSL_PKEY_PARAM_EC_PUB_Y);
    buffer_printf(out, "%s}", members);
}

/* Overwrites `out` with a set of one key. */
static inline struct slice jwks_of(struct buffer *out, const EVP_PKEY *key, const char *members)
{
    out->size = 0;
    buffer_put_text(out, "{\"keys\":[");
    put_jwk(out, key, members);
    buffer_put_text(out, "]}");
    return buffer_slice(out);
}

static inline size_t unpack_curve_signature(unsigned char *signature, size_t size)
{
    const unsigned char *der = signature;
    ECDSA_SIG *numbers = d2i_ECDSA_SIG(NULL, &der, (long)size);
    BN_bn2binpad(ECDSA_SIG_get0_r(numbers), signature, SIGNER_CURVE_BYTES);
    BN_bn2binpad(ECDSA_SIG_get0_s(numbers), signature + SIGNER_CURVE_BYTES, SIGNER_CURVE_BYTES);
    ECDSA_SIG_free(numbers);
    return (size_t)2 * SIGNER_CURVE_BYTES;
}

/* Overwrites `out` with the token, whatever the header says of the algorithm. */
static inline struct slice jwt_of(struct buffer *out, EVP_PKEY *key, struct slice header,
                                  struct slice claims)
{
    out->size = 0;
    put_base64url(out, header);
    buffer_put_char(out, '.');
    put_base64url(out, claims);

    unsigned char signature[SIGNER_BYTES_MAX];
    size_t size = sizeof signature;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    INVARIANT(EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, key) == 1 &&
              EVP_DigestSign(context, signature, &size, (unsigned char *)out->data, out->size) ==
                  1);
    EVP_MD_CTX_free(context);
    if (!EVP_PKEY_is_a(key, "RSA"))
        size = unpack_curve_signature(signature, size);
    buffer_put_char(out, '.');
    put_base64url(out, (struct slice){(char *)signature, size});
    return buffer_slice(out);
}
#endif
