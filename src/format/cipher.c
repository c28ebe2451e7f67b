#include "format/cipher.h"

#include <openssl/evp.h>
#include <sodium.h>

#include "base/invariant.h"

static const unsigned char *bytes_of(const char *text)
{
    return (const unsigned char *)text;
}

static bool uses_openssl(const struct cipher *cipher)
{
    return cipher->is_portable || !crypto_aead_aes256gcm_is_available();
}

static bool run_openssl(const struct cipher *cipher, bool seals, struct slice in, char *out,
                        char *tag)
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    unsigned char *end = (unsigned char *)out + in.size;
    int size;
    bool ok =
        context &&
        EVP_CipherInit_ex2(context, EVP_aes_256_gcm(), cipher->key, bytes_of(cipher->nonce), seals,
                           NULL) &&
        (!cipher->bound.size || EVP_CipherUpdate(context, NULL, &size, bytes_of(cipher->bound.data),
                                                 (int)cipher->bound.size)) &&
        EVP_CipherUpdate(context, (unsigned char *)out, &size, bytes_of(in.data), (int)in.size) &&
        (seals || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, CIPHER_TAG_BYTES, tag)) &&
        EVP_CipherFinal_ex(context, end, &size) &&
        (!seals || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, CIPHER_TAG_BYTES, tag));
    EVP_CIPHER_CTX_free(context);
    return ok;
}

void cipher_seal(const struct cipher *cipher, char *text, size_t size)
{
    bool ok = uses_openssl(cipher)
                  ? run_openssl(cipher, true, (struct slice){text, size}, text, text + size)
                  : crypto_aead_aes256gcm_encrypt((unsigned char *)text, NULL, bytes_of(text), size,
                                                  bytes_of(cipher->bound.data), cipher->bound.size,
                                                  NULL, bytes_of(cipher->nonce), cipher->key) == 0;
    INVARIANT(ok);
}

bool cipher_open(const struct cipher *cipher, struct slice sealed, char *text)
{
    if (sealed.size < CIPHER_TAG_BYTES)
        return false;
    struct slice body = slice_prefix(sealed, sealed.size - CIPHER_TAG_BYTES);
    return uses_openssl(cipher)
               ? run_openssl(cipher, false, body, text, (char *)sealed.data + body.size)
               : crypto_aead_aes256gcm_decrypt((unsigned char *)text, NULL, NULL,
                                               bytes_of(sealed.data), sealed.size,
                                               bytes_of(cipher->bound.data), cipher->bound.size,
                                               bytes_of(cipher->nonce), cipher->key) == 0;
}
