#include "meta/command.h"

#include "format/codec.h"
#include "format/file_header.h"

static void code_numbers(struct codec *codec, uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        codec_number(codec, &numbers[i]);
}

/* Those that are left out read as 0, so a later setting can be added. */
static void code_settings(struct codec *codec, uint32_t mask, uint64_t *settings)
{
    for (unsigned setting = 0; setting < TOPIC_SETTING_COUNT; setting++) {
        if (mask & 1U << setting)
            codec_number(codec, &settings[setting]);
        codec->failed |= !topic_setting_is_known(setting, settings[setting]);
    }
}

static void code_retry(struct codec *codec, struct retry_policy *retry)
{
    codec_number(codec, &retry->initial_ms);
    codec_number(codec, &retry->max_ms);
    retry->multiplier = codec_below(codec, retry->multiplier, RETRY_MULTIPLIER_MAX * PER_MILLE + 1);
    retry->jitter = codec_below(codec, retry->jitter, PER_MILLE + 1);
    codec->failed |= retry->max_ms > HOLD_MS_MAX;
}

static void code_dead_letter(struct codec *codec, struct dead_letter_policy *dead_letter)
{
    codec_id(codec, &dead_letter->topic_id);
    codec_small(codec, &dead_letter->max_deliveries);
}

static void code_group(struct codec *codec, struct group_command *group)
{
    codec_id(codec, &group->config.id);
    codec_bytes(codec, &group->config.name);
    codec_number(codec, &group->config.visibility_ms);
    code_retry(codec, &group->config.failure.retry);
    code_dead_letter(codec, &group->config.failure.dead_letter);
    codec_bytes(codec, &group->config.when);
    codec_flag(codec, &group->config.is_paused);
    codec_flag(codec, &group->is_new);
    codec_bytes(codec, &group->positions);
}

static void code_topic(struct codec *codec, struct meta_command *command, struct slice *name)
{
    struct topic_config *topic = &command->topic;
    codec_id(codec, &topic->id);
    codec_number(codec, &topic->created_at_ms);
    codec_bytes(codec, name);
    codec_small(codec, &command->mask);
    codec->failed |=
        (command->mask & ~(META_ALL_SETTINGS | META_SUBJECTS | META_RETRY | META_DEAD_LETTER)) != 0;
    code_settings(codec, command->mask, topic->settings);
    if (command->mask & META_SUBJECTS)
        codec_bytes(codec, &topic->subjects);
    if (command->mask & META_RETRY)
        code_retry(codec, &topic->failure.retry);
    if (command->mask & META_DEAD_LETTER)
        code_dead_letter(codec, &topic->failure.dead_letter);
    codec_flag(codec, &topic->is_ordered);
    codec_flag(codec, &topic->is_encrypted);
    codec_number(codec, &topic->owner_id);
    topic->own_mask = codec_below(codec, topic->own_mask, META_ALL_SETTINGS + 1);
    topic->lent_mask = codec_below(codec, topic->lent_mask, META_ALL_SETTINGS + 1);
}

static void code_schema(struct codec *codec, struct schema_command *schema)
{
    codec_bytes(codec, &schema->text);
    if (schema->text.size == 0)
        return;
    struct slice fingerprint = {(char *)schema->fingerprint.bytes, sizeof schema->fingerprint};
    codec_bytes(codec, &fingerprint);
    codec->failed |= fingerprint.size != sizeof schema->fingerprint;
    if (!codec->failed)
        memmove(schema->fingerprint.bytes, fingerprint.data, fingerprint.size);
    codec_number(codec, &schema->base_version);
}

static void code_namespace(struct codec *codec, struct namespace_config *space)
{
    codec_id(codec, &space->id);
    codec_bytes(codec, &space->name);
    codec_bytes(codec, &space->team);
    codec_bytes(codec, &space->name_pattern);
    code_numbers(codec, space->limits, NAMESPACE_LIMIT_COUNT);
    space->default_mask = codec_below(codec, space->default_mask, META_ALL_SETTINGS + 1);
    code_settings(codec, space->default_mask, space->defaults);
    codec->failed |=
        space->default_mask & 1U << TOPIC_PARTITIONS && space->defaults[TOPIC_PARTITIONS] == 0;
    code_numbers(codec, space->quota.limits, QUOTA_KINDS);
}

