#include "cli/render/render_queues.h"

#include <inttypes.h>
#include <time.h>

#include "base/duration.h"
#include "base/utf8.h"
#include "cli/client/answer.h"
#include "cli/render/listing.h"
#include "cli/render/message.h"
#include "cli/terminal/terminal.h"

#define EXCERPT_BYTES 60

/* To the nearest unit that a person cares about at that size. */
static void put_roughly(struct buffer *cells, int64_t ms)
{
    int64_t unit_ms = ms < MS_PER_SECOND ? 1 : MS_PER_SECOND;
    if (ms >= MS_PER_HOUR)
        unit_ms = ms < 24 * MS_PER_HOUR ? 60 * MS_PER_SECOND : MS_PER_HOUR;
    duration_put_briefly(cells, (uint64_t)(ms / unit_ms * unit_ms));
}

static void add_span(struct buffer *cells, int64_t ms)
{
    if (ms > 0)
        put_roughly(cells, ms);
    else
        buffer_put_char(cells, '-');
    table_end_cell(cells);
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * MS_PER_SECOND + now.tv_nsec / NS_PER_MS;
}

static void add_excerpt(struct buffer *cells, struct slice bytes)
{
    struct slice start = utf8_is_valid(bytes) ? utf8_prefix(bytes, EXCERPT_BYTES)
                                              : slice_prefix(bytes, EXCERPT_BYTES / 4);
    terminal_escape(cells, bytes.size ? start : SLICE("-"));
    buffer_put_text(cells, start.size < bytes.size ? "..." : "");
    table_end_cell(cells);
}

static void add_string(struct buffer *cells, struct slice object, const char *name)
{
    struct buffer scratch = {0};
    add_excerpt(cells, answer_unquote(answer_member(object, slice_of(name)), &scratch));
    buffer_free(&scratch);
}

static void add_retry(struct buffer *cells, struct slice retry)
{
    if (answer_number(retry, "initial_ms")) {
        duration_put_briefly(cells, (uint64_t)answer_number(retry, "initial_ms"));
        buffer_printf(cells, " x%g to ", answer_fraction(retry, "multiplier"));
        duration_put_briefly(cells, (uint64_t)answer_number(retry, "max_ms"));
    } else {
        buffer_put_char(cells, '-');
    }
    table_end_cell(cells);
}

static void add_group(struct buffer *cells, struct slice group)
{
    struct slice dead = answer_member(group, SLICE("dead_letter"));
    table_add_text(cells, answer_text(group, "name"));
    table_add_text(cells, answer_is_true(group, "paused") ? SLICE("paused") : SLICE("running"));
    add_span(cells, answer_number(group, "visibility_timeout_ms"));
    add_retry(cells, answer_member(group, SLICE("retry")));
    terminal_escape(cells, dead.size ? answer_text(dead, "topic") : SLICE("-"));
    if (dead.size)
        buffer_printf(cells, " after %" PRId64, answer_number(dead, "max_deliveries"));
    table_end_cell(cells);
    table_add_text(cells, answer_member(group, SLICE("when")));
}

void render_groups(struct buffer *out, struct slice listing)
{
    static const struct table_column columns[] = {{"GROUP", false},       {"STATE", false},
                                                  {"VISIBILITY", false},  {"RETRY", false},
                                                  {"DEAD-LETTER", false}, {"WHEN", false}};
    listing_put(out, answer_enter_list(listing, "groups"),
                (struct listing_table){"no groups", columns, COUNT_OF(columns), add_group});
}

static void add_lag(struct buffer *cells, struct slice lag)
{
    static const char *const counts[] = {"ready", "in_flight", "scheduled", "blocked",
                                         "max_delivery_count"};
    table_add_text(cells, answer_text(lag, "topic"));
    table_add_text(cells, answer_text(lag, "group"));
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        table_add_number(cells, answer_number(lag, counts[i]));
    add_span(cells, answer_number(lag, "oldest_unacked_age_ms"));
    buffer_printf(cells, "%.1f\t%.1f\t", answer_fraction(lag, "in_rate"),
                  answer_fraction(lag, "ack_rate"));
    double drain_s = answer_fraction(lag, "drain_seconds");
    add_span(cells, (int64_t)CLAMP(drain_s, 0, 1e12) * MS_PER_SECOND);
    terminal_escape(cells, answer_text(lag, "state"));
    if (answer_is_true(lag, "partial"))
        buffer_put_text(cells, " (some partitions did not answer)");
    if (answer_number(lag, "expired_unacked"))
        buffer_printf(cells, " (%" PRId64 " expired unacked)",
                      answer_number(lag, "expired_unacked"));
    table_end_cell(cells);
}

