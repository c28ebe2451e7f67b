/* watch.h: looks inside the nodes as they run, and counts the rare paths that the seeds reach. */
#ifndef LEAT_TESTS_CLUSTER_WATCH_H
#define LEAT_TESTS_CLUSTER_WATCH_H
#include "sim/cluster/world.h"

enum sight {
    SIGHT_ACCEPTED,
    SIGHT_NO_SPACE,
    SIGHT_REROUTE,
    SIGHT_REPEATED_PARCEL,
    SIGHT_PARTLY_REPEATED_STEP,
    SIGHT_SNAPSHOT_INSTALL,
    SIGHT_MOVE,
    SIGHT_ABORTED_MOVE,
    SIGHT_FORCED_MOVE,
    SIGHT_COPY_BEHIND,
    SIGHT_QUARANTINE,
    SIGHT_REMADE_TOPIC,
    SIGHT_REMOVED_MEMBER,
    SIGHT_TOO_FEW,
    SIGHT_NO_LEADER,
    SIGHT_IN_DOUBT,
    SIGHT_PROVISIONAL,
    SIGHT_ELECTION,
    SIGHT_YIELD,
    SIGHT_TWO_LEADERS,
    SIGHT_DEPOSED,
    SIGHT_STRANDED,
    SIGHT_HANDED_OVER,
    SIGHT_FIRM_ACK,
    SIGHT_TRUNCATION,
    SIGHT_DIVERGENT_TAILS,
    SIGHT_LOST_TAIL,
    SIGHT_STRAGGLER,
    SIGHT_OUTDATED,
    SIGHT_BROKEN_MOVE,
    SIGHT_NOTICED_DAMAGE,
    SIGHT_REPAIR,
    SIGHT_PROMOTION,
    SIGHT_CHANGED_COPIES,
    SIGHT_COMPARED_COPY,
    SIGHT_GIVEN_BACK,
    SIGHT_DUPLICATE,
    SIGHT_CAME_DUE,
    SIGHT_DEAD_LETTER,
    SIGHT_REDRIVEN,
    SIGHT_BROKEN_REWRITE,
    SIGHT_COMPACTED,
    SIGHT_EXPIRED_TOMBSTONE,
    SIGHT_READ_PACK,
    SIGHT_READ_OBJECT,
    SIGHT_FALSE_UPLOAD,
    SIGHT_SWEEP,
    SIGHT_SCRUBBED,
    SIGHT_ROTTEN_SOURCE,
    SIGHT_CLEARED,
    SIGHT_SEALED, /* From here on, they are left to the mixed scenario. */
    SIGHT_ERASED_KEY,
    SIGHT_ERASED_MESSAGE,
    SIGHT_PAUSED_GROUP,
    SIGHT_SEEK,
    SIGHT_CEILING,
    SIGHT_PINNED_MOVE,
    SIGHT_ORDER,
    SIGHT_MISFIT,
    SIGHT_WIDENED,
    SIGHT_MAPPED,
    SIGHT_OVER_QUOTA,
    SIGHT_ENDED_LOGIN,
    SIGHT_EXPORTED,
    SIGHT_STRAY_EXPORT,
    SIGHT_BACKUP,
    SIGHT_BROKEN_BACKUP,
    SIGHT_RESUMED_RESTORE,
    SIGHT_RESTORED,
    SIGHT_CRASH,
    SIGHT_BLACKOUT,
    SIGHT_BROKEN_RECOVERY,
    SIGHT_UNSYNCED_BYTES,
    SIGHT_FAILED_SYNC,
    SIGHT_STOP,
    SIGHT_PAUSE,
    SIGHT_CUT,
    SIGHT_BROKEN_CHANNEL,
    SIGHT_SLOW_DISK,
    SIGHT_HUNG_DISK,
    SIGHT_FULL_DISK,
    SIGHT_NO_DESCRIPTORS,
    SIGHT_CLOCK_STEP,
    SIGHT_WIPED_DISK,
    SIGHT_DAMAGED_METADATA,
    SIGHT_ROT,
    SIGHT_DAMAGED_CHECKPOINT,
    SIGHT_DAMAGED_JOURNAL,
    SIGHT_MISDIRECTED_WRITE,
    SIGHT_FORGETFUL_DISK,
    SIGHT_COUNT,
};

/* After each poll. */
void watch_site(struct site *site);
/* Before its process ends. */
void watch_end(struct site *site);
void watch_frame(struct switchboard *board, size_t receiver, struct slice frame);

/* Before the first seed. */
void watch_begin(void);
void watch_count(enum sight sight);
void watch_add(enum sight sight, uint64_t count);
/* Prints the counts of all seeds. False if they have missed what so many seeds of the mixed
 * scenario should reach; or with 0, what all the scenarios together should. */
bool watch_report(uint64_t mixed_seeds);
#endif