static void code_user(struct codec *codec, struct user_config *user)
{
    codec_id(codec, &user->id);
    codec_bytes(codec, &user->name);
    codec_flag(codec, &user->is_root);
    codec_number(codec, &user->created_at_ms);
    codec_number(codec, &user->updated_at_ms);
    codec_bytes(codec, &user->password_hash);
    codec_bytes(codec, &user->grants);
    code_numbers(codec, user->quota.limits, QUOTA_KINDS);
}

static void code_token(struct codec *codec, struct token_config *token)
{
    codec_id(codec, &token->id);
    codec_bytes(codec, &token->name);
    codec_bytes(codec, &token->digest);
    codec_number(codec, &token->created_at_ms);
    codec_number(codec, &token->expires_at_ms);
    codec_flag(codec, &token->is_limited);
    codec_bytes(codec, &token->grants);
}

static void code_link(struct codec *codec, struct link_command *link)
{
    codec_number(codec, &link->source_id);
    codec_number(codec, &link->version_id);
    codec_bytes(codec, &link->name);
    codec_bytes(codec, &link->ports);
    codec_bytes(codec, &link->start_offsets);
    codec_bytes(codec, &link->spent_versions);
    codec_flag(codec, &link->paused);
    codec_flag(codec, &link->is_from_snapshot);
    codec_number(codec, &link->base_version_id);
}

static void code_member(struct codec *codec, struct member *member)
{
    codec_small(codec, &member->number);
    codec_id(codec, &member->log_id);
    codec_bytes(codec, &member->name);
    codec_bytes(codec, &member->address);
    codec_bytes(codec, &member->url);
    codec_bytes(codec, &member->rack);
    codec_small(codec, &member->version_max);
    codec_flag(codec, &member->is_dead);
    codec_flag(codec, &member->is_draining);
    codec_flag(codec, &member->is_removed);
    codec_small(codec, &member->hindrances);
    codec_small(codec, &member->drain_number);
    codec->failed |= member->number == 0 || member->name.size > MEMBER_NAME_MAX ||
                     member->address.size > MEMBER_ADDRESS_MAX ||
                     member->rack.size > MEMBER_RACK_MAX;
}

static void code_tip(struct codec *codec, struct tip *tip, struct revision *revision)
{
    codec_small(codec, &tip->epoch);
    codec_number(codec, &tip->offset);
    codec_small(codec, &revision->epoch);
    codec_number(codec, &revision->number);
}

static void code_copies(struct codec *codec, struct copies *copies)
{
    copies->count = codec_below(codec, copies->count, COPIES_MAX + 1);
    codec_small(codec, &copies->epoch);
    codec_small(codec, &copies->version);
    codec_small(codec, &copies->leaver);
    if (copies->count == 0) {
        codec_flag(codec, &copies->may_have_rival);
        return;
    }
    codec_flag(codec, &copies->is_leaderless);
    codec_flag(codec, &copies->is_stranded);
    codec_flag(codec, &copies->was_yielded);
    codec_small(codec, &copies->heir);
    codec_small(codec, &copies->fullest);
    code_tip(codec, &copies->fullest_tip, &copies->fullest_revision);
    COPIES_EACH (copy, copies) {
        codec_small(codec, &copy->member);
        copy->starts = (uint16_t)codec_below(codec, copy->starts, UINT16_MAX + 1);
        copy->standing = (uint8_t)codec_below(codec, copy->standing, STANDING_COUNT);
        codec_flag(codec, &copy->is_suspect);
        codec_flag(codec, &copy->is_outdated);
        codec_flag(codec, &copy->has_reported);
    }
}

static void code_placement(struct codec *codec, struct placement *placement)
{
    codec_small(codec, &placement->owner);
    codec_small(codec, &placement->target);
    codec_number(codec, &placement->move_id);
    codec_number(codec, &placement->move_started_ms);
    codec_small(codec, &placement->attempt);
    codec_small(codec, &placement->lineage);
    codec_number(codec, &placement->lineage_start);
    codec_flag(codec, &placement->is_pinned);
    code_copies(codec, &placement->copies);
    codec->failed |= placement->copies.count && !copies_find(&placement->copies, placement->owner);
}

