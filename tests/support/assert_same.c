#include "support/assert_same.h"

#include "meta/groups.h"
#include "meta/snapshot.h"

void assert_same_record(const struct record *actual, const struct record *expected)
{
    ASSERT_SLICE(actual->payload, expected->payload);
    ASSERT_SLICE(actual->key, expected->key);
    ASSERT_SLICE(actual->headers, expected->headers);
    ASSERT_SLICE(actual->subject, expected->subject);
    ASSERT_SLICE(actual->id, expected->id);
    assert_int_equal(actual->due_ms, expected->due_ms);
    assert_int_equal(actual->group, expected->group);
    assert_int_equal(actual->no_copy, expected->no_copy);
    assert_int_equal(actual->is_tombstone, expected->is_tombstone);
    ASSERT_SLICE(actual->seals, expected->seals);
    assert_int_equal(actual->is_sealed, expected->is_sealed);
}

void assert_same_segment(const struct segment_summary *actual,
                         const struct segment_summary *expected)
{
    assert_memory_equal(actual, expected, offsetof(struct segment_summary, has_parts) + 1);
    assert_int_equal(actual->form, expected->form);
    assert_int_equal(actual->lineage, expected->lineage);
    assert_int_equal(actual->serial, expected->serial);
    assert_int_equal(actual->clean_end, expected->clean_end);
}

void assert_same_change(const struct change *actual, const struct change *expected)
{
    enum change_kind kind = expected->kind;
    assert_int_equal(actual->kind, kind);
    assert_int_equal(actual->partition.topic_id, expected->partition.topic_id);
    assert_int_equal(actual->partition.index, expected->partition.index);
    if (kind == CHANGE_APPEND) {
        assert_int_equal(actual->append.segment_base, expected->append.segment_base);
        assert_int_equal(actual->append.position, expected->append.position);
        ASSERT_SLICE(actual->append.batch, expected->append.batch);
    } else if (kind == CHANGE_DELIVERED || kind == CHANGE_SETTLED || kind == CHANGE_COMMITTED) {
        assert_memory_equal(&actual->range, &expected->range, sizeof actual->range);
    } else if (kind == CHANGE_TRIM || kind == CHANGE_RESET) {
        assert_memory_equal(&actual->bounds, &expected->bounds, sizeof actual->bounds);
    } else if (kind == CHANGE_SEGMENT || kind == CHANGE_OFFLOADED) {
        assert_same_segment(&actual->segment, &expected->segment);
    } else if (kind == CHANGE_EPOCH || kind == CHANGE_AGREED || kind == CHANGE_TRUNCATE) {
        assert_int_equal(actual->tip.epoch, expected->tip.epoch);
        assert_int_equal(actual->tip.offset, expected->tip.offset);
    } else if (kind == CHANGE_REVISION) {
        assert_int_equal(actual->revision.epoch, expected->revision.epoch);
        assert_int_equal(actual->revision.number, expected->revision.number);
    } else if (kind == CHANGE_PLAN) {
        assert_int_equal(actual->cursor.port_id, expected->cursor.port_id);
        assert_memory_equal(&actual->cursor.plan, &expected->cursor.plan,
                            offsetof(struct planned_range, schemas));
        ASSERT_SLICE(actual->cursor.plan.schemas, expected->cursor.plan.schemas);
    } else if (kind == CHANGE_CURSOR) {
        assert_memory_equal(&actual->cursor, &expected->cursor,
                            offsetof(__typeof__(actual->cursor), spread));
        assert_int_equal(actual->cursor.spread, expected->cursor.spread);
    } else if (kind == CHANGE_MARK) {
        assert_memory_equal(&actual->mark, &expected->mark,
                            offsetof(struct mark, is_tentative) + 1);
    } else if (kind == CHANGE_STRIPES) {
        assert_int_equal(actual->stripes.group, expected->stripes.group);
        assert_int_equal(actual->stripes.first, expected->stripes.first);
        ASSERT_SLICE(actual->stripes.lengths, expected->stripes.lengths);
    } else if (change_is_about_leases(kind)) {
        assert_memory_equal(&actual->lease, &expected->lease,
                            offsetof(__typeof__(actual->lease), reason));
        ASSERT_SLICE(actual->lease.reason, expected->lease.reason);
    } else if (kind == CHANGE_CLEAR || kind == CHANGE_LINEAGE) {
        assert_int_equal(actual->lineage, expected->lineage);
    }
}

