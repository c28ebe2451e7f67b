/* cluster_wait.c: `cluster wait`, which paces a rolling restart. */
#include <inttypes.h>

#include "base/duration.h"
#include "cli/client/answer.h"
#include "cli/render/outcome.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/monotonic.h"
#include "cli/terminal/terminal.h"

#define POLL_MS 200
/* A node that hangs must not use up the wait. */
#define PATIENCE_MS 3000

enum safety_verdict { VERDICT_SAFE, VERDICT_NOT_YET, VERDICT_NEVER };

struct safety_wait {
    struct client *client;
    struct client_call call;
    const char *node;
    bool is_member;
};

static enum safety_verdict judge_failure(const struct safety_wait *wait)
{
    client_move_on(wait->client);
    return call_may_retry(&wait->call) ? VERDICT_NOT_YET : VERDICT_NEVER;
}

static bool fetch(struct safety_wait *wait, const char *path, struct error *why)
{
    call_prepare_path(&wait->call, "GET", path);
    return answer_fetch(wait->client, &wait->call, why);
}

static bool find_member(struct safety_wait *wait, struct error *why)
{
    wait->is_member =
        answer_find(buffer_slice(&wait->call.answer), "members", "id", wait->node).size;
    return wait->is_member ||
           error_set(why, "there is no member \"%.64s\"; `leat cluster members` lists them",
                     wait->node);
}

static enum safety_verdict judge_health(const struct safety_wait *wait, struct error *why)
{
    struct json_scanner nodes = answer_enter_list(buffer_slice(&wait->call.answer), "safe_to_stop");
    size_t count = 0;
    for (struct slice node; answer_next_element(&nodes, &node); count++) {
        if (slice_is(answer_string(node), wait->node))
            return VERDICT_SAFE;
    }
    /* A node that is cut off says that for ever. */
    if (count == 0)
        client_move_on(wait->client);
    int64_t thin = answer_number(buffer_slice(&wait->call.answer), "under_replicated");
    if (thin)
        error_set(why, "%" PRId64 " partition(s) are under-replicated", thin);
    else
        error_set(why, "it is out of reach, or Raft's majority or a min_in_sync needs it");
    return VERDICT_NOT_YET;
}

static enum safety_verdict ask(struct safety_wait *wait, struct error *why)
{
    if (!wait->is_member) {
        if (!client_fetch_nodes(wait->client, &wait->call, why) ||
            !fetch(wait, "/v1/cluster/members", why))
            return judge_failure(wait);
        if (!find_member(wait, why))
            return VERDICT_NEVER;
    }
    return fetch(wait, "/v1/cluster/health", why) ? judge_health(wait, why) : judge_failure(wait);
}

static bool await_safety(struct safety_wait *wait, int64_t timeout_ms, struct error *error)
{
    int64_t start_ns = monotonic_ns();
    struct error why;
    bool has_told = false;
    enum safety_verdict verdict;
    while ((verdict = ask(wait, &why)) == VERDICT_NOT_YET) {
        int64_t left_ms = timeout_ms - (monotonic_ns() - start_ns) / NS_PER_MS;
        if (left_ms <= 0)
            return error_set(error, "timed out; %s is not safe to stop: %s", wait->node, why.text);
        if (!has_told)
            terminal_note("waiting: %s", why.text);
        has_told = true;
        interrupt_sleep(MIN(left_ms, POLL_MS));
    }
    if (verdict == VERDICT_NEVER)
        *error = why;
    return verdict == VERDICT_SAFE;
}

static bool run_wait(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct safety_wait wait = {client, .node = arguments_text(arguments, "safe-to-stop")};
    if (!wait.node)
        return error_set(error,
                         "wait needs --safe-to-stop, with an ID from `leat cluster members`");
    client_set_patience(client, PATIENCE_MS);
    bool ok = await_safety(
        &wait,
        arguments_has(arguments, "timeout") ? arguments_number(arguments, "timeout") : INT64_MAX,
        error);
    call_free(&wait.call);
    if (arguments_has(arguments, "json"))
        return ok && outcome_print_json(arguments, "reached", wait.node, error);
    return ok && terminal_print_line(error, "%s is safe to stop", wait.node);
}

const struct command command_cluster_wait = {
    .group = "cluster",
    .name = "wait",
    .summary = "Wait until the cluster can do without a member",
    .example = "leat cluster wait --safe-to-stop n2 --timeout 10m",
    .flags = FLAGS({TEXT_FLAG("safe-to-stop", "MEMBER", "the member that is to stop")},
                   {DURATION_FLAG("timeout", "fail after this long; without it, wait for ever")},
                   {JSON_FLAG}),
    .call = run_wait,
};