static void code_move(struct codec *codec, struct move_command *move)
{
    codec_partition(codec, &move->partition);
    code_placement(codec, &move->placement);
    codec_bytes(codec, &move->placements);
    codec_flag(codec, &move->is_replica);
    codec_bytes(codec, &move->changes);
}

void remote_config_code(struct codec *codec, struct remote_config *remote)
{
    struct slice *texts[] = {&remote->name,        &remote->url,        &remote->username,
                             &remote->ca_pem,      &remote->created_by, &remote->sealed_password,
                             &remote->fingerprint, &remote->set_by};
    uint64_t *numbers[] = {&remote->id,          &remote->revision,     &remote->created_at_ms,
                           &remote->key_version, &remote->sealed_at_ms, &remote->credential_version,
                           &remote->set_at_ms};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        codec_bytes(codec, texts[i]);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        codec_number(codec, numbers[i]);
    code_numbers(codec, remote->limits, REMOTE_LIMIT_COUNT);
    codec->failed |= remote->name.size > REMOTE_NAME_MAX;
}

void stub_config_code(struct codec *codec, struct stub_config *stub)
{
    struct slice *texts[] = {&stub->topic,        &stub->target_id, &stub->created_by,
                             &stub->pause_reason, &stub->paused_by, &stub->skips};
    codec_bytes(codec, &stub->remote);
    if (stub->remote.size == 0)
        return;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        codec_bytes(codec, texts[i]);
    codec_number(codec, &stub->revision);
    stub->from = codec_below(codec, stub->from, STUB_STARTS);
    codec_flag(codec, &stub->is_paused);
    codec_number(codec, &stub->paused_at_ms);
}

static void code_keys(struct codec *codec, struct keys_command *keys)
{
    codec_id(codec, &keys->master_id);
    codec_bytes(codec, &keys->list);
    codec_number(codec, &keys->serial);
    codec_number(codec, &keys->erasures);
    codec_id(codec, &keys->ring);
    codec_id(codec, &keys->name);
}

static void code_restore(struct codec *codec, struct restore_command *restore)
{
    restore->stage = codec_below(codec, restore->stage, RESTORE_STAGES);
    codec_id(codec, &restore->backup_id);
    codec_number(codec, &restore->step);
    codec_bytes(codec, &restore->inner);
}

/* False for the kinds that have a topic's fields. */
static bool code_own_form(struct codec *codec, struct meta_command *command)
{
    if (meta_command_is_about_member(command)) {
        command->mask = codec_below(codec, command->mask, 2 * META_REMOVED);
        code_member(codec, &command->member);
        codec_number(codec, &command->cluster_id);
    } else if (meta_command_is_about_move(command)) {
        code_move(codec, &command->move);
    } else if (meta_command_is_about_group(command)) {
        codec_id(codec, &command->topic.id);
        code_group(codec, &command->group);
    } else if (command->kind == META_SET_VERSION) {
        codec_small(codec, &command->version);
    } else if (meta_command_is_about_user(command)) {
        command->mask = codec_below(codec, command->mask, 2 * META_QUOTA);
        code_user(codec, &command->user);
        code_token(codec, &command->token);
    } else if (meta_command_is_about_keys(command)) {
        code_keys(codec, &command->keys);
    } else if (command->kind == META_PUT_STUB) {
        codec_id(codec, &command->topic.id);
        stub_config_code(codec, &command->stub);
        codec->failed |= command->stub.remote.size == 0;
    } else if (meta_command_is_about_remote(command)) {
        command->mask = codec_below(codec, command->mask, 2 * META_FORCED);
        remote_config_code(codec, &command->remote);
    } else if (command->kind == META_RESTORE) {
        code_restore(codec, &command->restore);
    } else {
        return false;
    }
    return true;
}

static void code_command(struct codec *codec, struct meta_command *command, struct slice *name)
{
    codec_below(codec, FORMAT_VERSION, FORMAT_VERSION + 1);
    command->kind = codec_below(codec, command->kind, META_COMMAND_KIND_COUNT);
    codec_number(codec, &command->ticket);
    if (code_own_form(codec, command))
        return;
    code_topic(codec, command, name);
    if (meta_command_is_about_namespace(command)) {
        code_namespace(codec, &command->space);
        return;
    }
    code_link(codec, &command->link);
    codec_bytes(codec, &command->rules);
    code_schema(codec, &command->schema);
    stub_config_code(codec, &command->stub);
}

