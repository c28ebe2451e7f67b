/* command.h: a change to the catalogue, and its bytes in the Raft log. It carries every default,
 * id and time, so that applying it gives the same result anywhere. */
#ifndef LEAT_META_COMMAND_H
#define LEAT_META_COMMAND_H
#include "format/batch.h"
#include "format/codec.h"
#include "model/member_config.h"
#include "model/namespace_config.h"
#include "model/remote_config.h"
#include "model/user_config.h"
#include "schema/compatibility.h"

/* The mask of a command about a topic. Bit n sets setting n, and a create sets all. */
#define META_ALL_SETTINGS ((1U << TOPIC_SETTING_COUNT) - 1)
#define META_RETRY (1U << 28)
#define META_DEAD_LETTER (1U << 29)
#define META_SUBJECTS (1U << 30)
/* The mask of META_UPDATE_USER. */
#define META_PASSWORD (1U << 0)
#define META_GRANTS (1U << 1)
#define META_QUOTA (1U << 2)
/* The mask of META_PUT_MEMBER: the leader lets a new disk take the member's place. */
#define META_ADMITS (1U << 0)
/* The mask of META_MARK_MEMBER. */
#define META_DEAD (1U << 0)
#define META_DRAINING (1U << 1)
#define META_HINDRANCES (1U << 2)
#define META_REMOVED (1U << 3)

/* The mask of META_PUT_REMOTE and META_DELETE_REMOTE. */
#define META_NEW (1U << 0)
#define META_FORCED (1U << 1)

#define SCHEMA_BASE_ANY UINT64_MAX
#define ROUTE_BASE_NONE UINT64_MAX

/* Stored by number: add new ones at the end, and to their subject's meta_command_is_about_. */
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
    META_PUT_NAMESPACE, /* With these two, `topic` has the server's defaults. */
    META_DELETE_NAMESPACE,
    META_CREATE_USER,
    META_UPDATE_USER,
    META_DELETE_USER,
    META_ADD_TOKEN,
    META_REVOKE_TOKEN,
    META_PUT_MEMBER, /* Each node sends one when it starts. */
    META_MARK_MEMBER,
    META_START_MOVE,
    META_ABORT_MOVE,
    META_FINISH_MOVE, /* From the source, which takes no more. */
    META_FORCE_MOVE,  /* From the target, when the source is dead. */
    META_PLACE,       /* Snapshots only. */
    META_PROMOTE,     /* Makes the placement's owner the leader, whatever its copy lacks. */
    META_CHANGE_COPIES,
    META_SET_VERSION,
    META_PUT_GROUP, /* With these four, `topic` has only its id. */
    META_DELETE_GROUP,
    META_PAUSE_GROUP,
    META_SEEK_GROUP,
    META_ADD_KEYS,
    META_ERASE_KEYS,
    META_PUT_REMOTE,
    META_DELETE_REMOTE,
    META_PUT_STUB, /* `topic` has only its id. */
    META_RESTORE,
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
    bool is_from_snapshot; /* What was once allowed must then pass again. */
    /* The version of the route that the caller's rights were judged by, ROUTE_BASE_NONE if there
     * was no such route, or 0 for any. */
    uint64_t base_version_id;
};

/* The next version for a topic that is created or updated. */
struct schema_command {
    struct slice text; /* Of a vetted schema. Empty if the command has none. */
    struct schema_fingerprint fingerprint;
    uint64_t base_version; /* The one that it widens, or SCHEMA_BASE_ANY. */
};

struct group_command {
    struct group_config config; /* All but a put name it by its id alone. */
    bool is_new;                /* A put expects it to be. Only then does it pause or seek. */
    struct slice positions;     /* Made with group_command_put_position. */
};

/* Stored by number. */
enum copy_change_kind {
    COPY_REPORT,     /* From the leader, on its followers. */
    COPY_YIELD,      /* From the leader, which has stopped serving. */
    COPY_ELECT,      /* Or a copy's own bid. Without a member, a search for the fullest begins. */
    COPY_TIP,        /* From the member, in that search. */
    COPY_NAME_HEIR,  /* For balance. */
    COPY_UNRIVALLED, /* From a single copy's owner, once no old leader can be leasing. */
    COPY_CHANGE_KINDS,
};

