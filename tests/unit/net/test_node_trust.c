/* Who gets a channel: secrets, certificates, strangers, and what the wire shows. */
#include <openssl/pem.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/duration.h"
#include "net/address.h"
#include "support/node_port_rig.h"
#include "support/prng.h"

#define NO_FILES ((struct tls_files){"", "", ""})
#define DAY_SECONDS (24L * 60 * 60)
#define WORDS "words that only the nodes may read"

/* A key and its certificate, together in one PEM file that lives in memory. */
struct credential {
    EVP_PKEY *key;
    X509 *certificate;
    FILE *file;
    char path[sizeof "/proc/self/fd/2147483647"];
};

static struct credential authority, other_authority, member, outsider, expired;

/* Without an issuer it signs itself. */
static void issue(struct credential *credential, const char *name, const struct credential *issuer,
                  long days)
{
    X509 *certificate = credential->certificate = X509_new();
    credential->key = EVP_EC_gen("P-256");
    if (!issuer)
        issuer = credential;
    X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                               (const unsigned char *)name, -1, -1, 0);
    X509_set_issuer_name(certificate, X509_get_subject_name(issuer->certificate));
    X509_gmtime_adj(X509_getm_notBefore(certificate), -2 * DAY_SECONDS);
    X509_gmtime_adj(X509_getm_notAfter(certificate), days * DAY_SECONDS);
    X509_set_pubkey(certificate, credential->key);
    assert_true(X509_sign(certificate, issuer->key, EVP_sha256()));

    credential->file = fdopen(memfd_create(name, 0), "w");
    assert_true(PEM_write_X509(credential->file, certificate) &&
                PEM_write_PrivateKey(credential->file, credential->key, NULL, NULL, 0, NULL, NULL));
    assert_int_equal(fflush(credential->file), 0);
    (void)snprintf(credential->path, sizeof credential->path, "/proc/self/fd/%d",
                   fileno(credential->file));
}

static int issue_all(UNUSED void **state)
{
    issue(&authority, "authority", NULL, 20);
    issue(&other_authority, "other authority", NULL, 20);
    issue(&member, "member", &authority, 10);
    issue(&outsider, "outsider", &other_authority, 10);
    issue(&expired, "expired", &authority, -1);
    return 0;
}

static struct tls_files files_of(const struct credential *credential)
{
    return credential ? (struct tls_files){credential->path, credential->path, authority.path}
                      : NO_FILES;
}

static void assert_holds(const char *text, const char *words)
{
    if (!strstr(text, words))
        fail_msg("\"%s\" lacks \"%s\"", text, words);
}

static void assert_one_line(struct buffer *log, const char *start, const char *words)
{
    const char *text = buffer_text(log);
    assert_holds(text, start);
    assert_holds(text, words);
    assert_ptr_equal(strchr(text, '\n'), text + log->size - 1);
}

TEST(nodes_with_the_same_secret_and_authority_get_a_channel)
{
    for (int variant = 0; variant < 4; variant++) {
        struct port_rig *rig = port_rig_new();
        const char *secret = variant & 1 ? "hush" : "";
        port_rig_reopen(&rig->dialler, secret, files_of(variant & 2 ? &member : NULL));
        port_rig_reopen(&rig->acceptor, secret, files_of(variant & 2 ? &member : NULL));
        port_rig_dial(rig, NULL);
        port_rig_send(&rig->dialler, SLICE("hel"), SLICE("lo"));
        PORT_RIG_RUN_UNTIL(rig, rig->acceptor.end.frames || rig->dialler.closes);
        assert_string_equal(rig->dialler.end.reason, "");
        port_rig_free(rig);
    }
}

struct party {
    const char *secret;
    const struct credential *credential;
    const char *logs;
};

