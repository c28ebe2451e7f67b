/* Both libraries make the same bytes, so a node reads what any other has sealed. */
#include <sodium.h>
#include <string.h>

#include "format/cipher.h"
#include "support/property.h"

#define TEXT_MAX 700

static void fill(struct prng *prng, void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)bytes)[i] = (unsigned char)prng_below(prng, 256);
}

PROPERTY(each_opens_what_the_other_sealed_unless_it_was_changed)
{
    unsigned char key[CIPHER_KEY_BYTES];
    char nonce[CIPHER_NONCE_BYTES];
    char bound[40];
    char text[TEXT_MAX];
    char sealed[2][TEXT_MAX + CIPHER_TAG_BYTES];
    char opened[TEXT_MAX];
    size_t size = prng_below(prng, TEXT_MAX);
    size_t sealed_size = size + CIPHER_TAG_BYTES;
    fill(prng, key, sizeof key);
    fill(prng, nonce, sizeof nonce);
    fill(prng, bound, sizeof bound);
    fill(prng, text, size);

    struct slice some = {bound, prng_below(prng, sizeof bound)};
    for (size_t i = 0; i < 2; i++) {
        memcpy(sealed[i], text, size);
        cipher_seal(&(struct cipher){key, nonce, some, .is_portable = i}, sealed[i], size);
    }
    assert_memory_equal(sealed[0], sealed[1], sealed_size);
    sealed[1][prng_below(prng, sealed_size)] ^= 1;
    for (size_t i = 0; i < 2; i++) {
        struct cipher cipher = {key, nonce, some, .is_portable = i};
        assert_true(cipher_open(&cipher, (struct slice){sealed[0], sealed_size}, opened));
        assert_int_equal(memcmp(opened, text, size), 0);
        assert_false(cipher_open(&cipher, (struct slice){sealed[1], sealed_size}, opened));
        cipher.bound.size++;
        assert_false(cipher_open(&cipher, (struct slice){sealed[0], sealed_size}, opened));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(each_opens_what_the_other_sealed_unless_it_was_changed, 2000),
    };
    return sodium_init() < 0 || cmocka_run_group_tests(tests, NULL, NULL);
}