struct copy_change {
    enum copy_change_kind kind;
    struct partition_id partition;
    /* The version of the copies that it was made for; their epoch, for COPY_TIP and
     * COPY_UNRIVALLED. */
    uint32_t basis;
    uint32_t member;
    /* Bit n is copy n. With a tip, any bit of `lacking` says that the member's is damaged. */
    uint32_t caught_up;
    uint32_t lagging;
    uint32_t lacking;
    uint32_t outdated;
    bool is_stranded;
    struct tip tip;
    struct revision revision;
};

#define COPY_CHANGES_MAX 4096 /* In one command. */

struct move_command {
    struct partition_id partition;
    struct placement placement; /* The fields that the command sets, or must find. */
    /* These two are for META_PLACE. The list is made with move_command_put_placement. */
    struct slice placements;
    bool is_replica;
    struct slice changes; /* For META_CHANGE_COPIES. Made with move_command_put_change. */
};

/* See keyring.h. */
struct keys_command {
    uint64_t master_id;
    struct slice list; /* To add. Made with keyring_put_key. */
    uint64_t serial;   /* These two are 0 but in a snapshot. */
    uint64_t erasures;
    uint64_t ring; /* To erase: the key with that name, or with 0 the whole ring. */
    uint64_t name;
};

/* Stored by number. The last is for snapshots. */
enum restore_stage { RESTORE_BEGIN, RESTORE_STEP, RESTORE_END, RESTORE_RESUME, RESTORE_STAGES };

struct restore_command {
    enum restore_stage stage;
    uint64_t backup_id;
    uint64_t step;
    struct slice inner; /* A command, or empty for one that is left out. */
};

/* What is read points into the bytes. All but a create name a topic or a user by its id. */
struct meta_command {
    enum meta_command_kind kind;
    struct topic_config topic;
    uint32_t mask;
    struct link_command link;
    struct slice rules; /* A route or the mappings, as JSON. */
    struct schema_command schema;
    struct namespace_config space;
    struct user_config user;
    struct token_config token;
    struct member member;
    uint64_t cluster_id; /* With a member: the first that is applied stays. */
    struct move_command move;
    struct group_command group;
    struct keys_command keys;
    struct remote_config remote;
    struct stub_config stub;
    struct restore_command restore;
    uint32_t version; /* For META_SET_VERSION. */
    uint64_t ticket;  /* By which its proposer knows it in the log. */
};

static inline bool meta_command_is_about_member(const struct meta_command *command)
{
    return command->kind == META_PUT_MEMBER || command->kind == META_MARK_MEMBER;
}

static inline bool meta_command_is_about_move(const struct meta_command *command)
{
    return command->kind >= META_START_MOVE && command->kind <= META_CHANGE_COPIES;
}

static inline bool meta_command_is_about_group(const struct meta_command *command)
{
    return command->kind >= META_PUT_GROUP && command->kind <= META_SEEK_GROUP;
}

static inline bool meta_command_is_about_namespace(const struct meta_command *command)
{
    return command->kind == META_PUT_NAMESPACE || command->kind == META_DELETE_NAMESPACE;
}

static inline bool meta_command_is_about_user(const struct meta_command *command)
{
    return command->kind >= META_CREATE_USER && command->kind <= META_REVOKE_TOKEN;
}

static inline bool meta_command_is_about_keys(const struct meta_command *command)
{
    return command->kind == META_ADD_KEYS || command->kind == META_ERASE_KEYS;
}

static inline bool meta_command_is_about_remote(const struct meta_command *command)
{
    return command->kind >= META_PUT_REMOTE && command->kind <= META_PUT_STUB;
}

void remote_config_code(struct codec *codec, struct remote_config *remote);
void stub_config_code(struct codec *codec, struct stub_config *stub);
void meta_command_put(struct buffer *out, const struct meta_command *command);
bool meta_command_parse(struct slice bytes, struct meta_command *command);

void link_command_put_port(struct buffer *list, struct link_port port);
void link_command_put_number(struct buffer *list, uint64_t number);
/* These take the first off a list. False when none is left. */
bool link_command_take_port(struct slice *list, struct link_port *port);
bool link_command_take_number(struct slice *list, uint64_t *number);
size_t link_command_port_count(const struct link_command *link);
void move_command_put_placement(struct buffer *list, struct placement placement);
bool move_command_take_placement(struct slice *list, struct placement *placement);
void group_command_put_position(struct buffer *list, uint32_t index, struct position position);
bool group_command_take_position(struct slice *list, uint32_t *index, struct position *position);
void move_command_put_change(struct buffer *list, struct copy_change change);
bool move_command_take_change(struct slice *list, struct copy_change *change);
#endif
