#include "cli/commands/backup/saving.h"

#include <inttypes.h>

#include "backup/burials.h"
#include "backup/cut.h"
#include "backup/pieces.h"
#include "base/duration.h"
#include "base/host.h"
#include "cli/client/answer.h"
#include "cli/commands/backup/transfer.h"
#include "format/excerpt.h"

#define CUT_ATTEMPTS 10
#define DRAIN_PATIENCE_NS (30 * NS_PER_S)
#define COMMIT_PATIENCE_NS (10 * NS_PER_S)
#define PROGRESS_EVERY_NS (5 * NS_PER_S)
#define REST_MAX_NS (NS_PER_S / 10)
#define POLL_MS 20

struct backup {
    struct transfer_run run;
    struct folder *folder;
    struct saving_options options;
    int64_t due_ns;
    int64_t progress_due_ns;
    uint64_t lost;

    struct catalogue catalogue;
    topic_order order;
    struct cut cut;
    /* Of each partition in that order, when its positions were read. */
    ARRAY(uint64_t) accepted_ends;
    ARRAY(uint64_t) spoilers; /* Topics that spoil the cut, unless they are gone by its end. */
};

static void warn_of_silence(struct line *line, struct slice member)
{
    struct error warning;
    error_set(&warning,
              "%.*s does not answer; what it has accepted for other nodes and not handed on is "
              "left out",
              SLICE_PRINT(member));
    line->warn(line, slice_of(warning.text));
}

/* A member whose ingress log has messages, or empty. Adds those that have none to the set
 * `drained`. */
static struct slice find_holder(struct line *line, struct slice answer, json_t *drained)
{
    struct slice holder = SLICE("");
    struct json_scanner members = answer_enter_list(answer, "members");
    for (struct slice member; answer_next_element(&members, &member);) {
        struct slice status = answer_member(member, SLICE("node_status"));
        struct slice id = answer_text(member, "id");
        if (json_object_getn(drained, id.data, id.size))
            continue;
        if (status.size == 0)
            warn_of_silence(line, id);
        if (answer_number(status, "dispatch_backlog"))
            holder = id;
        else
            json_object_setn_new(drained, id.data, id.size, json_true());
    }
    return holder;
}

/* What a node has accepted for an owner that was away is in no partition yet. */
static bool await_dispatch(struct backup *backup, struct error *error)
{
    int64_t until_ns = transfer_now_ns(&backup->run) + DRAIN_PATIENCE_NS;
    json_t *drained = json_object();
    bool ok = true;
    for (bool is_done = false; ok && !is_done;) {
        transfer_prepare(&backup->run, "GET", "/v1/cluster/members?detail=true&fresh=true");
        ok = transfer_send(&backup->run, error) && answer_check(&backup->run.call, error);
        struct slice holder =
            ok ? find_holder(backup->run.line, buffer_slice(&backup->run.call.answer), drained)
               : SLICE("");
        is_done = holder.size == 0;
        if (!is_done &&
            (transfer_now_ns(&backup->run) >= until_ns || !transfer_sleep(&backup->run, POLL_MS)))
            ok = error_set(error,
                           "%.*s holds accepted messages that their owners do not have yet; "
                           "try again when all nodes are up",
                           SLICE_PRINT(holder));
    }
    json_decref(drained);
    return ok;
}

static bool fetch_catalogue(struct backup *backup, struct catalogue *catalogue, struct error *error)
{
    struct folder *folder = backup->folder;
    catalogue_init(catalogue);
    transfer_prepare(&backup->run, "GET", "/v1/backup/metadata");
    if (!transfer_send(&backup->run, error))
        return false;
    folder->metadata.size = 0;
    buffer_put(&folder->metadata, buffer_slice(&backup->run.call.answer));
    if (!folder_load_catalogue(buffer_slice(&folder->metadata), catalogue))
        return error_set(error, "the server's metadata cannot be read; use a leat of its version");
    if (folder->cluster_id && folder->cluster_id != catalogue->cluster_id)
        return error_set(error, "%s is a backup of another cluster; use a new directory",
                         folder->path);
    folder->cluster_id = catalogue->cluster_id;
    return true;
}

