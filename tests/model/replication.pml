/* Replication of one partition over three copies. check.sh runs it, and docs/development.md
 * says what it covers. Each BUG_ flag plants a fault that the search must find.
 *
 * There are no channels. A frame or an answer that arrives late does what it could have done
 * on time, so a follower reads its leader's log in place, whenever it likes. What matters is
 * that knowledge goes stale, and `seen`, `acked` and `awaited` do.
 */

#include "log.pml"

#ifndef FLOOR
#define FLOOR 2
#endif
/* Epochs with a leader, at most 3. The winner of one more election is checked, and stops there. */
#ifndef EPOCHS
#define EPOCHS 2
#endif
/* The epochs in which a client writes, one bit for each. */
#ifndef WRITES
#define WRITES 7
#endif

#define NOBODY 3
#define ALL 7
#define BIT(n) (1 << (n))
#define HAS(set, n) (((set) >> (n)) & 1)
#define COUNT(set) (HAS(set, 0) + HAS(set, 1) + HAS(set, 2))

#define me _pid
/* The other two nodes. */
#define left ((me + 1) % 3)
#define right ((me + 2) % 3)

/* The catalogue. A copy in neither `in_sync` nor `eligible` is behind. A leaderless spell has
 * no number of its own: who has seen it has seen `epoch + 1`. There is no version either, since
 * a compare-and-set that succeeds is one step on the current state, and one that fails is none.
 */
byte epoch;
byte leader_of[EPOCHS]; /* NOBODY once that node has left the epoch. */
bool is_leaderless;
byte in_sync = ALL, eligible, suspect, reported;
byte best = NOBODY, best_tip;

/* Each node. The search starts in epoch 0, with node 0 leading the others. */
byte log[3] = ENTRY(0);
byte synced[3] = ENTRY(0);
byte seen[3]; /* The epoch in its view, which moves only when a step needs it to. */
byte follows[3] = {NOBODY, 0, 0};
byte leading = BIT(0); /* Who acts as a leader, deposed or not. */
#ifdef BUG_TRUNCATE_TO_WATERMARK
byte watermark[3];
#endif

/* Each leader. */
byte acked[9];
#define ACKED(l, f) acked[3 * (l) + (f)]
byte awaited[EPOCHS] = ALL; /* Whom a commit waits for; empty if it knows it is below the floor. */

byte committed[EPOCHS]; /* The records committed in this epoch or an earlier one. */
byte damaged = NOBODY;  /* The one node whose disk may lose what it has synced. */

/* The properties have names so that spin's message says which one failed. */
bool leader_lacks_committed, offset_has_two_records, truncates_committed, logs_diverge;
bool commits_after_failover;
#define NEVER(property, condition) property = ((condition) != 0); assert(!property)

