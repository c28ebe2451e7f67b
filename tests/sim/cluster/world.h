/* world.h: several machines on one clock, the network between them, and their clients. */
#ifndef LEAT_TESTS_CLUSTER_WORLD_H
#define LEAT_TESTS_CLUSTER_WORLD_H
#include "sim/cluster/ledger.h"
#include "sim/cluster/switchboard.h"
#include "sim/machine.h"
#include "sim/seeds.h"
#include "support/sim_objects.h"

#define SITES_MAX SOCKETS_MAX
#define DEFAULT_DEAD_AFTER_MS 30000
#define DISK_DELAY_MS 2 /* Of a disk that is well. */

enum floor { FLOOR_ONE = 1, FLOOR_MAJORITY = 2, FLOOR_ALL = 4, FLOOR_ANY = 7 };
#define FLOORS_SAFE                                                                                \
    (FLOOR_MAJORITY | FLOOR_ALL) /* With a floor of one, a lost disk loses data.                   \
                                  */

/* What the mixed scenario may switch on. */
enum feature {
    FEATURE_FAMILIES = 1 << 0,
    FEATURE_QUEUE = 1 << 1,
    FEATURE_SHELVES = 1 << 2,
    /* These three in any topic. */
    FEATURE_COMPRESSION = 1 << 3,
    FEATURE_OFFLOAD = 1 << 4,
    FEATURE_ENCRYPTION = 1 << 5,
    FEATURE_ERASES = 1 << 6,
    FEATURE_STEERING = 1 << 7,      /* Groups are paused, and sent back. */
    FEATURE_PATIENT_TRIMS = 1 << 8, /* A shelf is trimmed only of what is acked. */
    FEATURE_MOVES = 1 << 9,
    FEATURE_MEMBERS = 1 << 10,
    FEATURE_COPIES = 1 << 11,
    FEATURE_REMAKES = 1 << 12,
    CORE_FEATURES_END = 1 << 13,
    FEATURE_PINS = 1 << 13,     /* Moves are by hand. */
    FEATURE_MEDDLING = 1 << 14, /* Other programs use or change a data directory. */
    FEATURE_AGE = 1 << 15,      /* A shelf is trimmed by age, in place of its size. */
    FEATURE_SHOP = 1 << 16,     /* HTTP, logins and schemas. Those below need it. */
    FEATURE_REMOTE = 1 << 17,
    FEATURE_BACKUPS = 1 << 18,
    FEATURE_JWTS = 1 << 19,
    FEATURE_TLS = 1 << 20, /* And clients' certificates. */
    FEATURE_RELICS = 1 << 21,
    FEATURES_END = 1 << 22,
};

/* What a world may draw. A zeroed one replicates nothing. */
struct recipe {
    uint32_t fewest_copies;
    uint32_t most_copies;
    unsigned floors;
    bool has_single_sources;
    size_t founder_count;   /* Or 0 for any, and members may leave early on. */
    uint64_t dead_after_ms; /* Or 0 for a short time. */
    bool rewrites;          /* Nodes have small segments and the object store, and may compress. */
    bool risks_loss; /* Only the families' ledger can judge one, so other topics get safe copies. */
    unsigned features;
};

/* One of a node's partitions, as it was when last looked at. */
struct glimpse {
    bool took_writes;
    uint32_t epoch;
    uint64_t next_offset;
    uint64_t served; /* Changes with each lease and ack. */
};

/* A machine, as part of the cluster. */
struct site {
    struct world *world;
    struct machine machine;
    struct front *front; /* NULL while it is down, and without a shop. */
    uint64_t booted_tick;
    struct socket *socket;
    struct cluster_options options;
    char name[4];
    char address[12];
    char listing[16]; /* As id@host:port. */
    char rack[4];

    bool is_enlisted;    /* It is a member, or wants to be. Otherwise it has no machine. */
    bool has_joined;     /* With this disk. */
    unsigned dismissals; /* After each, another machine may take its name. */
    bool is_paused;
    bool is_disk_hung;
    bool is_stopping; /* It gets no more requests. */
    bool has_input;
    bool is_disk_full;
    bool keeps_power; /* When its disk stops, only the process ends. */
    bool has_lost_power;
    bool may_be_damaged;      /* So it may set data aside. */
    bool has_rot;             /* Perhaps, where nobody has read yet. */
    struct buffer lone_paths; /* See faults_note_lone_files. */
    bool may_fail_sync;
    bool lacks_descriptors;
    uint64_t failed_syncs; /* Before `may_fail_sync` was set. */
    int64_t clock_lead_ms;
    uint64_t disk_delay_ms; /* The most that a step of a job takes. */
    uint64_t disk_due_ms;
    uint64_t seen_install;
    ARRAY(struct glimpse) glimpses; /* By family, role and partition. */
};

