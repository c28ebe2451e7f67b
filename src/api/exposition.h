/* exposition.h: writes metrics in Prometheus's text format. */
#ifndef LEAT_API_EXPOSITION_H
#define LEAT_API_EXPOSITION_H
#include "base/buffer.h"
#include "base/histogram.h"

/* Start with `out` and `prefix`, and free `labels` afterwards. */
struct exposition {
    struct buffer *out;
    const char *prefix;
    const char *name;
    struct buffer labels;
};

struct metric_family {
    const char *name;
    const char *type;
    const char *help;
};

/* Starts a metric. Its samples follow. */
void exposition_family(struct exposition *exposition, const char *name, const char *type,
                       const char *help);
/* Adds a label to the next sample. The value holds no quote, backslash or line break. */
void exposition_label(struct exposition *exposition, const char *name, const char *value);
void exposition_label_number(struct exposition *exposition, const char *name, uint64_t value);

void exposition_sample(struct exposition *exposition, uint64_t value);
/* A whole metric, without labels. */
void exposition_gauge(struct exposition *exposition, const char *name, const char *help,
                      uint64_t value);
void exposition_seconds(struct exposition *exposition, uint64_t us);
void exposition_histogram(struct exposition *exposition, const struct histogram *histogram);
#endif
