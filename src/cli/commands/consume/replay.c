/* replay.c: `replay`, which prints a range of one partition. */
#include <inttypes.h>

#include "cli/client/answer.h"
#include "cli/client/lookup.h"
#include "cli/client/topic_answer.h"
#include "cli/commands/consume/reader.h"
#include "cli/terminal/terminal.h"

struct range {
    int64_t partition;
    int64_t from;
    int64_t to;
};

static bool find_range(struct client *client, const struct arguments *arguments,
                       struct range *range, struct error *error)
{
    *range = (struct range){arguments_number(arguments, "partition"),
                            arguments_number(arguments, "from"), arguments_number(arguments, "to")};
    if (!arguments_has(arguments, "partition"))
        return error_set(error, "replay needs --partition, because each has its own offsets");
    if (arguments_has(arguments, "to") && range->from > range->to)
        return error_set(error, "--from must not be past --to");

    struct client_call call = {0};
    struct slice partition;
    bool ok =
        lookup_topic(client, slice_of(arguments->operands.items[0]), &call, error) &&
        topic_answer_partition(buffer_slice(&call.answer), range->partition, &partition, error) &&
        topic_answer_is_available(partition, error);
    if (ok && !arguments_has(arguments, "from"))
        range->from = answer_number(partition, "oldest_offset");
    if (ok && !arguments_has(arguments, "to"))
        range->to = answer_number(partition, "high_watermark");
    call_free(&call);
    return ok;
}

static bool run_replay(struct client *client, const struct arguments *arguments,
                       struct error *error)
{
    struct range range;
    struct topic_reader reader;
    if (!find_range(client, arguments, &range, error) ||
        !reader_open(&reader, client, arguments, error))
        return false;
    int64_t reached = range.from;
    bool ok = reader_replay(&reader, range.partition, &reached, range.to, error);
    terminal_note("%" PRIu64 " message(s) replayed from p%" PRId64 " [%" PRId64 ", %" PRId64 ")",
                  reader.printed, range.partition, range.from, reached);
    reader_close(&reader);
    return ok;
}

const struct command command_replay = {
    ON_ONE_TOPIC,
    .name = "replay",
    .summary = "Print a partition's stored messages, acked or not",
    .example = "leat replay jobs --partition 0 --from 10 --to 15",
    .flags = FLAGS({INTEGER_FLAG("partition", 0, INT32_MAX, "the partition to read (required)")},
                   {INTEGER_FLAG("from", 0, INT64_MAX, "the first offset (default: the oldest)")},
                   {INTEGER_FLAG("to", 0, INT64_MAX, "stop before this offset (default: the end)")},
                   {READER_RAW_FLAG}, {READER_HEADERS_FLAG}, {JSON_LINES_FLAG}),
    .call = run_replay,
};
