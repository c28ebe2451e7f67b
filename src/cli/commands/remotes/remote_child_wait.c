/* remote_child_wait.c: `topic wait`, which paces a move to another cluster. */
#include <inttypes.h>

#include "base/duration.h"
#include "cli/client/answer.h"
#include "cli/render/outcome.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/monotonic.h"
#include "cli/terminal/terminal.h"

/* A node that hangs must not use up the wait. It may itself be waiting for a partition's owner. */
#define PATIENCE_MS 15000
#define NOT_HOLDING (-1)

enum child_verdict { VERDICT_HOLDS, VERDICT_NOT_YET, VERDICT_NEVER };

struct child_wait {
    struct client *client;
    struct client_call call;
    const char *parent;
    const char *child;
    bool wants_lag_zero;
    struct error finding; /* How things stood at the latest look. */
};

static bool mends_by_itself(struct slice state)
{
    return slice_is(state, "running") || slice_is(state, "unavailable") ||
           slice_is(state, "throttled") || slice_is(state, "unknown");
}

static void describe_stall(struct child_wait *wait, struct slice child)
{
    struct slice stuck = answer_member(child, SLICE("blocked_at"));
    struct buffer place = {0};
    if (answer_member(stuck, SLICE("offset")).size)
        buffer_printf(&place, ", stuck at partition %" PRId64 ", offset %" PRId64,
                      answer_number(stuck, "partition"), answer_number(stuck, "offset"));
    error_set(&wait->finding, "%s: stalled (state %.*s%s)", wait->child,
              SLICE_PRINT(answer_text(child, "state")), buffer_text(&place));
    wait->finding.code = COMMAND_STALLED;
    buffer_free(&place);
}

static enum child_verdict judge(struct child_wait *wait, struct slice child)
{
    struct slice state = answer_text(child, "state");
    if (!slice_starts_with(answer_member(child, SLICE("remote")), SLICE("{"))) {
        error_set(&wait->finding, "%s has no remote child \"%s\"", wait->parent, wait->child);
        return VERDICT_NEVER;
    }
    if (!mends_by_itself(state)) {
        describe_stall(wait, child);
        return VERDICT_NEVER;
    }
    /* A partition whose owner did not answer may owe anything. */
    bool is_counted = answer_is_true(child, "lag_complete");
    int64_t lag = answer_number(child, "lag_messages");
    error_set(&wait->finding, "lag %" PRId64 "%s, state %.*s", lag, is_counted ? "" : " or more",
              SLICE_PRINT(state));
    bool holds =
        wait->wants_lag_zero ? is_counted && lag == 0 : answer_is_true(child, "source_drained");
    return holds ? VERDICT_HOLDS : VERDICT_NOT_YET;
}

static enum child_verdict look(struct child_wait *wait)
{
    call_prepare(&wait->call, "GET", wait->parent, "/children");
    if (answer_fetch(wait->client, &wait->call, &wait->finding))
        return judge(
            wait, answer_find(buffer_slice(&wait->call.answer), "children", "name", wait->child));
    client_move_on(wait->client);
    return call_may_retry(&wait->call) ? VERDICT_NOT_YET : VERDICT_NEVER;
}

static bool await_condition(struct child_wait *wait, const struct arguments *arguments,
                            struct error *error)
{
    int64_t start_ns = monotonic_ns();
    int64_t holds_since_ms = NOT_HOLDING;
    bool has_told = false;
    for (enum child_verdict verdict; (verdict = look(wait)) != VERDICT_NEVER; has_told = true) {
        int64_t now_ms = (monotonic_ns() - start_ns) / NS_PER_MS;
        if (verdict == VERDICT_NOT_YET)
            holds_since_ms = NOT_HOLDING;
        else if (holds_since_ms == NOT_HOLDING)
            holds_since_ms = now_ms;
        if (verdict == VERDICT_HOLDS &&
            now_ms - holds_since_ms >= arguments_number(arguments, "stable"))
            return arguments_has(arguments, "json")
                       ? outcome_print_json(arguments, "reached", wait->child, error)
                       : terminal_print_line(error, "%s: reached (%s)", wait->child,
                                             wait->finding.text);
        int64_t left_ms = arguments_number(arguments, "timeout") - now_ms;
        if (left_ms <= 0)
            return error_set(error, "%s: timed out%s (%s)", wait->child,
                             verdict == VERDICT_HOLDS ? " before it was stable" : "",
                             wait->finding.text);
        if (!has_told)
            terminal_note("waiting: %s", wait->finding.text);
        interrupt_sleep(MIN(left_ms, arguments_number(arguments, "interval")));
    }
    *error = wait->finding;
    return false;
}

static bool run_wait(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct child_wait wait = {client, .parent = arguments->operands.items[0],
                              .child = arguments->operands.items[1],
                              .wants_lag_zero = arguments_has(arguments, "lag-zero")};
    if (wait.wants_lag_zero == arguments_has(arguments, "source-drained"))
        return error_set(error, "give exactly one of --lag-zero and --source-drained");
    if (arguments_number(arguments, "interval") == 0)
        return error_set(error, "--interval must be above 0");
    client_set_patience(client, PATIENCE_MS);
    bool ok = await_condition(&wait, arguments, error);
    call_free(&wait.call);
    return ok;
}

const struct command command_topic_wait = {
    ON_A_PAIR,
    .name = "wait",
    .summary = "Wait until a remote child has caught up",
    .details =
        "It exits with 1 at the timeout, and with 2 at once if the link is paused or stalled.",
    .example = "leat topic wait orders orders-west --lag-zero --stable 30s",
    .flags = FLAGS({SWITCH_FLAG("lag-zero", "until it has sent everything")},
                   {SWITCH_FLAG("source-drained", "until local consumers have passed its start")},
                   {DURATION_FLAG("stable", "how long that must hold"), .initial = "0"},
                   {DURATION_FLAG("timeout", "fail after this long"), .initial = "30m"},
                   {DURATION_FLAG("interval", "how often it looks"), .initial = "2s"}, {JSON_FLAG}),
    .call = run_wait,
};
