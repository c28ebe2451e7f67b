#include "cluster/raft_log.h"

#include "base/invariant.h"
#include "meta/snapshot.h"

static struct slice data_of(const struct raft_entry *entry)
{
    return (struct slice){entry->buf.base, entry->buf.len};
}

static struct raft_entry entry_of(const struct meta_record *record, enum raft_entry_type type)
{
    return (struct raft_entry){
        .term = record->term, .type = type, .buf = {(void *)record->data.data, record->data.size}};
}

struct outcome raft_entry_apply(const struct raft_entry *entry, struct catalogue *catalogue)
{
    struct meta_command command;
    struct outcome outcome = {.result = META_NOT_FOUND};
    if (entry->type == RAFT_COMMAND && meta_command_parse(data_of(entry), &command)) {
        outcome.ticket = command.ticket;
        outcome.result = catalogue_apply(catalogue, &command, &outcome.topic);
    }
    return outcome;
}

static void load_record(struct raft_log *log, const struct meta_record *record,
                        struct catalogue *catalogue)
{
    struct raft_entry entry = entry_of(record, RAFT_COMMAND);
    switch (record->kind) {
    case META_VOTE:
        log->term = record->term;
        log->voted_for = record->value;
        break;
    case META_ENTRY:
        entry.type = (enum raft_entry_type)record->value;
        raft_log_put(log, record->index, &entry);
        break;
    case META_SNAPSHOT:
        log->snapshot.index = record->index;
        log->snapshot.term = record->term;
        log->snapshot.configuration_index = record->value;
        log->snapshot.configuration.size = 0;
        buffer_put(&log->snapshot.configuration, record->data);
        break;
    case META_STATE:
        log->snapshot.index = record->index;
        raft_entry_apply(&entry, catalogue);
        break;
    case META_IDENTITY:
        log->identity = (struct identity){record->term, record->index, (uint32_t)record->value};
        break;
    case META_KIND_COUNT:
        break;
    }
}

void raft_log_load(struct raft_log *log, struct slice records, struct catalogue *catalogue)
{
    struct meta_record record;
    while (meta_record_take(&records, &record))
        load_record(log, &record, catalogue);
    /* A file that was cut short can end among the entries that trail its snapshot. */
    if (raft_log_last_index(log) < log->snapshot.index)
        raft_log_drop_first(log, log->entries.count);
}

void raft_log_put(struct raft_log *log, raft_index index, const struct raft_entry *entry)
{
    while (log->entries.count && raft_log_last_index(log) >= index)
        free(log->entries.items[--log->entries.count].buf.base);
    if (log->entries.count == 0)
        log->first_index = index;
    while (log->first_index + log->entries.count < index)
        *ARRAY_PUSH(&log->entries) = (struct raft_entry){.term = entry->term, .type = RAFT_BARRIER};

    struct raft_entry *copy = ARRAY_PUSH(&log->entries);
    *copy = *entry;
    copy->batch = copy->buf.base = slice_duplicate(data_of(entry));
}

const struct raft_entry *raft_log_get(const struct raft_log *log, raft_index index)
{
    INVARIANT(index >= log->first_index && index - log->first_index < log->entries.count);
    return &log->entries.items[index - log->first_index];
}

raft_index raft_log_last_index(const struct raft_log *log)
{
    return log->entries.count ? log->first_index + log->entries.count - 1 : log->snapshot.index;
}

void raft_log_drop_first(struct raft_log *log, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(log->entries.items[i].buf.base);
    ARRAY_REMOVE(&log->entries, 0, count);
    log->first_index += count;
}

void raft_log_free(struct raft_log *log)
{
    raft_log_drop_first(log, log->entries.count);
    ARRAY_FREE(&log->entries);
    buffer_free(&log->snapshot.configuration);
}

void raft_log_write_identity(const struct raft_log *log, struct buffer *records)
{
    const struct identity *identity = &log->identity;
    meta_record_put(records, (struct meta_record){META_IDENTITY, identity->log_id,
                                                  identity->cluster_id, .value = identity->number});
}

void raft_log_write_vote(const struct raft_log *log, struct buffer *records)
{
    meta_record_put(records, (struct meta_record){
                                 .kind = META_VOTE, .term = log->term, .value = log->voted_for});
}

void raft_log_write_entries(const struct raft_log *log, raft_index first, struct buffer *records)
{
    for (raft_index index = first; index < log->first_index + log->entries.count; index++) {
        const struct raft_entry *entry = raft_log_get(log, index);
        meta_record_put(records, (struct meta_record){META_ENTRY, entry->term, index, entry->type,
                                                      data_of(entry)});
    }
}

struct state_writer {
    struct buffer *records;
    raft_index index;
};

static void write_state(void *context, const struct meta_command *command)
{
    const struct state_writer *writer = context;
    struct buffer bytes = {0};
    meta_command_put(&bytes, command);
    meta_record_put(writer->records, (struct meta_record){.kind = META_STATE,
                                                          .index = writer->index,
                                                          .data = buffer_slice(&bytes)});
    buffer_free(&bytes);
}

void raft_log_write_state(const struct catalogue *catalogue, raft_index index,
                          struct buffer *records)
{
    snapshot_catalogue(catalogue, write_state, &(struct state_writer){records, index});
}

void raft_log_write_all(const struct raft_log *log, const struct catalogue *catalogue,
                        struct buffer *records)
{
    raft_log_write_identity(log, records);
    raft_log_write_vote(log, records);
    meta_record_put(records,
                    (struct meta_record){META_SNAPSHOT, log->snapshot.term, log->snapshot.index,
                                         log->snapshot.configuration_index,
                                         buffer_slice(&log->snapshot.configuration)});
    raft_log_write_state(catalogue, log->snapshot.index, records);
    raft_log_write_entries(log, log->first_index, records);
}
