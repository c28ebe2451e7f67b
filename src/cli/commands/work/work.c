/* work.c: `work`, which makes a consumer of any program. */
#include "base/duration.h"
#include "base/memory.h"
#include "cli/client/answer.h"
#include "cli/commands/queues/group.h"
#include "cli/commands/work/worker.h"
#include "cli/terminal/interrupt.h"
#include "model/api_terms.h"

/* Above a consume's wait, and short enough to leave a frozen node within a usual lease. */
#define PATIENCE_MS 15000

/* The group's visibility timeout, or else the topic's. */
static bool fetch_lease(struct job_terms *terms, struct error *error)
{
    struct client_call call = {0};
    call_prepare(&call, "GET", terms->topic, "/groups");
    bool ok = client_send_until_answered(terms->client, &call, error);
    struct slice group = answer_find(buffer_slice(&call.answer), "groups", "name", terms->group);
    int64_t lease_ms = answer_number(group, "visibility_timeout_ms");
    if (ok && lease_ms == 0) {
        call_prepare(&call, "GET", terms->topic, "?partition=0");
        ok = client_send_until_answered(terms->client, &call, error);
        lease_ms = answer_number(buffer_slice(&call.answer), "visibility_timeout_ms");
    }
    terms->lease_ms = CLAMP(lease_ms, VISIBILITY_MS_MIN, VISIBILITY_MS_MAX);
    call_free(&call);
    return ok;
}

static bool run_work(struct client *client, const struct arguments *arguments, struct error *error)
{
    size_t word_count = arguments->operands.count - 1;
    char **words = memory_zeroed(word_count + 1, sizeof *words);
    memcpy(words, arguments->operands.items + 1, word_count * sizeof *words);
    struct worker_options options = {
        .terms = {.client = client,
                  .topic = arguments->operands.items[0],
                  .group = arguments_text(arguments, "group"),
                  .lease_ms = arguments_number(arguments, "visibility"),
                  .program = {words, .prints_to_stderr = arguments_has(arguments, "json")}},
        .concurrency = (size_t)arguments_number(arguments, "concurrency"),
        .ends_when_empty = arguments_has(arguments, "until-empty"),
        .prints_json = arguments_has(arguments, "json")};
    interrupt_catch();
    interrupt_catch_hangup_and_quit();
    client_set_patience(client, PATIENCE_MS);
    bool ok = program_check(&options.terms.program, error) &&
              client_begin_long_run(client, error) &&
              (options.terms.lease_ms || fetch_lease(&options.terms, error)) &&
              worker_run(&options, error);
    free(words);
    return ok;
}

const struct command command_work = {
    .name = "work",
    .operands = "TOPIC -- PROGRAM...",
    .operands_min = 2,
    .operands_max = SIZE_MAX,
    .summary = "Run a program on each message; exit status 0 acks it",
    .details =
        "The program gets the payload on stdin, and these variables: LEAT_TOPIC, LEAT_GROUP,\n"
        "LEAT_PARTITION, LEAT_OFFSET, LEAT_KEY, LEAT_KEY_BASE64, LEAT_SUBJECT, LEAT_TIMESTAMP_MS,\n"
        "LEAT_DELIVERY_COUNT, LEAT_HEADERS and LEAT_HEADER_<NAME>. Any other status nacks, with\n"
        "the last line of stderr as the reason. Ctrl-C, SIGTERM or SIGHUP lets jobs finish.\n"
        "For a deleted key, stdin is empty and LEAT_TOMBSTONE is true.",
    .example = "leat work jobs --concurrency 8 -- ./resize --width 200",
    .flags = FLAGS(
        {INTEGER_FLAG("concurrency", 1, WORKER_JOBS_MAX, "how many run at once"), .initial = "1",
         .letter = 'c'},
        {GROUP_FLAG}, {SWITCH_FLAG("until-empty", "end once the group has nothing unacked")},
        {DURATION_FLAG("visibility", "how soon a dead worker's jobs come again; else the group's")},
        {SWITCH_FLAG("json", "print a line for each run; the program's stdout goes to stderr")}),
    .call = run_work,
};
