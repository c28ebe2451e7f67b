/* copy_balance.h: which copy of a replicated partition should move next. */
#ifndef LEAT_CLUSTER_COPY_BALANCE_H
#define LEAT_CLUSTER_COPY_BALANCE_H
#include "meta/catalogue.h"

enum attendance {
    ATTENDANCE_HERE,
    ATTENDANCE_AWAY, /* Its copies wait for it. */
    ATTENDANCE_GONE, /* For so long that they are made anew elsewhere. */
};

/* It serves for many moves. */
struct copy_balance {
    struct copy_seat {
        const struct member *member; /* Valid within a call. */
        uint32_t number;
        enum attendance attendance;
        int64_t count;
    } seats[MEMBERS_MAX];
    size_t seat_count;
    size_t next_topic;
};

/* Moves under way count as made. */
void copy_balance_count(struct copy_balance *balance, const struct catalogue *catalogue,
                        enum attendance (*attendance_of)(void *context,
                                                         const struct member *member),
                        void *context);
/* It replaces copies on members that are draining or gone, spreads each partition's over racks, and
 * brings the counts within one of each other. The move counts as made. False if there is none. */
bool copy_balance_next_move(struct copy_balance *balance, const struct catalogue *catalogue,
                            struct move_command *move);

#endif