void assert_same_topic(const struct topic_config *actual, const struct topic_config *expected)
{
    if (!actual || !expected) {
        assert_ptr_equal(actual, expected);
        return;
    }
    assert_string_equal(actual->name, expected->name);
    assert_int_equal(actual->id, expected->id);
    assert_int_equal(actual->created_at_ms, expected->created_at_ms);
    assert_memory_equal(actual->settings, expected->settings, sizeof actual->settings);
    ASSERT_SLICE(actual->subjects, expected->subjects);
}

static void assert_same_topics(const struct sorted_set *actual, const struct sorted_set *expected)
{
    assert_int_equal(actual->members.count, expected->members.count);
    for (size_t i = 0; i < expected->members.count; i++)
        assert_same_topic(actual->members.items[i], expected->members.items[i]);
}

static void assert_same_copies(const struct copies *actual, const struct copies *expected)
{
    assert_memory_equal(actual, expected, offsetof(struct copies, was_yielded) + 1);
    assert_memory_equal(&actual->heir, &expected->heir, 3 * sizeof actual->heir);
    assert_int_equal(actual->fullest_tip.epoch, expected->fullest_tip.epoch);
    assert_int_equal(actual->fullest_tip.offset, expected->fullest_tip.offset);
    assert_int_equal(actual->fullest_revision.epoch, expected->fullest_revision.epoch);
    assert_int_equal(actual->fullest_revision.number, expected->fullest_revision.number);
    for (uint32_t i = 0; i < expected->count; i++)
        assert_memory_equal(&actual->items[i], &expected->items[i],
                            offsetof(struct copy, has_reported) + 1);
}

static void assert_same_placements(const struct topic_entry *actual,
                                   const struct topic_entry *expected)
{
    assert_int_equal(actual->replica_of, expected->replica_of);
    assert_int_equal(actual->placements.count, expected->placements.count);
    for (size_t i = 0; i < expected->placements.count; i++) {
        assert_memory_equal(&actual->placements.items[i], &expected->placements.items[i],
                            offsetof(struct placement, is_pinned) + 1);
        assert_same_copies(&actual->placements.items[i].copies,
                           &expected->placements.items[i].copies);
    }
}

static void assert_same_failure(const struct failure_policy *actual,
                                const struct failure_policy *expected)
{
    assert_memory_equal(&actual->retry, &expected->retry, sizeof actual->retry);
    assert_int_equal(actual->dead_letter.topic_id, expected->dead_letter.topic_id);
    assert_int_equal(actual->dead_letter.max_deliveries, expected->dead_letter.max_deliveries);
}

static void assert_same_groups(const struct topic_entry *actual, const struct topic_entry *expected)
{
    assert_same_failure(&actual->config.failure, &expected->config.failure);
    assert_int_equal(actual->config.is_ordered, expected->config.is_ordered);
    assert_int_equal(actual->dead_letter_uses, expected->dead_letter_uses);
    assert_int_equal(actual->groups.count, expected->groups.count);
    for (size_t i = 0; i < expected->groups.count; i++) {
        const struct group_entry *got = actual->groups.items[i];
        const struct group_entry *wanted = expected->groups.items[i];
        assert_int_equal(got->config.id, wanted->config.id);
        ASSERT_SLICE(got->config.name, wanted->config.name);
        ASSERT_SLICE(got->config.when, wanted->config.when);
        assert_int_equal(got->config.visibility_ms, wanted->config.visibility_ms);
        assert_int_equal(got->config.is_paused, wanted->config.is_paused);
        assert_same_failure(&got->config.failure, &wanted->config.failure);
        assert_int_equal(got->positions.count, wanted->positions.count);
        assert_memory_equal(got->positions.items, wanted->positions.items,
                            wanted->positions.count * sizeof(struct position));
    }
}

