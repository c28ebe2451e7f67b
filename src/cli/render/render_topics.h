/* render_topics.h: the server's answers about topics, as tables that are safe for a terminal. */
#ifndef LEAT_CLI_RENDER_RENDER_TOPICS_H
#define LEAT_CLI_RENDER_RENDER_TOPICS_H
#include <jansson.h>

#include "base/buffer.h"

/* The table of `topic ls`, from what lookup_topics gives. */
void render_topics(struct buffer *out, struct slice listing);

struct render_totals {
    uint64_t partitions;
    uint64_t messages;
    uint64_t bytes;
    size_t topics;
    size_t partial_topics; /* With a partition whose statistics are missing. */
};

/* The table of `server report` comes row by row, so that only one topic's statistics are in
 * memory. `name_width` is render_name_width of all the topics; `totals` starts zeroed. */
int render_name_width(struct slice listing);
void render_report_row(struct buffer *out, int name_width, struct slice topic,
                       struct render_totals *totals);
void render_report_end(struct buffer *out, int name_width, const struct render_totals *totals);
/* The figures of one such row, which the caller releases. */
json_t *render_report_json(struct slice topic);
#endif
