/* manifest.c: `validate`, `plan`, `apply` and `export`. */
#include "manifest/manifest.h"

#include <stdio.h>

#include "cli/arguments.h"
#include "cli/input.h"
#include "cli/manifest_report.h"
#include "cli/manifest_server.h"
#include "cli/render.h"
#include "cli/terminal.h"
#include "manifest/check.h"
#include "manifest/draw.h"
#include "manifest/export.h"
#include "manifest/toml_read.h"

/* One command's work on one file. Starts zeroed. */
struct review {
    const char *file;
    bool as_json;
    struct setup wanted;
    struct setup live;
    struct diagnostics diagnostics;
    struct plan plan;
};

static void review_free(struct review *review)
{
    plan_free(&review->plan);
    diagnostics_free(&review->diagnostics);
    setup_free(&review->live);
    setup_free(&review->wanted);
}

/* Frees `out`. */
static bool print(struct buffer *out, struct error *error)
{
    bool ok = terminal_print(buffer_slice(out), error);
    buffer_free(out);
    return ok;
}

/* Releases `report`. */
static bool print_report(json_t *report, struct error *error)
{
    struct buffer out = {0};
    render_json(&out, report);
    json_decref(report);
    return print(&out, error);
}

static bool read_file(struct review *review, const struct arguments *arguments, struct error *error)
{
    const char *path = arguments->operands.items[0];
    review->file = strcmp(path, "-") == 0 ? "stdin" : path;
    review->as_json |= arguments_has(arguments, "json");
    struct buffer text = {0};
    bool ok = input_read_file(path, TOML_BYTES_MAX, &text, error);
    if (ok)
        manifest_read(&review->wanted, buffer_slice(&text), &review->diagnostics);
    buffer_free(&text);
    return ok;
}

/* Shows what was found, and fails if that includes a fault. */
static bool judge(struct review *review, struct error *error)
{
    struct diagnostics *all = &review->diagnostics;
    diagnostics_sort(all);
    if (!review->as_json)
        manifest_report_diagnostics(review->file, all);
    if (all->fault_count == 0)
        return true;
    if (review->as_json)
        print_report(manifest_report_json(review->file, all, NULL), error);
    const struct toml_value *document = review->wanted.document;
    return error_set(
        error, "%s has %zu fault(s)%s", review->file, all->fault_count,
        document && toml_is_whole(document) ? "" : ", and what could not be read may hide more");
}

static bool make_plan(struct review *review, struct client *client,
                      const struct arguments *arguments, struct error *error)
{
    if (!read_file(review, arguments, error))
        return false;
    if (review->diagnostics.fault_count)
        check_coverage(&review->wanted, NULL, &review->diagnostics);
    else if (manifest_server_read(client, &review->live, error))
        plan_make(&review->plan, &review->wanted, &review->live, arguments_has(arguments, "prune"),
                  &review->diagnostics);
    else
        return false;
    return judge(review, error);
}

static bool run_validate(const struct arguments *arguments, struct error *error)
{
    struct review review = {0};
    bool ok = read_file(&review, arguments, error);
    if (ok)
        check_coverage(&review.wanted, NULL, &review.diagnostics);
    ok = ok && judge(&review, error);
    if (ok && review.as_json) {
        ok = print_report(manifest_report_json(review.file, &review.diagnostics, NULL), error);
    } else if (ok) {
        struct buffer out = {0};
        terminal_escape(&out, slice_of(review.file));
        buffer_printf(&out, " is valid: %zu topic(s), %zu step(s), %zu mapping(s)\n",
                      review.wanted.topics.count, review.wanted.steps.count,
                      review.wanted.mappings.count);
        ok = print(&out, error);
    }
    review_free(&review);
    return ok;
}

static bool run_plan(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct slice format = slice_of(arguments_text(arguments, "format"));
    bool as_mermaid = slice_is(format, "mermaid");
    struct review review = {.as_json = slice_is(format, "json")};
    if (!as_mermaid && !review.as_json && !slice_is(format, "text"))
        return error_set(error, "--format must be text, mermaid or json");
    if (as_mermaid && arguments_has(arguments, "json"))
        return error_set(error, "give --json or --format mermaid, not both");

    bool ok = make_plan(&review, client, arguments, error);
    struct buffer out = {0};
    if (ok && review.as_json) {
        ok = print_report(manifest_report_json(review.file, &review.diagnostics, &review.plan),
                          error);
    } else if (ok && as_mermaid) {
        draw_mermaid(&out, &review.plan.goal);
    } else if (ok) {
        manifest_report_plan(&out, &review.plan);
    }
    ok = ok && print(&out, error);
    review_free(&review);
    return ok;
}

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
        return print_report(report, ok ? error : &(struct error){0}) && ok;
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
    return print(&out, error);
}

static bool run_apply(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct review review = {0};
    bool ok = make_plan(&review, client, arguments, error) &&
              (arguments_has(arguments, "yes") || confirm_pruning(&review.plan, error)) &&
              apply_plan(&review, client, error);
    review_free(&review);
    return ok;
}

static bool run_export(struct client *client, UNUSED const struct arguments *arguments,
                       struct error *error)
{
    struct setup live = {0};
    struct buffer text = {0};
    struct buffer out = {0};
    bool ok = manifest_server_read(client, &live, error);
    if (ok) {
        export_setup(&text, &live);
        /* Only strings can hold such characters, and TOML reads the escapes as the same text. */
        manifest_report_lines(&out, "", buffer_slice(&text));
        if (out.size > TOML_BYTES_MAX)
            terminal_note("warning: this is more than the %zu bytes that one manifest may have",
                          TOML_BYTES_MAX);
        ok = print(&out, error);
    }
    buffer_free(&text);
    setup_free(&live);
    return ok;
}

#define ON_ONE_FILE .operands = "FILE", .operands_min = 1, .operands_max = 1
#define JSON_FLAG SWITCH_FLAG("json", "print the result as JSON")

const struct command command_validate = {
    ON_ONE_FILE,
    .name = "validate",
    .summary = "Report every fault of a manifest, without a server",
    .example = "leat validate leat.toml",
    .flags = FLAGS({JSON_FLAG}),
    .run = run_validate,
};

const struct command command_plan = {
    ON_ONE_FILE,
    .name = "plan",
    .summary = "Show what applying a manifest would change, and its graph",
    .example = "leat plan leat.toml --format mermaid",
    .flags = FLAGS(
        {SWITCH_FLAG("prune", "plan to remove what the manifest leaves out")},
        {TEXT_FLAG("format", "F", "text, json, or mermaid for the graph alone"), .initial = "text"},
        {JSON_FLAG}),
    .call = run_plan,
};

const struct command command_apply = {
    ON_ONE_FILE,
    .name = "apply",
    .summary = "Make the server's topics, routes and mappings match a manifest",
    .example = "leat apply leat.toml --prune",
    .flags = FLAGS({SWITCH_FLAG("prune", "remove what the manifest leaves out, after asking")},
                   {SWITCH_FLAG("yes", "do not ask first"), .letter = 'y'}, {JSON_FLAG}),
    .call = run_apply,
};

const struct command command_export = {
    .name = "export",
    .summary = "Print the server's topics, routes and mappings as a manifest",
    .example = "leat export",
    .call = run_export,
};
