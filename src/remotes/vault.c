#include "remotes/vault.h"

#include <openssl/evp.h>
#include <sodium.h>

#include "auth/secrets.h"
#include "base/bytes.h"
#include "base/invariant.h"
#include "base/macros.h"
#include "format/codec.h"

#define NONCE_BYTES 12
#define TAG_BYTES 16

static struct vault_key derive(const char *secret)
{
    struct vault_key key = {0};
    struct buffer bytes = {0};
    char version[16];
    if (secret_decode(slice_of(secret), &bytes)) {
        secret_derive(buffer_slice(&bytes), "leat remote key version", version, sizeof version);
        secret_derive(buffer_slice(&bytes), "leat remote sealing", key.sealing, sizeof key.sealing);
        secret_derive(buffer_slice(&bytes), "leat remote fingerprint", key.printing,
                      sizeof key.printing);
        key.version = get_u32(version) | 1;
    }
    secret_buffer_free(&bytes);
    return key;
}

void vault_init(struct vault *vault, const char *secret, const char *previous_secret)
{
    *vault = (struct vault){derive(secret), derive(previous_secret)};
}

/* `sealed` is a nonce, as many bytes as `text`, and a tag. */
static bool transform(const struct vault_key *key, struct remote_config remote, bool seals,
                      unsigned char *sealed, unsigned char *text, int size)
{
    struct buffer bound = {0};
    struct codec codec = {.out = &bound};
    codec_id(&codec, &remote.id);
    codec_bytes(&codec, &remote.name);
    codec_bytes(&codec, &remote.url);
    codec_bytes(&codec, &remote.username);
    codec_bytes(&codec, &remote.ca_pem);
    unsigned char *cipher = sealed + NONCE_BYTES;
    unsigned char *tag = cipher + size;
    int done;
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    bool ok =
        context &&
        EVP_CipherInit_ex(context, EVP_aes_256_gcm(), NULL, key->sealing, sealed, seals) &&
        EVP_CipherUpdate(context, NULL, &done, (unsigned char *)bound.data, (int)bound.size) &&
        EVP_CipherUpdate(context, seals ? cipher : text, &done, seals ? text : cipher, size) &&
        (seals || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, TAG_BYTES, tag)) &&
        EVP_CipherFinal_ex(context, tag, &done) &&
        (!seals || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, TAG_BYTES, tag));
    EVP_CIPHER_CTX_free(context);
    buffer_free(&bound);
    return ok;
}

void vault_seal(const struct vault *vault, struct remote_config *remote, struct slice password,
                struct buffer *bytes)
{
    size_t size = NONCE_BYTES + password.size + TAG_BYTES;
    unsigned char print[crypto_generichash_BYTES_MIN];
    bytes->size = 0;
    char *sealed = buffer_extend(bytes, size + FINGERPRINT_DIGITS + 1);
    randombytes_buf(sealed, NONCE_BYTES);
    INVARIANT(transform(&vault->current, *remote, true, (unsigned char *)sealed,
                        (unsigned char *)password.data, (int)password.size));
    crypto_generichash(print, sizeof print, (const unsigned char *)password.data, password.size,
                       vault->current.printing, KEY_BYTES);
    sodium_bin2hex(sealed + size, FINGERPRINT_DIGITS + 1, print, FINGERPRINT_DIGITS / 2);
    remote->sealed_password = (struct slice){sealed, size};
    remote->fingerprint = (struct slice){sealed + size, FINGERPRINT_DIGITS};
    remote->key_version = vault->current.version;
}

bool vault_open(const struct vault *vault, const struct remote_config *remote,
                struct buffer *password)
{
    const struct vault_key *key =
        remote->key_version == vault->current.version ? &vault->current : &vault->previous;
    struct slice sealed = remote->sealed_password;
    if (!key->version || key->version != remote->key_version ||
        sealed.size <= NONCE_BYTES + TAG_BYTES || sealed.size > KIB)
        return false;
    size_t size = sealed.size - NONCE_BYTES - TAG_BYTES;
    return transform(key, *remote, false, (unsigned char *)sealed.data,
                     (unsigned char *)buffer_extend(password, size), (int)size);
}