void render_lag(struct buffer *out, struct slice listing)
{
    static const struct table_column columns[] = {
        {"TOPIC", false},    {"GROUP", false},  {"READY", true}, {"IN-FLIGHT", true},
        {"SCHEDULED", true}, {"BLOCKED", true}, {"TRIES", true}, {"OLDEST", true},
        {"IN/S", true},      {"ACK/S", true},   {"DRAIN", true}, {"STATE", false}};
    listing_put(out, answer_enter_list(listing, "groups"),
                (struct listing_table){"no groups", columns, COUNT_OF(columns), add_lag});
}

/* A row starts with the message's place and key, and ends with its payload. */
static void add_message(struct buffer *cells, struct slice json,
                        void (*add_middle)(struct buffer *cells, struct slice json))
{
    struct consumed_message message = {0};
    struct error ignored;
    message_parse(&message, json, &ignored);
    table_add_number(cells, message.partition);
    table_add_number(cells, message.offset);
    add_excerpt(cells, buffer_slice(&message.key));
    add_span(cells, now_ms() - MAX(message.timestamp_ms, 0));
    add_middle(cells, json);
    add_excerpt(cells, message.is_tombstone ? SLICE(MESSAGE_TOMBSTONE_TEXT)
                                            : buffer_slice(&message.payload));
    message_free(&message);
}

static void put_messages(struct buffer *out, struct slice listing, struct listing_table table)
{
    listing_put(out, answer_enter_list(listing, "messages"), table);
    if (answer_is_true(listing, "more"))
        buffer_put_text(out, "there are more; --limit shows them\n");
}

static void add_standing(struct buffer *cells, struct slice message)
{
    table_add_text(cells, answer_text(message, "state"));
    table_add_number(cells, answer_number(message, "delivery_count"));
    add_span(cells, MAX(answer_number(message, "due_at_ms"), 0) - now_ms());
    add_string(cells, message, "last_reason");
}

static void add_unacked(struct buffer *cells, struct slice message)
{
    add_message(cells, message, add_standing);
}

void render_unacked(struct buffer *out, struct slice listing)
{
    static const struct table_column columns[] = {
        {"PARTITION", true}, {"OFFSET", true},  {"KEY", false},
        {"AGE", true},       {"STATE", false},  {"TRIES", true},
        {"DUE-IN", true},    {"REASON", false}, {"PAYLOAD", false}};
    put_messages(
        out, listing,
        (struct listing_table){"no unacked messages", columns, COUNT_OF(columns), add_unacked});
}

static void add_death(struct buffer *cells, struct slice message)
{
    struct slice headers = answer_member(message, SLICE("headers"));
    table_add_text(cells, answer_text(headers, "leat-dead-topic"));
    table_add_text(cells, answer_text(headers, "leat-dead-group"));
    table_add_text(cells, answer_text(headers, "leat-dead-deliveries"));
    add_string(cells, headers, "leat-dead-reason");
}

static void add_dead_letter(struct buffer *cells, struct slice message)
{
    add_message(cells, message, add_death);
}

void render_dead_letters(struct buffer *out, struct slice listing)
{
    static const struct table_column columns[] = {
        {"PARTITION", true}, {"OFFSET", true},  {"KEY", false},
        {"AGE", true},       {"FROM", false},   {"GROUP", false},
        {"TRIES", true},     {"REASON", false}, {"PAYLOAD", false}};
    put_messages(
        out, listing,
        (struct listing_table){"no dead letters", columns, COUNT_OF(columns), add_dead_letter});
}
