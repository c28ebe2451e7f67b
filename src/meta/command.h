/* command.h: a change to the catalogue, and its bytes in the Raft log. It carries every default,
 * id and time, so that applying it gives the same result anywhere. */
#ifndef LEAT_META_COMMAND_H
#define LEAT_META_COMMAND_H
#include "base/buffer.h"
#include "model/topic_config.h"

#define META_ALL_SETTINGS ((1U << TOPIC_SETTING_COUNT) - 1)
#define META_SUBJECTS (1U << 30)

/* Stored by number: add new ones at the end. */
enum meta_command_kind {
    META_CREATE_TOPIC, /* With a link, it is attached as well, or neither happens. */
    META_UPDATE_TOPIC,
    META_DELETE_TOPIC,
    META_ATTACH, /* `topic` is the child. */
    META_DETACH,
    META_PUT_ROUTE,
    META_PAUSE_ROUTE,
    META_DELETE_ROUTE,
    META_SET_MAPPINGS,
    META_COMMAND_KIND_COUNT,
};

struct link_port {
    uint64_t id; /* One life of its name in a route. */
    uint64_t target_id;
    uint64_t delay_ms;
};

/* A child or a route. The lists are made with link_command_put_port and ..._put_number. */
struct link_command {
    uint64_t source_id; /* 0 if the command has no link. */
    uint64_t version_id;
    struct slice name;
    struct slice ports;
    struct slice start_offsets;  /* By partition. Only a new link takes them. */
    struct slice spent_versions; /* Ids of earlier versions that no message waits for. */
    bool paused;
    bool restores; /* From a snapshot: an old version may name topics that are gone. */
};

/* What is read points into the bytes. */
struct meta_command {
    enum meta_command_kind kind;
    struct topic_config topic; /* All but a create name the topic by its id. */
    uint32_t mask;             /* Bit n: it sets setting n. A create sets all. */
    struct link_command link;
    struct slice rules; /* A route or the mappings, as JSON. */
};

void meta_command_put(struct buffer *out, const struct meta_command *command);
bool meta_command_parse(struct slice bytes, struct meta_command *command);

void link_command_put_port(struct buffer *list, struct link_port port);
void link_command_put_number(struct buffer *list, uint64_t number);
/* These take the first off a list. False when none is left. */
bool link_command_take_port(struct slice *list, struct link_port *port);
bool link_command_take_number(struct slice *list, uint64_t *number);
size_t link_command_port_count(const struct link_command *link);
#endif