static void assert_refusal(struct party dialler, struct party acceptor)
{
    struct port_rig *rig = port_rig_new();
    port_rig_reopen(&rig->dialler, dialler.secret, files_of(dialler.credential));
    port_rig_reopen(&rig->acceptor, acceptor.secret, files_of(acceptor.credential));
    for (size_t attempt = 1; attempt <= 3; attempt++) {
        port_rig_dial(rig, NULL);
        port_rig_send(&rig->dialler, SLICE("hel"), SLICE("lo"));
        PORT_RIG_RUN_UNTIL(rig, rig->acceptor.accepts ||
                                    (rig->dialler.closes == attempt && rig->acceptor.log.size));
        assert_int_equal(rig->acceptor.accepts, 0);
        assert_holds(rig->dialler.end.reason, dialler.logs);
    }
    assert_one_line(&rig->dialler.log, "refused by a node addr=127.0.0.1:", dialler.logs);
    assert_one_line(&rig->acceptor.log, "refused a node addr=127.0.0.1 reason=", acceptor.logs);
    port_rig_free(rig);
}

TEST(a_wrong_secret_is_logged_once_on_both_sides)
{
    const char *secrets[][2] = {{"one", "two"}, {"", "two"}, {"one", ""}};
    for (size_t i = 0; i < 2 * COUNT_OF(secrets); i++) {
        const struct credential *credential = i % 2 ? &member : NULL;
        assert_refusal((struct party){secrets[i / 2][0], credential, "cluster secret"},
                       (struct party){secrets[i / 2][1], credential, "cluster secret"});
    }
}

TEST(a_wrong_certificate_is_logged_once_on_both_sides)
{
    const struct credential *wrong[] = {&outsider, &expired};
    struct party good = {"hush", &member, "its certificate is not accepted"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        struct party bad = {"hush", wrong[i], "does not accept this node's certificate"};
        assert_refusal(bad, good);
        assert_refusal(good, bad);
    }
}

TEST(certificates_on_one_side_only_are_refused)
{
    assert_refusal((struct party){"hush", NULL, "this node has no cluster certificates"},
                   (struct party){"hush", &member, "does not accept this node's certificate"});
    assert_refusal((struct party){"hush", &member, "only one side has cluster certificates"},
                   (struct party){"hush", NULL, "only one side has cluster certificates"});
}

TEST(expiry_is_judged_for_the_certificate_and_its_authority_apart)
{
    struct port_rig *rig = port_rig_new();
    port_rig_reopen(&rig->acceptor, "", files_of(&member));
    for (long days = 5; days < 30; days += 10) {
        uint64_t wall_ms = (uint64_t)(time(NULL) + days * DAY_SECONDS) * MS_PER_SECOND;
        struct node_port_expiry expiry = node_port_expired(rig->acceptor.port, wall_ms);
        assert_int_equal(expiry.certificate, days > 10);
        assert_int_equal(expiry.authority, days > 20);
        expiry = node_port_expired(rig->dialler.port, wall_ms);
        assert_false(expiry.certificate || expiry.authority);
    }
    port_rig_free(rig);
}

TEST(a_bad_file_is_named_by_its_setting)
{
    const struct {
        struct tls_files files;
        const char *words;
    } cases[] = {
        {{"no-such.pem", member.path, authority.path},
         "cluster_tls_cert_file: cannot read no-such"},
        {{member.path, outsider.path, authority.path}, "is not the certificate's key"},
        {{member.path, member.path, "/dev/null"}, "cluster_tls_ca_file: /dev/null is not"},
    };
    struct port_rig *rig = port_rig_new();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        struct node_port_options options = {"127.0.0.1:0", "", cases[i].files,
                                            &rig->dialler.logger};
        assert_null(node_port_open(&rig->loop, &options, &error));
        assert_holds(error.text, cases[i].words);
    }
    port_rig_free(rig);
}