/* Without an excerpt, as its topic is too new for a node or was deleted, `is_gone` is set. */
static bool fetch_excerpt(struct backup *backup, struct partition_id id, struct excerpt *excerpt,
                          bool *is_gone, struct error *error)
{
    const struct client_call *call = &backup->run.call;
    bool ok = transfer_send(&backup->run, error);
    struct codec codec = {.in = buffer_slice(&call->answer)};
    *is_gone = call->status == CALL_NOT_FOUND;
    *excerpt = (struct excerpt){0};
    if (*is_gone)
        *ARRAY_PUSH(&backup->spoilers) = id.topic_id;
    if (ok)
        excerpt_code(&codec, excerpt);
    return ok ? (!codec.failed && change_list_is_state(excerpt->state, id) &&
                 excerpt_check_batches(excerpt->batches)) ||
                    error_set(error, "the server sent records that cannot be read")
              : *is_gone;
}

/* A node with producers gets as long again to itself as the excerpt took. */
static void keep_pace(struct backup *backup, const struct excerpt *excerpt, int64_t asked_ns)
{
    int64_t now_ns = transfer_now_ns(&backup->run);
    int64_t rest_ns = excerpt->is_busy ? MIN(now_ns - asked_ns, REST_MAX_NS) : 0;
    if (backup->options.rate)
        backup->due_ns = MAX(backup->due_ns, now_ns - NS_PER_S / 10) +
                         (int64_t)((double)excerpt->batches.size / (double)backup->options.rate *
                                   (double)NS_PER_S);
    (void)backup->run.line->sleep_until(backup->run.line, MAX(backup->due_ns, now_ns + rest_ns));
}

/* Offsets of another lineage, or that the log has lost since, may have named other messages. */
static bool is_foreign(const struct piece_writer *writer, const struct excerpt *excerpt)
{
    return writer->saved->lineage != excerpt->lineage ||
           pieces_end_offset(writer) > excerpt->end_offset;
}

static bool save_progress(struct backup *backup, struct error *error)
{
    if (transfer_now_ns(&backup->run) < backup->progress_due_ns)
        return true;
    backup->progress_due_ns = transfer_now_ns(&backup->run) + PROGRESS_EVERY_NS;
    if (!backup->folder->time_ms)
        backup->folder->time_ms = backup->options.began_ms;
    return folder_save_progress(backup->folder, error);
}

static bool take_excerpt(struct backup *backup, struct piece_writer *writer,
                         const struct excerpt *excerpt, struct error *error)
{
    struct saved_partition *saved = writer->saved;
    size_t pieces = saved->pieces.count;
    if (!writer->is_open && pieces == 0)
        saved->start_offset = MAX(saved->start_offset, excerpt->start_offset);
    backup->lost += excerpt->lost;
    transfer_count(&backup->run, excerpt->batches);
    if (!pieces_append(writer, excerpt->batches, excerpt->next_offset))
        return folder_fail(backup->folder, error);
    return saved->pieces.count == pieces || save_progress(backup, error);
}

/* With `accepted_end`, up to the moment at which it gets the marks. Otherwise up to where the log
 * ended when it began. */