struct held_lease {
    struct ledger_topic *topic;
    uint64_t serial;
    struct receipt_handle handle;
    uint64_t tick;
    uint64_t until_ms; /* At least. */
};

/* See clocks.h. A lead is over the time that would be without any step. */
struct clocks {
    uint64_t gained_ms;
    uint64_t skew_ms;
    int64_t least_lead_ms;
    int64_t record_lead_ms;
};

/* See seals.h. */
struct used_key {
    struct data_key key;
    bool must_be_gone;
};

struct world {
    struct prng prng;
    uint64_t now_ms;
    uint64_t steps_this_ms;
    struct clocks clocks;
    struct site sites[SITES_MAX];
    struct switchboard board;
    const char *founders[SITES_MAX];
    size_t founder_count;
    uint64_t dead_after_ms;
    uint64_t move_bytes_per_second;
    struct recipe recipe;
    uint32_t most_copies; /* That the operator has ever asked for. */
    uint64_t calm_ms;     /* From then on no fault was at work, nor its aftermath. */

    struct ledger ledger;
    struct queue *queue;     /* Or NULL. */
    struct shelves *shelves; /* The same, as are the next four. */
    struct shop *shop;
    struct ocean *ocean;
    struct backups *backups;
    struct relics *relics;
    char key_set_path[32]; /* Of the JWTs' issuer, or empty. */
    struct sim_objects objects;
    ARRAY(struct used_key) used_keys;
    ARRAY(struct keys_command) erases;
    ARRAY(struct held_lease) leases;
    struct list consumes;
    size_t open_requests;
    uint64_t pace_ms; /* The longest rest between the clients' requests; 0 while they make none. */
    uint64_t request_ms;
    bool changes_moves;
    bool changes_members;
    bool changes_copies;
    bool forbids_errors; /* To the clients of a node that is not stopping. */
    struct site *leaver;
    bool has_decay; /* A disk may lose what it had synced. */
    bool may_lose;  /* The scenario has done what makes an accepted loss right. */
};

/* Declares `each` as each site that is enlisted. */
#define SITES_EACH(each, world)                                                                    \
    for (struct site * (each) = (world)->sites; (each) < (world)->sites + SITES_MAX; (each)++)     \
        if ((each)->is_enlisted)

/* Its founders are started, and nothing has happened yet. */
struct world *world_new(uint64_t seed, struct recipe recipe);
void world_free(struct world *world);
uint64_t world_draw(struct world *world, uint64_t bound);
bool world_one_in(struct world *world, uint64_t odds);
struct instant world_instant(struct world *world);
bool world_uses(const struct world *world, enum feature feature);
/* If the world uses encryption. */
void world_give_master_key(const struct world *world, struct machine *machine);
/* Nodes read it at their next start or reload. */
void world_publish_key_set(struct world *world, bool has_spare_key);
/* Its disk has lost the acks since then. Below the floor, it may have been alone with them. */
void world_forget_acks(const struct site *site, uint64_t since_ms);
/* Prints a line if a single seed is replayed. */
PRINTF_LIKE(2) void world_trace(const struct world *world, const char *format, ...);

/* Lets one node take in what is due, or else lets time pass, though not beyond `end_ms`. */
void world_step(struct world *world, uint64_t end_ms);
void world_run(struct world *world, uint64_t ms);
/* Stops at the very step that makes the condition true. False if none did in that time. */
bool world_run_until(struct world *world, bool (*condition)(void *context), void *context,
                     uint64_t ms);

/* These are NULL if there is none. */
struct site *world_pick(struct world *world, bool (*is_wanted)(const struct site *site));
struct site *world_leader(struct world *world);
/* A condition for world_run_until. */
bool world_has_leader(void *world);
struct site *world_member(struct world *world, const struct catalogue *catalogue, uint32_t number);

/* As the Raft leader has it, or else any node that serves. Valid until the next step. */
const struct catalogue *world_catalogue(struct world *world);

/* In site.c. */
/* Gives it an empty disk, and starts it. */
void site_enlist(struct site *site);
/* Takes its machine away. */
void site_dismiss(struct site *site);
/* These three do nothing if it is up, or down, already. */
void site_boot(struct site *site);
void site_kill(struct site *site);
void site_cut_power(struct site *site);
/* False if a fault has ended its recovery. */
bool site_try_boot(struct site *site);
/* Excuses the messages in the files that have `part` in their path. Returns the files' number. */
size_t site_excuse_files(struct site *site, const char *part);
bool site_is_enlisted(const struct site *site);
bool site_is_running(const struct site *site);
bool site_is_serving(const struct site *site);
/* NULL unless it serves, and knows that partition. */
struct partition *site_partition(const struct site *site, struct partition_id id);
/* For a request that is about to be made, after which it is polled. */
struct node *site_touch(struct site *site);
#endif