TEST(plain_text_and_noise_are_turned_away)
{
    char noise[4 * KIB];
    prng_fill(&(struct prng){3}, noise, sizeof noise);
    const struct slice inputs[] = {SLICE("GET /readyz HTTP/1.1\r\n\r\n"), {noise, sizeof noise}};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        struct port_rig *rig = port_rig_new();
        int fd = port_rig_connect(rig);
        assert_int_equal(send(fd, inputs[i].data, inputs[i].size, 0), inputs[i].size);
        PORT_RIG_SPIN_UNTIL(rig, !port_rig_drain(fd, NULL));
        assert_one_line(&rig->acceptor.log, "refused a node", "does not speak the protocol");
        assert_int_equal(rig->acceptor.accepts, 0);
        close(fd);
        port_rig_free(rig);
    }
}

static void relay(int from, int to, struct buffer *wire)
{
    size_t start = wire->size;
    assert_true(port_rig_drain(from, wire));
    if (wire->size > start)
        assert_int_equal(send(to, wire->data + start, wire->size - start, 0), wire->size - start);
}

/* Passes a frame each way through a tap, which keeps what each side wrote. */
static void tap_a_channel(struct port_rig *rig, struct buffer *forth, struct buffer *back)
{
    int tap = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    struct sockaddr_in loopback = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    assert_int_equal(bind(tap, (struct sockaddr *)&loopback, sizeof loopback) || listen(tap, 1), 0);
    char address[ADDRESS_TEXT_MAX];
    address_of_socket(tap, address);
    port_rig_dial(rig, address);
    port_rig_send(&rig->dialler, SLICE(WORDS), SLICE(WORDS));
    int near = -1;
    PORT_RIG_SPIN_UNTIL(rig, (near = accept(tap, NULL, NULL)) >= 0);
    int far = port_rig_connect(rig);
    for (bool has_answered = false; !rig->dialler.end.frames;) {
        relay(near, far, forth);
        relay(far, near, back);
        port_rig_step(rig, UV_RUN_NOWAIT, "the answer");
        if (rig->acceptor.end.frames && !has_answered) {
            port_rig_send(&rig->acceptor, SLICE(WORDS), SLICE(WORDS));
            has_answered = true;
        }
    }
    close(far);
    close(near);
    close(tap);
}

TEST(a_recording_of_the_wire_can_be_neither_read_nor_replayed)
{
    struct port_rig *rig = port_rig_new();
    struct buffer forth = {0};
    struct buffer back = {0};
    tap_a_channel(rig, &forth, &back);
    const char *hidden[] = {WORDS, PORT_RIG_SECRET};
    for (size_t i = 0; i < COUNT_OF(hidden); i++) {
        assert_null(memmem(buffer_text(&forth), forth.size, hidden[i], strlen(hidden[i])));
        assert_null(memmem(buffer_text(&back), back.size, hidden[i], strlen(hidden[i])));
    }

    int fd = port_rig_connect(rig);
    assert_int_equal(send(fd, forth.data, forth.size, 0), forth.size);
    PORT_RIG_SPIN_UNTIL(rig, !port_rig_drain(fd, NULL));
    assert_int_equal(rig->acceptor.accepts, 1);
    assert_holds(buffer_text(&rig->acceptor.log), "refused a node");
    close(fd);
    buffer_free(&forth);
    buffer_free(&back);
    port_rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_with_the_same_secret_and_authority_get_a_channel),
        cmocka_unit_test(a_wrong_secret_is_logged_once_on_both_sides),
        cmocka_unit_test(a_wrong_certificate_is_logged_once_on_both_sides),
        cmocka_unit_test(certificates_on_one_side_only_are_refused),
        cmocka_unit_test(expiry_is_judged_for_the_certificate_and_its_authority_apart),
        cmocka_unit_test(a_bad_file_is_named_by_its_setting),
        cmocka_unit_test(plain_text_and_noise_are_turned_away),
        cmocka_unit_test(a_recording_of_the_wire_can_be_neither_read_nor_replayed),
    };
    return cmocka_run_group_tests(tests, issue_all, NULL);
}