static bool copy_records(struct backup *backup, struct saved_partition *saved,
                         const uint64_t *accepted_end, struct error *error)
{
    struct piece_writer writer = {backup->folder, saved, backup->options.serial,
                                  .level = backup->options.level};
    int64_t until_ns = transfer_now_ns(&backup->run) + COMMIT_PATIENCE_NS;
    uint64_t first_end = NEVER;
    size_t pieces = saved->pieces.count;
    bool ok = true;
    for (bool is_done = false; ok && !is_done;) {
        struct excerpt excerpt;
        uint64_t offset = pieces_end_offset(&writer);
        int64_t asked_ns = transfer_now_ns(&backup->run);
        transfer_prepare(&backup->run, "GET", "/v1/backup/records");
        transfer_add_partition(&backup->run, saved->id);
        call_add_number(&backup->run.call, "offset", (int64_t)offset);
        ok = fetch_excerpt(backup, saved->id, &excerpt, &is_done, error);
        if (!ok || is_done)
            break;
        if (is_foreign(&writer, &excerpt)) {
            (void)pieces_close(&writer, false);
            pieces_reset(saved, excerpt.lineage);
            continue;
        }
        ok = take_excerpt(backup, &writer, &excerpt, error);
        first_end = MIN(first_end, excerpt.end_offset);
        /* Beyond that it must outrun the producers, or it would never end. */
        if (offset < first_end)
            keep_pace(backup, &excerpt, asked_ns);
        if (!accepted_end) {
            is_done = excerpt.is_last || excerpt.next_offset >= first_end;
            continue;
        }
        if (catalogue_entry(&backup->catalogue, saved->id.topic_id)->dead_letter_uses)
            burials_settle(backup->folder, &backup->catalogue, saved->id.topic_id, excerpt.batches);
        is_done =
            excerpt.is_last &&
            (excerpt.next_offset >= MIN(*accepted_end, excerpt.end_offset) ||
             transfer_now_ns(&backup->run) > until_ns || !transfer_sleep(&backup->run, POLL_MS));
        if (is_done)
            cut_take_marks(&backup->cut, saved, excerpt.state);
    }
    return (pieces_close(&writer, ok) || folder_fail(backup->folder, error)) && ok &&
           (saved->pieces.count == pieces || save_progress(backup, error));
}

/* A tombstone may have come and gone since the last run, whose pieces would bring its key back.
 * Half its life leaves room for this run, and for clocks that differ. */
static bool may_lack_tombstones(const struct backup *backup, const struct topic_config *topic)
{
    uint64_t life_ms = topic->settings[TOPIC_RETENTION_MS];
    return topic_is_compacted(topic) && life_ms &&
           backup->options.began_ms > backup->folder->time_ms + life_ms / 2;
}

static bool copy_bulk(struct backup *backup, const struct topic_config *topic,
                      struct saved_partition *saved, struct error *error)
{
    if (may_lack_tombstones(backup, topic))
        pieces_reset(saved, saved->lineage);
    pieces_drop_broken(backup->folder, saved);
    return copy_records(backup, saved, NULL, error);
}

static bool read_positions(struct backup *backup, struct saved_partition *saved,
                           struct error *error)
{
    struct excerpt excerpt;
    bool is_gone;
    transfer_prepare(&backup->run, "GET", "/v1/backup/positions");
    transfer_add_partition(&backup->run, saved->id);
    if (!fetch_excerpt(backup, saved->id, &excerpt, &is_gone, error))
        return false;
    if (!is_gone && saved->lineage != excerpt.lineage)
        pieces_reset(saved, excerpt.lineage);
    /* What retention takes from here on stays, as these positions may still be owed it. */
    pieces_trim(saved, excerpt.start_offset);
    cut_take_positions(&backup->cut, saved, excerpt.state);
    *ARRAY_PUSH(&backup->accepted_ends) = excerpt.end_offset;
    return true;
}

enum round_kind { ROUND_BULK, ROUND_OLD_LETTERS, ROUND_POSITIONS, ROUND_REST, ROUND_FINISH };

static bool visit(struct backup *backup, enum round_kind kind, const struct topic_entry *entry,
                  struct saved_partition *saved, size_t place, struct error *error)
{
    switch (kind) {
    case ROUND_BULK:
        return copy_bulk(backup, &entry->config, saved, error);
    case ROUND_OLD_LETTERS: /* So that only new ones count as burials. */
        return !entry->dead_letter_uses || copy_records(backup, saved, NULL, error);
    case ROUND_POSITIONS:
        return read_positions(backup, saved, error);
    case ROUND_REST:
        return copy_records(backup, saved, &backup->accepted_ends.items[place], error);
    default:
        if (cut_spans_growth(&backup->cut, &backup->catalogue, saved))
            *ARRAY_PUSH(&backup->spoilers) = saved->id.topic_id;
        cut_finish(&backup->cut, saved);
        return true;
    }
}

