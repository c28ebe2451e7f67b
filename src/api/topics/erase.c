/* erase.c: destroys the data key of one message key, or all of a topic's. */
#include "api/call/body.h"
#include "api/call/change.h"
#include "api/guard/audit.h"
#include "api/handlers.h"
#include "api/produce/key_wait.h"
#include "api/topics/purge.h"
#include "base/base64.h"

enum { KEY, KEY_ENCODING, ALL };

static bool read_key(struct call *call, struct buffer *key, bool *is_all)
{
    static const char *const names[] = {"key", "key_encoding", "all", NULL};
    static const char *const encodings[] = {"base64", NULL};
    struct buffer text = {0};
    struct body body;
    bool is_encoded = false;
    bool has_key = false;
    body_start(&body, call, call->exchange->request.body);
    for (int field; (field = body_next_field(&body, names)) >= 0;) {
        has_key |= field == KEY;
        if (field == KEY)
            body_copy_text(&body, &text);
        else if (field == KEY_ENCODING)
            is_encoded = body_choice(&body, encodings) == 0;
        else
            body_flag(&body, is_all);
    }
    if (!is_encoded)
        buffer_put(key, buffer_slice(&text));
    else if (!base64_decode(key, buffer_slice(&text)))
        body_reject(&body, "key is not base64");
    buffer_free(&text);
    return body_finish(&body) && ((*is_all ? !has_key : key->size > 0) ||
                                  call_refuse(call, 400, "invalid argument: key required",
                                              "send {\"key\":\"...\"}, or {\"all\":true} alone"));
}

static void on_erased(struct call *call, UNUSED const struct meta_command *command,
                      UNUSED const struct topic_config *topic)
{
    /* The message key may name a person, so the log does not get it. */
    struct error detail;
    error_set(&detail, "%zu data key(s)", call->api->catalogue->keyring.last_erased);
    audit_set_detail(call, slice_of(detail.text));
    purge_await(call);
}

void handle_erase(struct call *call, const struct request *request)
{
    const struct topic_config *topic = request->topic->config;
    const struct sealing *sealing = &call->api->broker->sealing;
    struct buffer key = {0};
    bool is_all = false;
    if (!topic->is_encrypted)
        call_refuse(call, 409, "topic is not encrypted",
                    "erase a key in the encrypted topic that its messages came from");
    else if (key_wait_check_master(call) && read_key(call, &key, &is_all))
        change_propose(
            call,
            &(struct meta_command){
                META_ERASE_KEYS,
                .keys = {sealing->master.id, .ring = sealing_ring(sealing, topic),
                         .name = is_all ? 0 : sealing_name(sealing, topic, buffer_slice(&key))}},
            on_erased);
    buffer_free(&key);
}
