#include "cli/commands/backup/loading.h"

#include <inttypes.h>

#include "backup/verify.h"
#include "cli/client/answer.h"
#include "cli/commands/backup/transfer.h"
#include "meta/restoration.h"
#include "store/segment_walk.h"

#define REQUEST_BYTES (2 * MIB)

struct restore {
    struct transfer_run run;
    struct folder *folder;
    struct catalogue catalogue;
    bool is_resumed;
    uint64_t root_id; /* Of the cluster's own root admin, or 0. */
    json_t *warnings; /* As a set. */
    struct buffer batches;
};

static void prepare(struct restore *restore, const char *path, struct slice body)
{
    transfer_prepare(&restore->run, "POST", path);
    transfer_add_id(&restore->run, "backup", restore->folder->backup_id);
    restore->run.call.body = body;
}

static void warn_once(struct restore *restore, struct slice answer)
{
    struct buffer text = {0};
    struct json_scanner warnings = answer_enter_list(answer, "warnings");
    for (struct slice warning; answer_next_element(&warnings, &warning);) {
        if (json_object_getn(restore->warnings, warning.data, warning.size))
            continue;
        json_object_setn_new(restore->warnings, warning.data, warning.size, json_true());
        restore->run.line->warn(restore->run.line, answer_unquote(warning, &text));
    }
    buffer_free(&text);
}

static bool send_for(struct restore *restore, const char *name, uint64_t *number,
                     struct error *error)
{
    *number = 0;
    if (!transfer_send(&restore->run, error) || !answer_check(&restore->run.call, error))
        return false;
    struct slice answer = buffer_slice(&restore->run.call.answer);
    warn_once(restore, answer);
    if (answer_text(answer, "root").size)
        (void)topic_id_parse(answer_text(answer, "root"), &restore->root_id);
    *number = (uint64_t)answer_number(answer, name);
    return true;
}

static bool send_step(struct restore *restore, struct meta_command *command, uint64_t *step,
                      struct error *error)
{
    const struct user *owner = users_get(&restore->catalogue.users, command->topic.owner_id);
    struct buffer bytes = {0};
    /* The cluster keeps its own root, who inherits the topics of the backup's. */
    if (owner && owner->config.is_root && restore->root_id)
        command->topic.owner_id = restore->root_id;
    meta_command_put(&bytes, command);
    prepare(restore, "/v1/restore/metadata", buffer_slice(&bytes));
    call_add_number(&restore->run.call, "step", (int64_t)*step);
    bool ok = send_for(restore, "step", step, error);
    buffer_free(&bytes);
    return ok;
}

static bool send_metadata(struct restore *restore, struct error *error)
{
    const struct keyring *keyring = &restore->catalogue.keyring;
    uint64_t next_step;
    prepare(restore, "/v1/restore/begin", SLICE(""));
    if (keyring->keys.count)
        transfer_add_id(&restore->run, "master", keyring->master_id);
    bool ok = send_for(restore, "step", &next_step, error);
    restore->is_resumed = next_step > 0;
    struct codec codec = {.in = buffer_slice(&restore->folder->metadata)};
    for (uint64_t step = 0; ok && codec.in.size;) {
        struct slice bytes = {0};
        struct meta_command command;
        codec_bytes(&codec, &bytes);
        if (meta_command_parse(bytes, &command) && restoration_takes(&command) &&
            step++ >= next_step)
            ok = send_step(restore, &command, &next_step, error);
    }
    return ok;
}

static bool send_batches(struct restore *restore, struct partition_id id, uint64_t *end_offset,
                         struct error *error)
{
    prepare(restore, "/v1/restore/records", buffer_slice(&restore->batches));
    transfer_add_partition(&restore->run, id);
    bool ok = send_for(restore, "offset", end_offset, error);
    transfer_count(&restore->run, buffer_slice(&restore->batches));
    restore->batches.size = 0;
    return ok;
}

static bool send_piece(struct restore *restore, struct partition_id id,
                       const struct segment_summary *piece, uint64_t *offset, struct error *error)
{
    struct segment_walk walk;
    if (!segment_walk_open(&walk, &restore->folder->disk, NULL, id, piece, MIB))
        return folder_fail(restore->folder, error);
    bool ok = segment_walk_seek(&walk, MAX(*offset, piece->base_offset), 0, 0);
    for (const char *batch; ok && (batch = segment_walk_next(&walk));) {
        buffer_put(&restore->batches, (struct slice){batch, batch_header_of(batch).size});
        ok = restore->batches.size < REQUEST_BYTES || send_batches(restore, id, offset, error);
    }
    ok = segment_walk_failed(&walk) ? folder_fail(restore->folder, error) : ok;
    segment_walk_close(&walk);
    return ok;
}

static bool send_partition(struct restore *restore, const struct saved_partition *saved,
                           struct error *error)
{
    uint64_t end_offset = saved_end_offset(saved);
    uint64_t offset = 0;
    bool ok = !restore->is_resumed || send_batches(restore, saved->id, &offset, error);
    /* A log that is empty still goes on where it ended. */
    if (saved->pieces.count == 0 && end_offset)
        batch_put_void(&restore->batches,
                       (struct batch_header){.count = 1,
                                             .base_offset = end_offset - 1,
                                             .time_ms = restore->folder->time_ms});
    offset = MAX(offset, saved->start_offset);
    ARRAY_EACH (piece, &saved->pieces)
        ok = ok &&
             (piece->end_offset <= offset || send_piece(restore, saved->id, piece, &offset, error));
    if (!ok || (restore->batches.size && !send_batches(restore, saved->id, &offset, error)))
        return false;
    prepare(restore, "/v1/restore/state", buffer_slice(&saved->state));
    transfer_add_partition(&restore->run, saved->id);
    call_add_number(&restore->run.call, "offset", (int64_t)saved->start_offset);
    call_add_number(&restore->run.call, "end", (int64_t)end_offset);
    return transfer_send(&restore->run, error);
}

static bool send_all(struct restore *restore, struct error *error)
{
    if (!send_metadata(restore, error))
        return false;
    ARRAY_EACH (member, &restore->folder->partitions.members) {
        const struct saved_partition *saved = *member;
        const struct topic_entry *entry = catalogue_entry(&restore->catalogue, saved->id.topic_id);
        struct error cause;
        if (entry && !send_partition(restore, saved, &cause))
            return error_set(error,
                             "partition %" PRIu32 " of \"%s\": %s; run the restore again to go on",
                             saved->id.index, entry->config.name, cause.text);
    }
    prepare(restore, "/v1/restore/end", SLICE(""));
    /* A repeat of one whose answer was lost finds no restore under way. */
    return transfer_send(&restore->run, error) || restore->run.call.status == CALL_CONFLICT;
}

bool loading_run(struct line *line, struct folder *folder, struct loading_result *result,
                 struct error *error)
{
    struct restore restore = {{.line = line}, folder, .warnings = json_object()};
    catalogue_init(&restore.catalogue);
    bool ok = folder_open_for_reading(folder, error) &&
              (folder_load_catalogue(buffer_slice(&folder->metadata), &restore.catalogue) ||
               error_set(error, "the backup's metadata cannot be read")) &&
              verify_folder(folder, error) && (!line || send_all(&restore, error));
    *result = (struct loading_result){restore.catalogue.by_id.members.count, restore.run.messages};
    call_free(&restore.run.call);
    catalogue_free(&restore.catalogue);
    buffer_free(&restore.batches);
    json_decref(restore.warnings);
    return ok;
}
