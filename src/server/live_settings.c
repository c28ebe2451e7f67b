#include "server/live_settings.h"

#include "server/security.h"
#include "server/settings_table.h"
#include "server/settings_value.h"

static bool is_pending(const struct live_settings *live, const struct setting *setting)
{
    return live->has_latest && !settings_value_equal(&live->running, &live->latest, setting);
}

static void put(const struct settings_view *view, struct buffer *out)
{
    static const char *const layers[] = {"default", "file", "environment", "flag"};
    const struct live_settings *live = CONTAINER_OF(view, struct live_settings, view);
    SETTINGS_EACH (setting) {
        buffer_printf(out, "%c{\"name\":\"%s\",\"value\":", setting == settings_table ? '[' : ',',
                      setting->key);
        settings_value_put(out, &live->running, setting);
        buffer_printf(out, ",\"source\":\"%s\",\"applies\":\"%s\"",
                      layers[live->running.given[setting - settings_table]],
                      setting->is_live ? "live" : "restart");
        if (is_pending(live, setting)) {
            buffer_put_text(out, ",\"pending\":");
            settings_value_put(out, &live->latest, setting);
        }
        buffer_put_char(out, '}');
    }
    buffer_put_char(out, ']');
}

void live_settings_init(struct live_settings *live, const struct settings *settings,
                        const struct settings_source *source, struct executor *executor,
                        struct log_sink *log)
{
    *live = (struct live_settings){{put}, source, executor, log, .running = *settings};
}

void live_settings_free(struct live_settings *live)
{
    if (live->has_latest)
        settings_free(&live->latest);
    live->has_latest = false;
}

static void read_anew(struct job *job)
{
    struct live_settings *live = CONTAINER_OF(job, struct live_settings, job);
    settings_init(&live->fresh);
    live->is_valid = live->source->read(live->source, &live->fresh, &live->error) &&
                     security_check(&live->fresh, &live->error);
}

static void take_fresh(struct live_settings *live)
{
    struct buffer keys[2] = {0}; /* Pending, and applied. */
    live_settings_free(live);
    live->latest = live->fresh;
    live->has_latest = live->has_news = true;
    SETTINGS_EACH (setting) {
        struct buffer *list = &keys[setting->is_live];
        if (is_pending(live, setting))
            buffer_printf(list, "%s%s", list->size ? " " : "", setting->key);
        if (!setting->is_live)
            continue;
        settings_value_copy(&live->running, &live->latest, setting);
        live->running.given[setting - settings_table] =
            live->latest.given[setting - settings_table];
    }
    /* The line shows if the old level or the new one has it. */
    enum log_level old_level = live->log->least;
    live->log->least = MIN(old_level, live->running.log.level);
    LOG(&live->log->logger, INFO, "settings reloaded",
        LOG_TEXT("applied", buffer_text(&keys[true])),
        LOG_TEXT("pending", buffer_text(&keys[false])));
    live->log->least = live->running.log.level;
    buffer_free(&keys[true]);
    buffer_free(&keys[false]);
}

static void on_read(struct job *job)
{
    struct live_settings *live = CONTAINER_OF(job, struct live_settings, job);
    live->is_reading = false;
    if (live->is_valid) {
        take_fresh(live);
        return;
    }
    LOG(&live->log->logger, ERROR, "cannot reload the settings; keeping the old ones",
        LOG_TEXT("error", live->error.text));
    settings_free(&live->fresh);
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