static void assert_same_members(const struct catalogue *actual, const struct catalogue *expected)
{
    assert_int_equal(actual->version, expected->version);
    assert_int_equal(actual->cluster_id, expected->cluster_id);
    assert_int_equal(actual->moves.count, expected->moves.count);
    assert_int_equal(actual->members.count, expected->members.count);
    for (size_t i = 0; i < expected->members.count; i++) {
        const struct member *got = &actual->members.items[i];
        const struct member *wanted = &expected->members.items[i];
        ASSERT_SLICE(got->name, wanted->name);
        ASSERT_SLICE(got->rack, wanted->rack);
        assert_int_equal(got->version_max, wanted->version_max);
        assert_int_equal(got->number, wanted->number);
        assert_int_equal(got->log_id, wanted->log_id);
        assert_memory_equal(&got->is_dead, &wanted->is_dead, 3 * sizeof(bool));
    }
    for (size_t i = 0; i < expected->by_id.members.count; i++)
        assert_same_placements(actual->by_id.members.items[i], expected->by_id.members.items[i]);
}

void assert_same_catalogue(const struct catalogue *actual, const struct catalogue *expected)
{
    assert_same_topics(&actual->by_name, &expected->by_name);
    assert_same_topics(&actual->by_folded_name, &expected->by_folded_name);
    assert_same_topics(&actual->by_id, &expected->by_id);
    assert_same_members(actual, expected);
    assert_int_equal(actual->partition_count, expected->partition_count);
    assert_int_equal(actual->share_count, expected->share_count);
    assert_int_equal(actual->rule_bytes, expected->rule_bytes);
    for (size_t i = 0; i < expected->by_id.members.count; i++)
        assert_same_groups(actual->by_id.members.items[i], expected->by_id.members.items[i]);
    assert_int_equal(actual->schema_bytes, expected->schema_bytes);
    for (size_t i = 0; i < expected->by_id.members.count; i++)
        assert_true(
            schema_history_equal(&topic_entry_of(actual->by_id.members.items[i])->schemas,
                                 &topic_entry_of(expected->by_id.members.items[i])->schemas));
    assert_int_equal(actual->tombstones.count, expected->tombstones.count);
    for (size_t i = 0; i < expected->tombstones.count; i++)
        assert_int_equal(actual->tombstones.items[i], expected->tombstones.items[i]);
}

static void apply_emitted(void *catalogue, const struct meta_command *command)
{
    const struct topic_config *topic;
    catalogue_apply(catalogue, command, &topic);
}

void assert_snapshot_rebuilds(const struct catalogue *catalogue)
{
    struct catalogue rebuilt;
    catalogue_init(&rebuilt);
    snapshot_catalogue(catalogue, apply_emitted, &rebuilt);
    assert_same_catalogue(&rebuilt, catalogue);
    catalogue_free(&rebuilt);
}

void assert_hex(struct slice actual, const char *hex)
{
    struct buffer actual_digits = {0};
    struct buffer expected_digits = {0};
    for (size_t i = 0; i < actual.size; i++)
        buffer_printf(&actual_digits, "%02x", (unsigned char)actual.data[i]);
    for (; *hex; hex++) {
        if (*hex != ' ')
            buffer_put_char(&expected_digits, *hex);
    }
    assert_string_equal(buffer_text(&actual_digits), buffer_text(&expected_digits));
    buffer_free(&actual_digits);
    buffer_free(&expected_digits);
}
