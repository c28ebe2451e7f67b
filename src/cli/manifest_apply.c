/* manifest_apply.c: `apply`. */
#include <stdio.h>

#include "cli/input.h"
#include "cli/manifest_report.h"
#include "cli/manifest_review.h"
#include "cli/manifest_server.h"
#include "cli/terminal.h"

static bool confirm_pruning(const struct plan *plan, struct error *error)
{
    struct buffer text = {0};
    ARRAY_EACH (change, &plan->changes.list)
        if (change->is_pruning)
            manifest_report_change(&text, change);
    if (text.size == 0)
        return true;
    (void)fprintf(stderr, "%smake these removals? [y/N] ", buffer_text(&text));
    text.size = 0;
    bool ok = input_read_line(&text, error);
    struct slice answer = slice_trim(buffer_slice(&text));
    if (ok && !slice_equal_folded(answer, SLICE("y")) && !slice_equal_folded(answer, SLICE("yes")))
        ok = error_set(error, "aborted, and nothing was changed; --yes skips the question");
    buffer_free(&text);
    return ok;
}

/* Output that nobody reads must not stop the changes halfway, so it cannot fail. */
static bool make_changes(struct review *review, struct client *client, size_t *made,
                         struct error *error)
{
    ARRAY_EACH (change, &review->plan.changes.list) {
        struct buffer title = {0};
        struct error failure;
        manifest_report_title(&title, change);
        if (!manifest_server_change(client, change, &failure)) {
            error_set(error, "made %zu of %zu changes, then could not %s: %s", *made,
                      review->plan.changes.list.count, buffer_text(&title), failure.text);
            buffer_free(&title);
            return false;
        }
        ++*made;
        buffer_put_char(&title, '\n');
        if (!review->as_json)
            terminal_print(buffer_slice(&title), &failure);
        buffer_free(&title);
    }
    return true;
}

static bool apply_plan(struct review *review, struct client *client, struct error *error)
{
    size_t made = 0;
    bool ok = make_changes(review, client, &made, error);
    if (review->as_json) {
        json_t *report = manifest_report_json(review->file, &review->diagnostics, &review->plan);
        json_object_set_new(report, "applied", json_integer((json_int_t)made));
        return review_print_json(report, ok ? error : &(struct error){0}) && ok;
    }
    if (!ok)
        return false;
    if (review->plan.kept.count)
        terminal_note("kept %zu thing(s) that the manifest leaves out; `leat plan` lists them",
                      review->plan.kept.count);
    struct buffer out = {0};
    if (made)
        buffer_printf(&out, "%zu change(s) made\n", made);
    else
        buffer_put_text(&out, "no changes\n");
    return review_print(&out, error);
}

static bool run_apply(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct review review = {0};
    bool ok = review_plan(&review, client, arguments, error) &&
              (arguments_has(arguments, "yes") || confirm_pruning(&review.plan, error)) &&
              apply_plan(&review, client, error);
    review_free(&review);
    return ok;
}

const struct command command_apply = {
    ON_ONE_FILE,
    .name = "apply",
    .summary = "Make the server's topics, routes and mappings match a manifest",
    .example = "leat apply leat.toml --prune",
    .flags = FLAGS({SWITCH_FLAG("prune", "remove what the manifest leaves out, after asking")},
                   {SWITCH_FLAG("yes", "do not ask first"), .letter = 'y'}, {JSON_FLAG}),
    .call = run_apply,
};
