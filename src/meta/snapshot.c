#include "meta/snapshot.h"

static void emit_link(const struct link *link, snapshot_emit *emit, void *context)
{
    struct buffer offsets = {0};
    struct buffer ports = {0};
    ARRAY_EACH (offset, &link->start_offsets)
        link_command_put_number(&offsets, *offset);
    ARRAY_EACH (member, &link->versions) {
        const struct link_version *version = *member;
        ports.size = 0;
        for (size_t i = 0; i < version->port_count; i++)
            link_command_put_port(&ports, version->ports[i]);
        emit(context, &(struct meta_command){
                          .kind = link_is_route(link) ? META_PUT_ROUTE : META_ATTACH,
                          .topic.id = link_is_route(link) ? 0 : version->ports[0].target_id,
                          .link = {.source_id = link->source_id,
                                   .version_id = version->id,
                                   .name = slice_of(link->name),
                                   .ports = buffer_slice(&ports),
                                   .start_offsets = buffer_slice(&offsets),
                                   .paused = link->paused,
                                   .restores = true},
                          .rules = version->rules,
                      });
    }
    buffer_free(&ports);
    buffer_free(&offsets);
}

/* Children come first: no rule for them depends on a route that is only partly restored. */
static void emit_links(const struct catalogue *catalogue, bool routes, snapshot_emit *emit,
                       void *context)
{
    ARRAY_EACH (member, &catalogue->by_name.members) {
        const struct topic_entry *entry = *member;
        ARRAY_EACH (link, &entry->outgoing) {
            if (link_is_route(*link) == routes)
                emit_link(*link, emit, context);
        }
    }
}

void snapshot_catalogue(const struct catalogue *catalogue, snapshot_emit *emit, void *context)
{
    ARRAY_EACH (id, &catalogue->tombstones)
        emit(context, &(struct meta_command){.kind = META_DELETE_TOPIC, .topic.id = *id});
    ARRAY_EACH (member, &catalogue->by_name.members) {
        const struct topic_config *topic = *member;
        emit(context, &(struct meta_command){.kind = META_CREATE_TOPIC,
                                             .topic = *topic,
                                             .mask = META_ALL_SETTINGS | META_SUBJECTS});
    }
    emit_links(catalogue, false, emit, context);
    emit_links(catalogue, true, emit, context);
    if (!catalogue->mappings)
        return;
    struct buffer rules = {0};
    mappings_put(&rules, catalogue->mappings);
    emit(context, &(struct meta_command){.kind = META_SET_MAPPINGS, .rules = buffer_slice(&rules)});
    buffer_free(&rules);
}
