/* live_settings.h: reads the settings anew, off the core thread, and applies those that can change
 * while a node runs. */
#ifndef LEAT_SERVER_LIVE_SETTINGS_H
#define LEAT_SERVER_LIVE_SETTINGS_H
#include "base/job.h"
#include "cluster/cluster.h"
#include "server/settings.h"

#define LIVE_SETTINGS_JOBS 1

/* Start with the first three fields. */
struct live_settings {
    const struct settings_source *source; /* NULL if they cannot change. */
    struct executor *executor;
    struct cluster *cluster;

    bool is_wanted;
    bool is_reading; /* Then the job has the rest. */
    struct job job;
    struct settings settings;
    bool is_valid;
    struct error error;
};

/* Starts a reading if one is wanted and none runs. The cluster must have its options. */
void live_settings_poll(struct live_settings *live);
#endif
