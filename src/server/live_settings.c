#include "server/live_settings.h"

static void read_anew(struct job *job)
{
    struct live_settings *live = CONTAINER_OF(job, struct live_settings, job);
    settings_init(&live->settings);
    live->is_valid = live->source->read(live->source, &live->settings, &live->error);
}

static void apply(struct cluster *cluster, const struct settings *settings)
{
    uint64_t rate = (uint64_t)settings->cluster.move_bytes_per_second;
    /* A debt does not outlive the rate that it was run up under. */
    if (rate != cluster->options.move_bytes_per_second)
        cluster->copying = (struct bucket){0};
    cluster->options.move_bytes_per_second = rate;
    LOG(cluster->host->logger, INFO, "settings reloaded",
        LOG_NUMBER("move_bytes_per_second", rate));
}

static void on_read(struct job *job)
{
    struct live_settings *live = CONTAINER_OF(job, struct live_settings, job);
    if (live->is_valid)
        apply(live->cluster, &live->settings);
    else
        LOG(live->cluster->host->logger, ERROR, "cannot reload the settings; keeping the old ones",
            LOG_TEXT("error", live->error.text));
    settings_free(&live->settings);
    live->is_reading = false;
}

void live_settings_poll(struct live_settings *live)
{
    if (!live->source || !live->is_wanted || live->is_reading)
        return;
    live->is_wanted = false;
    live->is_reading = true;
    live->job = (struct job){.run = read_anew, .done = on_read};
    live->executor->submit(live->executor, &live->job);
}
