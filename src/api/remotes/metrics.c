#include "api/remotes/metrics.h"

#include "remotes/export.h"

enum remote_metric { LAG, HEADROOM, STATE };

static const struct metric_family families[] = {
    [LAG] = {"fanout_remote_lag_seconds", "gauge", "Age of the oldest record that was not sent."},
    [HEADROOM] = {"fanout_remote_retention_headroom_seconds", "gauge",
                  "Time until retention may take that record."},
    [STATE] = {"fanout_remote_state", "gauge", "1 for the link's state."},
};

static void put_partition(struct exposition *exposition, enum remote_metric metric,
                          const struct export_standing *standing, uint64_t retention_ms)
{
    if (metric == STATE) {
        exposition_label(exposition, "state", condition_name(standing->condition));
        exposition_sample(exposition, 1);
    } else {
        exposition_seconds(exposition,
                           1000 * (metric == LAG
                                       ? standing->lag_ms
                                       : retention_ms - MIN(retention_ms, standing->lag_ms)));
    }
}

void remote_metrics_put(struct exposition *exposition, const struct api *api)
{
    for (enum remote_metric metric = 0; metric < COUNT_OF(families); metric++) {
        exposition_family(exposition, families[metric].name, families[metric].type,
                          families[metric].help);
        ARRAY_EACH (stub, &api->catalogue->stubs) {
            const struct topic *parent =
                (*stub)->parent ? broker_topic(api->broker, (*stub)->parent->source_id) : NULL;
            uint64_t retention_ms = parent ? parent->config->settings[TOPIC_RETENTION_MS] : 0;
            if (!parent || (metric == HEADROOM && !retention_ms))
                continue;
            ARRAY_EACH (partition, &parent->partitions) {
                if (!partition_is_owned(*partition))
                    continue;
                struct export_standing standing = export_standing(api->remotes, *stub, *partition);
                exposition_label(exposition, "parent", parent->config->name);
                exposition_label(exposition, "child", (*stub)->config.name);
                exposition_label_number(exposition, "partition", (*partition)->log.id.index);
                put_partition(exposition, metric, &standing, retention_ms);
            }
        }
    }
}