void meta_command_put(struct buffer *out, const struct meta_command *command)
{
    struct meta_command fields = *command;
    struct slice name = slice_of(command->topic.name);
    code_command(&(struct codec){.out = out}, &fields, &name);
}

bool meta_command_parse(struct slice bytes, struct meta_command *command)
{
    struct codec codec = {.in = bytes};
    struct slice name = {0};
    *command = (struct meta_command){0};
    code_command(&codec, command, &name);
    uint64_t partitions = command->topic.settings[TOPIC_PARTITIONS];
    if (codec.failed || name.size > TOPIC_NAME_MAX || command->link.name.size > TOPIC_NAME_MAX ||
        (command->kind == META_CREATE_TOPIC &&
         ((partitions == 0) != (command->stub.remote.size > 0) || command->topic.id == 0)))
        return false;
    if (name.size)
        memcpy(command->topic.name, name.data, name.size);
    return true;
}

static void code_port(struct codec *codec, struct link_port *port)
{
    codec_id(codec, &port->id);
    codec_id(codec, &port->target_id);
    codec_number(codec, &port->delay_ms);
}

void link_command_put_port(struct buffer *list, struct link_port port)
{
    code_port(&(struct codec){.out = list}, &port);
}

void link_command_put_number(struct buffer *list, uint64_t number)
{
    codec_number(&(struct codec){.out = list}, &number);
}

bool link_command_take_port(struct slice *list, struct link_port *port)
{
    struct codec codec = {.in = *list};
    code_port(&codec, port);
    *list = codec.in;
    return !codec.failed;
}

bool link_command_take_number(struct slice *list, uint64_t *number)
{
    struct codec codec = {.in = *list};
    codec_number(&codec, number);
    *list = codec.in;
    return !codec.failed;
}

size_t link_command_port_count(const struct link_command *link)
{
    size_t count = 0;
    struct link_port port;
    for (struct slice rest = link->ports; link_command_take_port(&rest, &port);)
        count++;
    return count;
}

void move_command_put_placement(struct buffer *list, struct placement placement)
{
    code_placement(&(struct codec){.out = list}, &placement);
}

bool move_command_take_placement(struct slice *list, struct placement *placement)
{
    struct codec codec = {.in = *list};
    *placement = (struct placement){0};
    code_placement(&codec, placement);
    *list = codec.in;
    return !codec.failed;
}

static void code_change(struct codec *codec, struct copy_change *change)
{
    change->kind = codec_below(codec, change->kind, COPY_CHANGE_KINDS);
    codec_partition(codec, &change->partition);
    codec_small(codec, &change->basis);
    codec_small(codec, &change->member);
    codec_small(codec, &change->caught_up);
    codec_small(codec, &change->lagging);
    codec_small(codec, &change->lacking);
    codec_small(codec, &change->outdated);
    codec_flag(codec, &change->is_stranded);
    if (change->kind == COPY_TIP)
        code_tip(codec, &change->tip, &change->revision);
}

void move_command_put_change(struct buffer *list, struct copy_change change)
{
    code_change(&(struct codec){.out = list}, &change);
}

bool move_command_take_change(struct slice *list, struct copy_change *change)
{
    struct codec codec = {.in = *list};
    *change = (struct copy_change){0};
    code_change(&codec, change);
    *list = codec.in;
    return !codec.failed;
}

static void code_position(struct codec *codec, uint32_t *index, struct position *position)
{
    codec_small(codec, index);
    codec_id(codec, &position->seek_id);
    codec_number(codec, &position->offset);
}

void group_command_put_position(struct buffer *list, uint32_t index, struct position position)
{
    code_position(&(struct codec){.out = list}, &index, &position);
}

bool group_command_take_position(struct slice *list, uint32_t *index, struct position *position)
{
    struct codec codec = {.in = *list};
    *index = 0;
    code_position(&codec, index, position);
    *list = codec.in;
    return !codec.failed;
}
