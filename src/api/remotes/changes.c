/* changes.c: creates, changes, deletes and reseals remotes. */
#include "api/call/body.h"
#include "api/call/change.h"
#include "api/call/errand.h"
#include "api/guard/gate.h"
#include "api/handlers.h"
#include "api/remotes/answers.h"
#include "api/remotes/remote_body.h"
#include "api/remotes/remote_json.h"
#include "auth/secrets.h"
#include "base/memory.h"
#include "meta/remotes.h"

struct lookup_errand {
    struct errand errand;
    const struct destination_rules *rules;
    struct destination destination;
    bool is_allowed;
    struct error error;
};

static void look_up(struct errand *errand)
{
    struct lookup_errand *lookup = CONTAINER_OF(errand, struct lookup_errand, errand);
    lookup->is_allowed =
        destination_check_addresses(lookup->rules, &lookup->destination, &lookup->error);
}

/* False too if the call is served anew once its host has been looked up. */
static bool check_addresses(struct call *call, const struct destination *destination)
{
    if (call->errand) {
        const struct lookup_errand *lookup =
            CONTAINER_OF(call->errand, struct lookup_errand, errand);
        return lookup->is_allowed ||
               call_refuse_invalid(call, "invalid argument: %s", lookup->error.text);
    }
    struct lookup_errand *lookup = NEW(struct lookup_errand);
    *lookup = (struct lookup_errand){{.run = look_up, .then = endpoint_serve},
                                     &call->api->remotes->options.rules,
                                     .destination = *destination};
    errand_start(call, &lookup->errand, LINE_RESOLVING);
    return false;
}

static bool has_key(struct call *call)
{
    return call->api->remotes->vault.current.version ||
           call_refuse(call, 412, "a remote's password needs a strong cluster secret",
                       "LEAT_CLUSTER_SECRET must be 32 or more random bytes, in base64 or hex");
}

static bool can_take_password(struct call *call)
{
    return call->api->remotes->options.is_hop_encrypted
               ? has_key(call)
               : call_refuse(call, 412, "a remote's password needs remotes.api_hop_encrypted",
                             "set it once requests reach this node only over TLS");
}

static bool all_are_secure(struct call *call)
{
    const json_t *answers = round_of(call, json_object(), true);
    return answers && answers_require_all(call, answers);
}

static void reply_put(struct call *call, const struct meta_command *command,
                      UNUSED const struct topic_config *topic)
{
    remote_reply(call, command->mask & META_NEW ? 201 : 200, remote_json(&command->remote));
}

static void put(struct call *call, struct meta_command *command)
{
    struct api *api = call->api;
    struct remote_config *remote = &command->remote;
    struct remote_body fields = {0};
    struct buffer sealed = {0};
    bool ok = remote_body_read(call, command->mask & META_NEW, &fields, remote);
    if (ok)
        audit_set_target(call, remote->name);
    ok = ok && (!fields.has[FIELD_URL] || check_addresses(call, &fields.destination)) &&
         change_check(call, command) && (!fields.has[FIELD_PASSWORD] || can_take_password(call)) &&
         all_are_secure(call);
    if (ok && fields.has[FIELD_PASSWORD]) {
        vault_seal(&api->remotes->vault, remote, buffer_slice(&fields.texts[FIELD_PASSWORD]),
                   &sealed);
        remote->set_at_ms = remote->sealed_at_ms = host_wall_ms(api->host);
        remote->set_by = remote_caller_name(call);
        remote->credential_version++;
    }
    if (ok)
        change_propose(call, command, reply_put);
    remote_body_free(&fields);
    buffer_free(&sealed);
}

void handle_create_remote(struct call *call, UNUSED const struct request *request)
{
    if (!remote_admit(call, true, RATION_REMOTE_WRITE))
        return;
    struct meta_command command = {META_PUT_REMOTE, .mask = META_NEW,
                                   .remote = {change_new_id(call), 1,
                                              .created_at_ms = host_wall_ms(call->api->host),
                                              .created_by = remote_caller_name(call)}};
    for (int i = 0; i < REMOTE_LIMIT_COUNT; i++)
        command.remote.limits[i] = remote_limit_rules[i].initial;
    put(call, &command);
}

