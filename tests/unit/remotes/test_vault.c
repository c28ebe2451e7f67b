#include "auth/secrets.h"
#include "base/macros.h"
#include "remotes/vault.h"
#include "support/assert_slice.h"

#define SECRET "3f9a1c7e5b2d48f0a6c3e9d17b5f2084c1e7a3d95f0b6248e2c8a4f61d7b3950"
#define PASSWORD "the-password-of-the-copier"

static bool opens(const struct vault *vault, const struct remote_config *remote)
{
    struct buffer password = {0};
    bool is_open = vault_open(vault, remote, &password);
    assert_true(!is_open || slice_is(buffer_slice(&password), PASSWORD));
    secret_buffer_free(&password);
    return is_open;
}

static void a_password_opens_only_as_and_where_it_was_sealed(UNUSED void **state)
{
    struct remote_config remote = {.id = 7,
                                   .name = SLICE("west"),
                                   .url = SLICE("https://west"),
                                   .username = SLICE("copier"),
                                   .ca_pem = SLICE("pem")};
    struct vault vault;
    struct buffer bytes = {0};
    vault_init(&vault, SECRET, "");
    vault_seal(&vault, &remote, SLICE(PASSWORD), &bytes);
    assert_true(opens(&vault, &remote));

    struct slice *bound[] = {&remote.name, &remote.url, &remote.username, &remote.ca_pem};
    for (size_t i = 0; i < COUNT_OF(bound); i++) {
        bound[i]->size--;
        assert_false(opens(&vault, &remote));
        bound[i]->size++;
    }
    for (size_t i = 0; i < remote.sealed_password.size; i++) {
        bytes.data[i] ^= 1;
        assert_false(opens(&vault, &remote));
        bytes.data[i] ^= 1;
    }
    remote.id++;
    assert_false(opens(&vault, &remote));
    buffer_free(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_password_opens_only_as_and_where_it_was_sealed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
