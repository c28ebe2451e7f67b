#include "meta/schemas.h"

#include <inttypes.h>

#define HISTORY_ADVICE "versions are never removed; go on in a new topic"

static bool check_total(const struct catalogue *catalogue, size_t added,
                        struct meta_refusal *refusal)
{
    return catalogue->schema_bytes + added <= CATALOGUE_SCHEMA_BYTES_MAX ||
           meta_refuse(refusal, META_LIMIT,
                       "each child's copy counts; delete topics that are not needed",
                       "schema limit reached: all schemas together may have %zu bytes (256 MiB)",
                       CATALOGUE_SCHEMA_BYTES_MAX);
}

bool schemas_check_own(const struct topic_entry *entry, struct meta_refusal *refusal)
{
    return !entry->parent ||
           meta_refuse(refusal, META_CONFLICT, "change its parent's schema, or detach it first",
                       "schema is parent-managed while attached to a fan-out parent: \"%s\" is a "
                       "child",
                       entry->config.name);
}

bool schemas_check_base(const struct topic_entry *entry, uint64_t base_version,
                        struct meta_refusal *refusal)
{
    return base_version == SCHEMA_BASE_ANY || base_version == entry->schemas.versions.count ||
           meta_refuse(refusal, META_STALE, "GET the schema, and base the change on that",
                       "schema version conflict: the current version is %zu, not %" PRIu64,
                       entry->schemas.versions.count, base_version);
}

static bool check_next_version(const struct catalogue *catalogue, const struct topic_entry *entry,
                               const struct schema_command *schema, struct meta_refusal *refusal)
{
    if (!schemas_check_own(entry, refusal) ||
        !schemas_check_base(entry, schema->base_version, refusal))
        return false;
    if (entry->schemas.versions.count == SCHEMA_VERSIONS_MAX)
        return meta_refuse(refusal, META_LIMIT, HISTORY_ADVICE,
                           "schema limit reached: a topic may have %zu versions",
                           SCHEMA_VERSIONS_MAX);
    if (entry->schemas.bytes + schema->text.size > SCHEMA_HISTORY_BYTES_MAX)
        return meta_refuse(refusal, META_LIMIT, HISTORY_ADVICE,
                           "schema limit reached: a topic's versions may have %zu bytes (4 MiB)",
                           SCHEMA_HISTORY_BYTES_MAX);
    return check_total(catalogue, schema->text.size * (1 + entry->child_count), refusal);
}

static bool check_child(const struct topic_entry *parent, const struct schema_history *history,
                        struct meta_refusal *refusal)
{
    return history->versions.count == 0 || schema_history_equal(history, &parent->schemas) ||
           meta_refuse(refusal, META_CONFLICT,
                       "a child has no schema, or the same versions as its parent",
                       "child schema incompatible with parent: \"%s\" has %s", parent->config.name,
                       parent->schemas.versions.count ? "another history" : "no schema");
}

bool schemas_check(const struct catalogue *catalogue, const struct meta_command *command,
                   const struct topic_entry *entry, struct meta_refusal *refusal)
{
    const struct schema_command *schema = &command->schema;
    if (command->kind == META_UPDATE_TOPIC)
        return !schema->text.size || check_next_version(catalogue, entry, schema, refusal);
    const struct topic_entry *parent = catalogue_entry(catalogue, command->link.source_id);
    if (!parent)
        return check_total(catalogue, schema->text.size, refusal);

    struct schema_version first = {.fingerprint = schema->fingerprint};
    struct schema_history given = {.versions = {&first, schema->text.size > 0, 1}};
    return check_child(parent, entry ? &entry->schemas : &given, refusal) &&
           check_total(catalogue, entry && entry->schemas.bytes ? 0 : parent->schemas.bytes,
                       refusal);
}

static void add(struct catalogue *catalogue, struct topic_entry *entry,
                const struct schema_version *version)
{
    schema_history_add(&entry->schemas, version);
    catalogue->schema_bytes += schema_text(version->schema).size;
}

static void notify_routes_to(const struct catalogue *catalogue, const struct topic_entry *entry)
{
    ARRAY_EACH (link, &entry->incoming) {
        if (link_is_route(*link))
            catalogue_notify(catalogue, catalogue_entry(catalogue, (*link)->source_id));
    }
}

/* Gives a topic the versions that it lacks of its parent's. */
static void inherit(struct catalogue *catalogue, struct topic_entry *child,
                    const struct topic_entry *parent)
{
    if (child->schemas.versions.count >= parent->schemas.versions.count)
        return;
    for (size_t i = child->schemas.versions.count; i < parent->schemas.versions.count; i++)
        add(catalogue, child, &parent->schemas.versions.items[i]);
    notify_routes_to(catalogue, child);
}

void schemas_apply(struct catalogue *catalogue, const struct meta_command *command,
                   struct topic_entry *entry)
{
    const struct topic_entry *parent = catalogue_entry(catalogue, command->link.source_id);
    if (parent && command->kind != META_UPDATE_TOPIC) {
        inherit(catalogue, entry, parent);
        return;
    }
    if (!command->schema.text.size)
        return;
    struct schema_version version = {schema_new(command->schema.text), command->schema.fingerprint};
    add(catalogue, entry, &version);
    schema_release(version.schema);
    notify_routes_to(catalogue, entry);
    ARRAY_EACH (link, &entry->outgoing) {
        if (!link_is_route(*link))
            inherit(catalogue, catalogue_child_of(catalogue, *link), entry);
    }
}