void handle_update_remote(struct call *call, UNUSED const struct request *request)
{
    const struct remote_config *old =
        remote_admit(call, true, RATION_REMOTE_WRITE) ? remote_in_path(call) : NULL;
    if (!old)
        return;
    struct meta_command command = {META_PUT_REMOTE, .remote = *old};
    command.remote.revision++;
    put(call, &command);
}

void handle_delete_remote(struct call *call, const struct request *request)
{
    const struct remote_config *remote =
        remote_admit(call, true, RATION_REMOTE_WRITE) ? remote_in_path(call) : NULL;
    bool force;
    if (!remote || !query_flag(call, &request->query, "force", &force))
        return;
    json_t *links = remote_links(call->api->catalogue, remote->name);
    if (!force && json_array_size(links)) {
        remote_reply(call, 409,
                     json_pack("{s:s,s:s,s:o}", "error", "remote is in use", "detail",
                               "detach its remote children first, or add force=true", "links",
                               links));
        return;
    }
    json_decref(links);
    change_propose(call,
                   &(struct meta_command){META_DELETE_REMOTE, .mask = force ? META_FORCED : 0,
                                          .remote = {remote->id, .name = remote->name}},
                   change_reply_empty);
}

static void on_resealed(struct call *call, UNUSED const struct meta_command *command,
                        UNUSED const struct topic_config *topic)
{
    ++*round_tally(call);
    if (gate_renew_or_refuse(call))
        endpoint_serve(call);
}

/* False if its password does not open. */
static bool reseal(struct call *call, const struct remote_config *old)
{
    const struct vault *vault = &call->api->remotes->vault;
    struct meta_command command = {META_PUT_REMOTE, .remote = *old};
    struct buffer password = {0};
    struct buffer sealed = {0};
    bool is_open = vault_open(vault, old, &password);
    if (is_open) {
        vault_seal(vault, &command.remote, buffer_slice(&password), &sealed);
        command.remote.sealed_at_ms = host_wall_ms(call->api->host);
        command.remote.revision++;
        change_propose(call, &command, on_resealed);
    }
    secret_buffer_free(&password);
    buffer_free(&sealed);
    return is_open;
}

static bool read_nothing(struct call *call)
{
    static const char *const names[] = {NULL};
    struct body body;
    if (call->exchange->request.body.size == 0)
        return true;
    body_start(&body, call, call->exchange->request.body);
    (void)body_next_field(&body, names);
    return body_finish(&body);
}

/* It is served anew after each remote. */
void handle_reencrypt_remotes(struct call *call, UNUSED const struct request *request)
{
    const struct api *api = call->api;
    if (!remote_admit(call, true, RATION_REMOTE_WRITE) || !read_nothing(call) || !has_key(call) ||
        !all_are_secure(call))
        return;
    uint64_t version = api->remotes->vault.current.version;
    json_t *failed = json_array();
    ARRAY_EACH (remote, &api->catalogue->remotes) {
        if ((*remote)->key_version == version)
            continue;
        if (reseal(call, *remote)) {
            json_decref(failed);
            return;
        }
        json_array_append_new(failed,
                              json_pack("{s:o,s:s}", "name", report_text((*remote)->name), "reason",
                                        condition_name(CONDITION_CREDENTIAL_UNREADABLE)));
    }
    size_t current = api->catalogue->remotes.count - json_array_size(failed);
    size_t resealed = MIN(*round_tally(call), current);
    remote_reply(call, 200,
                 json_pack("{s:o,s:o,s:o,s:o}", "key_version", report_key_version(version),
                           "reencrypted", report_number(resealed), "already_current",
                           report_number(current - resealed), "failed", failed));
}
