/* log_sink.h: writes each event to standard error as one line, of JSON or of text. */
#ifndef LEAT_SERVER_LOG_SINK_H
#define LEAT_SERVER_LOG_SINK_H
#include "server/settings.h"

struct log_sink {
    struct logger logger;
    _Atomic enum log_level least;
    enum settings_log_format format;
};

void log_sink_init(struct log_sink *sink, enum log_level least, enum settings_log_format format);
#endif
