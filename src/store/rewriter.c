#include "store/rewriter.h"

#include "store/rewrite_jobs.h"
#include "store/store.h"

/* Nothing was promised that rests on a rewrite, so only a failed sync stops the node. */
static bool run(struct lane *lane)
{
    struct rewrite *rewrite = CONTAINER_OF(lane, struct rewriter, lane)->rewrite;
    (rewrite->kind == REWRITE_SCAN ? rewrite_scan : rewrite_pack)(&lane->disk, rewrite,
                                                                  &lane->store->limits.broker);
    return true;
}

static void finished(struct lane *lane)
{
    struct rewriter *rewriter = CONTAINER_OF(lane, struct rewriter, lane);
    struct rewrite *rewrite = rewriter->rewrite;
    rewriter->packs += rewrite->outcome == REWRITE_DONE && rewrite->kind == REWRITE_PACK;
    /* Otherwise retention or a deletion may have taken the files meanwhile. */
    if (rewrite->outcome == REWRITE_FAILED && rewrite->partition && !lane->store->stopping &&
        log_local_segment(&rewrite->partition->log, rewrite->sources.items[0].base_offset)) {
        rewriter->failures++;
        LOG(lane->disk.logger, ERROR, "rewriting a segment failed, and will be tried again",
            LOG_TEXT("error", lane->disk.error.text));
    }
    if (rewrite->outcome == REWRITE_DONE && rewrite->kind == REWRITE_PACK &&
        rewrite->has_passed_damage && !rewrite->patch.size)
        LOG(lane->disk.logger, ERROR, "a rewritten segment lacks messages that were damaged",
            LOG_TEXT("error", lane->disk.error.text));
    if (!rewrite->patch.size)
        lane_give_way(lane, rewrite_source_bytes(rewrite));
    upkeep_done(lane->store->broker, rewrite);
    if (lane->disk.sync_failed)
        store_fail(lane->store, &lane->disk.error);
}

void rewriter_init(struct rewriter *rewriter, struct store *store)
{
    lane_init(&rewriter->lane, store, run, finished);
    rewriter->lane.write.job.computes = true;
}

void rewriter_poll(struct rewriter *rewriter)
{
    if (!lane_is_free(&rewriter->lane))
        return;
    rewriter->rewrite = upkeep_take(rewriter->lane.store->broker);
    if (rewriter->rewrite)
        lane_start(&rewriter->lane);
}