/* One indivisible step, which names itself when a counterexample is replayed. */
byte i, set, kept;
#define STEP(guard, action) \
    d_step { (guard) -> printf("node %d: ", me); printf(#action); printf("\n"); \
             action; i = 0; set = 0; kept = 0 }

/* ---- The catalogue ---- */

#define CANDIDATES (in_sync | eligible)

#if defined(BUG_PROMOTE_BEHIND)
#define TRUSTED (ALL & ~suspect)
#elif defined(BUG_TRUST_RESTARTED)
#define TRUSTED CANDIDATES
#else
#define TRUSTED (CANDIDATES & ~suspect)
#endif

/* One of two candidates has a sound disk. A lone one is compared with every copy. */
#define HAS_ENOUGH_TIPS \
    (COUNT(CANDIDATES) == 1 -> reported == ALL : COUNT(CANDIDATES & reported) >= 2)

#ifdef BUG_COMMIT_BELOW_FLOOR
#define MAY_COMMIT_WITH(copies) true
#else
#define MAY_COMMIT_WITH(copies) (COUNT(copies) >= FLOOR)
#endif

/* The leader's view lags in the worst way: it learns at once of a set that lets it commit, and
 * of one that forbids it only when it next reports. */
inline set_in_sync(copies) {
    set = copies;
    eligible = (COUNT(set) >= FLOOR -> 0 : CANDIDATES & ~set);
    in_sync = set;
    awaited[epoch] = (!is_leaderless && MAY_COMMIT_WITH(set) -> set : awaited[epoch])
}

inline set_behind(n) {
    set_in_sync(in_sync & ~BIT(n));
    eligible = eligible & ~BIT(n)
}

inline set_leaderless(value) {
    is_leaderless = value;
    reported = 0;
    best = NOBODY;
    best_tip = 0
}

inline elect(winner, leaving) {
    NEVER(leader_lacks_committed, !HAS_RECORDS(log[winner], committed[epoch]));
    if
    /* Nodes 1 and 2 are alike, so one of them is enough as the first successor. */
    :: epoch + 1 < EPOCHS && !(epoch == 0 && winner == 2) ->
        kept = in_sync & ~(leaving);
        epoch++;
        leader_of[epoch] = winner;
        awaited[epoch] = 0;
        suspect = suspect & ~BIT(winner);
        set_leaderless(false);
        set_in_sync(kept | BIT(winner))
    :: else
    fi
}

/* ---- Any node ---- */

/* Moves the view on, which ends its sessions. Clearing what is then unused lets states meet. */
inline see(e) {
    for (i : 0 .. EPOCHS - 1) {
        if
        :: i < e && leader_of[i] == me -> leader_of[i] = NOBODY; awaited[i] = 0
        :: else
        fi
    }
    for (i : 0 .. 2) {
        ACKED(me, i) = 0;
        follows[i] = (i == me || follows[i] == me -> NOBODY : follows[i])
    }
    leading = leading & ~BIT(me);
    seen[me] = e
}

inline sync(items) {
    synced[me] = (damaged == me -> 0 : synced[me] | (items))
}

/* Without the sync, a copy that is behind can win with records that a crash then takes. */
inline report_tip() {
#ifndef BUG_REPORT_UNSYNCED_TIP
    sync(log[me]);
#endif
    see(epoch + 1);
    reported = reported | BIT(me);
    if
    :: best == NOBODY || TIP(log[me]) > best_tip -> best = me; best_tip = TIP(log[me])
    :: else
    fi
}

/* The crash and the check-in are one step, since the node does nothing between them. */
inline restart(survivors) {
    log[me] = survivors;
    damaged = (LACKS(log[me], synced[me]) -> me : damaged);
    synced[me] = 0;
    sync(log[me]);
    suspect = suspect | BIT(me);
    if
    :: is_leaderless || leader_of[epoch] == me -> set_leaderless(true); see(epoch + 1)
    :: else -> see(epoch)
    fi
}

/* With a floor of 1, a committed record may be on one disk alone. */
#define MAY_DAMAGE (FLOOR > 1 && (damaged == NOBODY || damaged == me))

#define MAY_LOSE(item) ((log[me] & item) && (MAY_DAMAGE || !(synced[me] & item)))

inline restart_without(item) {
    restart(log[me] & (item - 1))
}

inline restart_wiped() {
    damaged = me;
    restart(0);
    set_behind(me)
}

/* ---- A follower ---- */

#define MAY_FOLLOW(l) (HAS(leading, l) && seen[l] >= seen[me] && follows[me] != l)

inline start_session(l) {
    see(seen[l]);
#ifdef BUG_TRUNCATE_TO_WATERMARK
    kept = log[me] & watermark[me];
#else
    kept = COMMON_PREFIX(log[me], log[l]);
#endif
    NEVER(truncates_committed, LACKS(kept, log[me]) & committed[seen[me]]);
    NEVER(logs_diverge, !IS_PREFIX(kept, log[l]));
    log[me] = kept;
    synced[me] = synced[me] & kept;
    follows[me] = l;
    ACKED(l, me) = 0
}

#define MAY_RECEIVE (follows[me] != NOBODY && log[me] != log[follows[me]])

inline receive() {
#ifdef BUG_TRUNCATE_TO_WATERMARK
    watermark[me] = log[me] & (BIT(TIP(committed[seen[me]])) - 1);
#endif
    log[me] = log[me] | FIRST_OF(LACKS(log[me], log[follows[me]]))
}

/* An answer counts only once it covers the entry of the leader's epoch. */
#define MAY_ANSWER \
    (follows[me] != NOBODY && (log[me] & ENTRY(seen[me])) && ACKED(follows[me], me) != log[me])

inline sync_and_answer() {
#ifndef BUG_ACK_BEFORE_SYNC
    sync(log[me]);
#endif
    ACKED(follows[me], me) = log[me]
}

/* ---- A leader ---- */

/* A deposed leader can still commit, so this holds at each commit as well as at elections. */
inline check_leaders() {
    for (i : 0 .. 2) {
        NEVER(leader_lacks_committed, HAS(leading, i) && !HAS_RECORDS(log[i], committed[seen[i]]))
    }
}

#define IS_ELECTED(e) (e <= epoch && leader_of[e] == me && !(HAS(leading, me) && seen[me] == e))

inline take_office(e) {
    see(e);
    leading = leading | BIT(me);
    log[me] = log[me] | ENTRY(e);
    check_leaders()
}

#define MAY_WRITE (HAS(leading, me) && HAS(WRITES, seen[me]) && !(log[me] & RECORD(seen[me])))

inline write() {
    log[me] = log[me] | RECORD(seen[me])
}

#define INHERITED (log[me] & UP_TO(ENTRY(seen[me])))
#define HAS_ANSWERED(f, items) (!HAS(awaited[seen[me]], f) || !LACKS(ACKED(me, f), items))
#define MAY_COMMIT(items) \
    (HAS(leading, me) && awaited[seen[me]] && RECORDS_OF(LACKS(committed[seen[me]], items)) && \
     HAS_ANSWERED(left, items) && HAS_ANSWERED(right, items))

/* The leader syncs at the last moment, which leaves the most for a crash to take. */
inline commit(items) {
    kept = items;
    sync(kept);
    for (i : 0 .. EPOCHS - 1) {
        NEVER(offset_has_two_records,
              !HAS_RECORDS(kept, committed[i]) && !HAS_RECORDS(committed[i], kept));
        committed[i] = committed[i] | (i >= seen[me] -> RECORDS_OF(kept) : 0)
    }
#ifdef REACH_COMMIT_AFTER_FAILOVER
    NEVER(commits_after_failover,
          !HAS(in_sync, 0) && me != 0 && committed[0] && (kept & RECORD(1)));
#endif
    check_leaders()
}

/* A leader's report passes its compare-and-set only if its view is current. */
#define MAY_REPORT (HAS(leading, me) && seen[me] == epoch && !is_leaderless)
#define HOLDS_ALL(f) (ACKED(me, f) == log[me])

inline see_version() {
    awaited[epoch] = (MAY_COMMIT_WITH(in_sync) -> in_sync : 0)
}

#define MAY_LIST(followers, f) (!HAS(followers, f) || HAS(in_sync, f) || HOLDS_ALL(f))
#define MAY_REPORT_IN_SYNC(followers) \
    (MAY_REPORT && in_sync != (BIT(me) | (followers)) && \
     MAY_LIST(followers, left) && MAY_LIST(followers, right))

/* One step, since the leader waits for whom it adds from the moment that it proposes to. */
inline report_in_sync(followers) {
    see_version();
    set_in_sync(BIT(me) | (followers))
}

/* A restart ends the session, so an answer within one is from after the restart. */
#ifdef BUG_CLEAR_ON_OLD_ANSWER
#define HAS_CAUGHT_UP(f) HOLDS_ALL(f)
#else
#define HAS_CAUGHT_UP(f) (HOLDS_ALL(f) && follows[f] == me)
#endif
#define MAY_CLEAR(f) (MAY_REPORT && HAS(suspect, f) && HAS_CAUGHT_UP(f))

inline clear_suspect(f) {
    suspect = suspect & ~BIT(f)
}

/* The report may be late, so a damaged copy can be set back though it has caught up. */
#define WAS_SHORT(f) \
    (MAY_REPORT && HAS(CANDIDATES, f) && (damaged == f || LACKS(log[f], committed[epoch])))

inline report_behind(f) {
    see_version();
    set_behind(f)
}

/* A suspect may have lost what it answered for. */
#ifdef BUG_YIELD_TO_SUSPECT
#define HEIRS in_sync
#else
#define HEIRS (in_sync & ~suspect)
#endif
#define MAY_YIELD(f) (MAY_REPORT && HAS(HEIRS, f) && HOLDS_ALL(f))

inline yield_to(f) {
    elect(f, 0)
}

/* ---- The controller, which may be wrong about who is alive ---- */

#define IS_LEADER (!is_leaderless && leader_of[epoch] == me)

inline win_by_standing() {
    elect(me, (is_leaderless -> 0 : BIT(leader_of[epoch])))
}

inline win_by_tip() {
    elect(me, 0)
}

active [3] proctype node() {
    do
    :: STEP(MAY_FOLLOW(left), start_session(left))
    :: STEP(MAY_FOLLOW(right), start_session(right))
    :: STEP(MAY_RECEIVE, receive())
    :: STEP(MAY_ANSWER, sync_and_answer())

    :: STEP(IS_ELECTED(1), take_office(1))
    :: STEP(MAY_WRITE, write())
    :: STEP(MAY_COMMIT(INHERITED), commit(INHERITED))
    :: STEP(MAY_COMMIT(log[me]), commit(log[me]))
    :: STEP(MAY_REPORT_IN_SYNC(0), report_in_sync(0))
    :: STEP(MAY_REPORT_IN_SYNC(BIT(left)), report_in_sync(BIT(left)))
    :: STEP(MAY_REPORT_IN_SYNC(BIT(right)), report_in_sync(BIT(right)))
    :: STEP(MAY_REPORT_IN_SYNC(ALL), report_in_sync(ALL))
    :: STEP(MAY_CLEAR(left), clear_suspect(left))
    :: STEP(MAY_CLEAR(right), clear_suspect(right))
    :: STEP(WAS_SHORT(left), report_behind(left))
    :: STEP(WAS_SHORT(right), report_behind(right))
    :: STEP(MAY_YIELD(left), yield_to(left))
    :: STEP(MAY_YIELD(right), yield_to(right))

    :: STEP(HAS(TRUSTED, me) && !IS_LEADER, win_by_standing())
    :: STEP(IS_LEADER, set_leaderless(true))
    :: STEP(is_leaderless && !HAS(reported, me), report_tip())
    :: STEP(best == me && HAS_ENOUGH_TIPS, win_by_tip())

    :: STEP(true, restart(log[me]))
    :: STEP(MAY_LOSE(ENTRY(0)), restart_without(ENTRY(0)))
    :: STEP(MAY_LOSE(RECORD(0)), restart_without(RECORD(0)))
    :: STEP(MAY_LOSE(ENTRY(1)), restart_without(ENTRY(1)))
    :: STEP(MAY_LOSE(RECORD(1)), restart_without(RECORD(1)))
    :: STEP(MAY_DAMAGE, restart_wiped())
#if EPOCHS > 2
    :: STEP(IS_ELECTED(2), take_office(2))
    :: STEP(MAY_LOSE(ENTRY(2)), restart_without(ENTRY(2)))
    :: STEP(MAY_LOSE(RECORD(2)), restart_without(RECORD(2)))
#endif
    od
}
