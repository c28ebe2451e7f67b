#include "api/exposition.h"

#define US_PER_SECOND 1000000

void exposition_family(struct exposition *exposition, const char *name, const char *type,
                       const char *help)
{
    exposition->name = name;
    buffer_printf(exposition->out, "# HELP %s_%s %s\n# TYPE %s_%s %s\n", exposition->prefix, name,
                  help, exposition->prefix, name, type);
}

static struct buffer *open_label(struct exposition *exposition, const char *name)
{
    struct buffer *labels = &exposition->labels;
    buffer_put_char(labels, labels->size ? ',' : '{');
    buffer_put_text(labels, name);
    buffer_put_text(labels, "=\"");
    return labels;
}

void exposition_label(struct exposition *exposition, const char *name, const char *value)
{
    buffer_put_text(open_label(exposition, name), value);
    buffer_put_char(&exposition->labels, '"');
}

void exposition_label_number(struct exposition *exposition, const char *name, uint64_t value)
{
    buffer_put_decimal(open_label(exposition, name), value);
    buffer_put_char(&exposition->labels, '"');
}

static void put_seconds(struct buffer *out, uint64_t us)
{
    buffer_put_decimal(out, us / US_PER_SECOND);
    uint64_t rest = us % US_PER_SECOND;
    if (rest)
        buffer_put_char(out, '.');
    for (uint64_t digit = US_PER_SECOND / 10; rest; rest %= digit, digit /= 10)
        buffer_put_char(out, (char)('0' + rest / digit));
}

static void put_line(struct exposition *exposition, const char *suffix,
                     void (*put_value)(struct buffer *, uint64_t), uint64_t value)
{
    struct buffer *out = exposition->out;
    buffer_put_text(out, exposition->prefix);
    buffer_put_char(out, '_');
    buffer_put_text(out, exposition->name);
    buffer_put_text(out, suffix);
    buffer_put(out, buffer_slice(&exposition->labels));
    buffer_put_text(out, exposition->labels.size ? "} " : " ");
    put_value(out, value);
    buffer_put_char(out, '\n');
}

void exposition_sample(struct exposition *exposition, uint64_t value)
{
    put_line(exposition, "", buffer_put_decimal, value);
    exposition->labels.size = 0;
}

void exposition_gauge(struct exposition *exposition, const char *name, const char *help,
                      uint64_t value)
{
    exposition_family(exposition, name, "gauge", help);
    exposition_sample(exposition, value);
}

void exposition_seconds(struct exposition *exposition, uint64_t us)
{
    put_line(exposition, "", put_seconds, us);
    exposition->labels.size = 0;
}

void exposition_histogram(struct exposition *exposition, const struct histogram *histogram)
{
    struct buffer *labels = &exposition->labels;
    size_t own_size = labels->size;
    uint64_t below = 0;
    for (int i = 0; i < HISTOGRAM_BOUNDS; i++) {
        put_seconds(open_label(exposition, "le"), histogram_bounds_us[i]);
        buffer_put_char(labels, '"');
        below += histogram->buckets[i];
        put_line(exposition, "_bucket", buffer_put_decimal, below);
        labels->size = own_size;
    }
    exposition_label(exposition, "le", "+Inf");
    put_line(exposition, "_bucket", buffer_put_decimal, histogram->count);
    labels->size = own_size;
    put_line(exposition, "_sum", put_seconds, histogram->sum_us);
    put_line(exposition, "_count", buffer_put_decimal, histogram->count);
    labels->size = 0;
}
