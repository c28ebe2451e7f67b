/* live_settings.h: reads the settings anew, off the core thread. Those that can change while a node
 * runs then do, and the others show as pending. */
#ifndef LEAT_SERVER_LIVE_SETTINGS_H
#define LEAT_SERVER_LIVE_SETTINGS_H
#include "api/api.h"
#include "server/log_sink.h"
#include "server/settings.h"

#define LIVE_SETTINGS_JOBS 1

struct live_settings {
    struct settings_view view;
    const struct settings_source *source; /* NULL if they cannot change. */
    struct executor *executor;
    struct log_sink *log;
    struct settings running; /* It borrows its texts from those of the start. */
    struct settings latest;
    bool has_latest;

    bool is_wanted;
    bool has_news;   /* For the caller to apply, and to clear. */
    bool is_reading; /* Then the job has the rest. */
    struct job job;
    struct settings fresh;
    bool is_valid;
    struct error error;
};

void live_settings_init(struct live_settings *live, const struct settings *settings,
                        const struct settings_source *source, struct executor *executor,
                        struct log_sink *log);
/* Starts a reading if one is wanted and none runs. */
void live_settings_poll(struct live_settings *live);
void live_settings_free(struct live_settings *live);

#endif
