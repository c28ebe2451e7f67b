#include "model/master_key.h"

#include <sodium.h>

#include "base/base64.h"
#include "base/bytes.h"
#include "base/invariant.h"

bool secret_decode(struct slice text, struct buffer *bytes)
{
    size_t size = 0;
    const char *end = NULL;
    text = slice_trim(text);
    if (text.size == 0)
        return false;
    if (sodium_hex2bin((unsigned char *)buffer_reserve(bytes, text.size), text.size, text.data,
                       text.size, NULL, &size, &end) == 0 &&
        end == text.data + text.size)
        bytes->size += size;
    else if (!base64_decode(bytes, text))
        return false;
    return bytes->size >= SECRET_BYTES_MIN;
}

void secret_derive(struct slice bytes, const char *purpose, void *key, size_t size)
{
    unsigned char root[KEY_BYTES];
    INVARIANT(sodium_init() >= 0);
    crypto_generichash(root, sizeof root, (const unsigned char *)bytes.data, bytes.size, NULL, 0);
    crypto_generichash(key, size, (const unsigned char *)purpose, strlen(purpose), root,
                       sizeof root);
    sodium_memzero(root, sizeof root);
}

bool master_key_parse(struct slice text, struct master_key *master)
{
    struct buffer bytes = {0};
    char id[16];
    bool ok = secret_decode(text, &bytes);
    *master = (struct master_key){0};
    if (ok) {
        secret_derive(buffer_slice(&bytes), "leat master id", id, sizeof id);
        secret_derive(buffer_slice(&bytes), "leat wrapping", master->wrapping,
                      sizeof master->wrapping);
        secret_derive(buffer_slice(&bytes), "leat naming", master->naming, sizeof master->naming);
        master->id = get_u64(id) | 1;
        sodium_memzero(bytes.data, bytes.size);
    }
    buffer_free(&bytes);
    return ok;
}

const char *master_key_fault(uint64_t id)
{
    return id ? "LEAT_MASTER_KEY is not the master key that the data keys are wrapped by"
              : "there are encrypted messages, and LEAT_MASTER_KEY is not set";
}
