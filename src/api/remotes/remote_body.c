#include "api/remotes/remote_body.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include "api/call/body.h"
#include "api/remotes/remote_json.h"
#include "auth/secrets.h"
#include "model/name.h"

#define REMOTE_PASSWORD_BYTES_MIN 24
#define REMOTE_PASSWORD_BYTES_MAX 72
#define CA_BYTES_MAX (64 * KIB)
#define CA_CERTIFICATES_MAX 16

static bool read_limits(struct body *body, struct remote_config *remote)
{
    const char *names[REMOTE_LIMIT_COUNT + 1] = {NULL};
    bool has_any = false;
    for (int i = 0; i < REMOTE_LIMIT_COUNT; i++)
        names[i] = remote_limit_rules[i].name;
    if (!body_enter(body, JSON_KIND_OBJECT))
        return false;
    for (int i; (i = body_next_field(body, names)) >= 0; has_any = true) {
        int choice = i == REMOTE_COMPRESSION ? body_choice(body, remote_compressions) : -1;
        if (choice >= 0)
            remote->limits[i] = (uint64_t)choice;
        else if (i != REMOTE_COMPRESSION)
            body_range(body, remote_limit_rules[i].least, remote_limit_rules[i].most,
                       &remote->limits[i]);
    }
    return has_any;
}

/* 0 if it has anything else, such as a key. */
static size_t count_certificates(struct slice pem)
{
    BIO *bio = BIO_new_mem_buf(pem.data, (int)pem.size);
    size_t blocks = 0;
    size_t count = 0;
    for (X509 *certificate; bio && (certificate = PEM_read_bio_X509(bio, NULL, NULL, "")); count++)
        X509_free(certificate);
    BIO_free(bio);
    ERR_clear_error();
    while (pem.size)
        blocks += slice_starts_with(slice_trim(slice_cut(&pem, '\n')), SLICE("-----BEGIN"));
    return blocks == count ? count : 0;
}

static bool check_ca(struct call *call, struct slice pem)
{
    size_t count = pem.size && pem.size <= CA_BYTES_MAX ? count_certificates(pem) : 0;
    return pem.size == 0 || (count && count <= CA_CERTIFICATES_MAX) ||
           call_refuse_invalid(call,
                               "invalid argument: ca_pem must hold 1 to %d certificates and "
                               "nothing else, in at most %zu bytes",
                               CA_CERTIFICATES_MAX, CA_BYTES_MAX);
}

static bool check_fields(struct call *call, struct remote_body *fields,
                         struct remote_config *remote)
{
    const struct buffer *texts = fields->texts;
    size_t password_bytes = texts[FIELD_PASSWORD].size;
    struct error error;
    if (fields->has[FIELD_NAME])
        remote->name = buffer_slice(&texts[FIELD_NAME]);
    if (fields->has[FIELD_USERNAME])
        remote->username = buffer_slice(&texts[FIELD_USERNAME]);
    if (fields->has[FIELD_CA_PEM])
        remote->ca_pem = buffer_slice(&texts[FIELD_CA_PEM]);
    if (!remote_check_name(call, remote->name) ||
        !check_ca(call, buffer_slice(&texts[FIELD_CA_PEM])))
        return false;
    if (!name_check(remote->username, "username", USER_NAME_MAX, &error) ||
        (fields->has[FIELD_URL] &&
         (!destination_parse(buffer_slice(&texts[FIELD_URL]), &fields->destination, &fields->url,
                             &error) ||
          !destination_check(&call->api->remotes->options.rules, &fields->destination, &error))))
        return call_refuse_invalid(call, "invalid argument: %s", error.text);
    if (fields->has[FIELD_URL])
        remote->url = buffer_slice(&fields->url);
    return !fields->has[FIELD_PASSWORD] ||
           (password_bytes >= REMOTE_PASSWORD_BYTES_MIN &&
            password_bytes <= REMOTE_PASSWORD_BYTES_MAX) ||
           call_refuse_invalid(call, "invalid argument: password must have %d to %d bytes",
                               REMOTE_PASSWORD_BYTES_MIN, REMOTE_PASSWORD_BYTES_MAX);
}

bool remote_body_read(struct call *call, bool creating, struct remote_body *fields,
                      struct remote_config *remote)
{
    const char *names[REMOTE_FIELDS + 1] = {"url",    "username", "password",
                                            "ca_pem", "limits",   creating ? "name" : NULL};
    bool *has = fields->has;
    struct body body;
    body_start(&body, call, call->exchange->request.body);
    for (int field; (field = body_next_field(&body, names)) >= 0;) {
        has[field] = field == FIELD_LIMITS ? read_limits(&body, remote) : !body_take_null(&body);
        if (has[field] && field != FIELD_LIMITS)
            body_copy_text(&body, &fields->texts[field]);
    }
    if (!body_finish(&body))
        return false;
    if (creating)
        has[FIELD_URL] = has[FIELD_PASSWORD] = true;
    /* Or an admin could have the stored password sent to a server of their own. */
    if (!has[FIELD_PASSWORD] && (has[FIELD_URL] || has[FIELD_USERNAME] || has[FIELD_CA_PEM]))
        return call_refuse_invalid(
            call, "invalid argument: a change of url, username or ca_pem needs the password too");
    if (!has[FIELD_PASSWORD] && !has[FIELD_LIMITS])
        return call_refuse(call, 400, "invalid argument: at least one field is required",
                           "set url, username, password, ca_pem or limits");
    return check_fields(call, fields, remote);
}

void remote_body_free(struct remote_body *fields)
{
    for (int field = 0; field < REMOTE_FIELDS; field++)
        secret_buffer_free(&fields->texts[field]);
    buffer_free(&fields->url);
}