static bool go_round(struct backup *backup, enum round_kind kind, struct error *error)
{
    size_t place = 0;
    ARRAY_EACH (entry, &backup->order) {
        const struct topic_config *topic = &(*entry)->config;
        for (uint32_t i = 0; i < topic->settings[TOPIC_PARTITIONS]; i++, place++) {
            struct saved_partition *saved =
                folder_partition(backup->folder, (struct partition_id){topic->id, i});
            struct error cause;
            if (!visit(backup, kind, *entry, saved, place, &cause))
                return error_set(error, "partition %" PRIu32 " of \"%s\": %s", i, topic->name,
                                 cause.text);
        }
    }
    return true;
}

static void take_catalogue(struct backup *backup, const struct catalogue *fresh)
{
    catalogue_free(&backup->catalogue);
    backup->catalogue = *fresh;
    cut_order(&backup->catalogue, &backup->order);
}

static bool refresh_catalogue(struct backup *backup, struct error *error)
{
    struct catalogue fresh;
    bool ok = fetch_catalogue(backup, &fresh, error);
    take_catalogue(backup, &fresh);
    return ok;
}

/* NULL if the cut holds. Else a topic that spoilt it. */
static const char *find_change(const struct backup *backup, const struct catalogue *after)
{
    ARRAY_EACH (id, &backup->spoilers) {
        const struct topic_entry *entry = catalogue_entry(after, *id);
        if (entry)
            return entry->config.name;
    }
    return cut_find_change(&backup->catalogue, after);
}

/* The bulk is copied by then, so this is short, and seldom meets a change. */
static bool make_cut(struct backup *backup, struct error *error)
{
    for (int attempt = 1;; attempt++) {
        struct catalogue after;
        cut_free(&backup->cut);
        backup->accepted_ends.count = backup->spoilers.count = 0;
        for (enum round_kind kind = ROUND_OLD_LETTERS; kind <= ROUND_FINISH; kind++) {
            if (!go_round(backup, kind, error))
                return false;
        }
        /* Last, so that it has the data key of every record. */
        bool ok = fetch_catalogue(backup, &after, error);
        const char *changed = ok ? find_change(backup, &after) : NULL;
        if (changed && attempt == CUT_ATTEMPTS)
            ok = error_set(
                error,
                "links, groups or owners changed during each of %d tries, last those of \"%s\"",
                CUT_ATTEMPTS, changed);
        take_catalogue(backup, &after);
        if (!ok || !changed)
            return ok;
    }
}

bool saving_run(struct line *line, struct folder *folder, const struct saving_options *options,
                struct saving_result *result, struct error *error)
{
    struct backup backup = {{.line = line}, folder, .options = *options};
    catalogue_init(&backup.catalogue);
    bool ok = folder_open_for_writing(folder, error) && await_dispatch(&backup, error) &&
              refresh_catalogue(&backup, error) && go_round(&backup, ROUND_BULK, error) &&
              refresh_catalogue(&backup, error) && make_cut(&backup, error);
    call_free(&backup.run.call);
    if (ok) {
        folder_keep_only(folder, &backup.catalogue);
        folder->backup_id = options->serial;
        folder->time_ms = options->began_ms;
    }
    ok = ok && folder_commit(folder, error);
    *result = (struct saving_result){backup.catalogue.by_id.members.count, backup.run.messages,
                                     backup.run.bytes, backup.lost};
    catalogue_free(&backup.catalogue);
    cut_free(&backup.cut);
    ARRAY_FREE(&backup.order);
    ARRAY_FREE(&backup.accepted_ends);
    ARRAY_FREE(&backup.spoilers);
    return ok;
}
