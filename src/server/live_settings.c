#include "server/live_settings.h"

static void read_anew(struct job *job)
{
    struct live_settings *live = CONTAINER_OF(job, struct live_settings, job);
    settings_init(&live->settings);
    live->is_valid = live->source->read(live->source, &live->settings, &live->error);
}

static void on_read(struct job *job)
{
    struct live_settings *live = CONTAINER_OF(job, struct live_settings, job);
    struct cluster_options *options = &live->cluster->options;
    struct logger *logger = live->cluster->host->logger;
    if (live->is_valid) {
        options->move_bytes_per_second = (uint64_t)live->settings.cluster.move_bytes_per_second;
        LOG(logger, INFO, "settings reloaded",
            LOG_NUMBER("move_bytes_per_second", options->move_bytes_per_second));
    } else {
        LOG(logger, ERROR, "cannot reload the settings; keeping the old ones",
            LOG_TEXT("error", live->error.text));
    }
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
