#include "remotes/remotes.h"

#include "remotes/export.h"

uint64_t remotes_poll(struct remotes *remotes)
{
    const struct catalogue *catalogue = remotes->broker->catalogue;
    if (!catalogue || remotes->is_stopping ||
        (catalogue->remotes.count + catalogue->stubs.count + remotes->sites.count +
                 remotes->exports.count ==
             0 &&
         list_is_empty(&remotes->broker->links.exports)))
        return NEVER;
    remotes_follow(remotes);
    for (struct shipment *shipment; (shipment = shipment_take_export(remotes->broker));)
        exports_take(remotes, shipment);
    timers_fire(&remotes->timers, host_steady_ms(remotes->cluster->host));
    ARRAY_EACH (site, &remotes->sites)
        lanes_take_turns(*site);
    bool has_news = remotes->has_news;
    remotes->has_news = false;
    return has_news ? 0 : timers_next_ms(&remotes->timers);
}

void remotes_follow(struct remotes *remotes)
{
    uint64_t applied = *consensus_applied(remotes->cluster->consensus);
    if (applied == remotes->seen_applied || !remotes->broker->catalogue || remotes->is_stopping)
        return;
    remotes->seen_applied = applied;
    sites_follow(remotes);
    exports_follow(remotes);
}

void remotes_stop(struct remotes *remotes)
{
    remotes->is_stopping = true;
}

void remotes_close(struct remotes *remotes)
{
    exports_free(remotes);
    sites_free(remotes);
    timers_free(&remotes->timers);
}
