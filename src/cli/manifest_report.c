#include "cli/manifest_report.h"

#include "base/json_put.h"
#include "cli/terminal.h"
#include "manifest/draw.h"

static const char *const action_names[] = {
    [CHANGE_CREATE] = "create", [CHANGE_UPDATE] = "update", [CHANGE_REMOVE] = "remove"};

void manifest_report_lines(struct buffer *out, const char *indent, struct slice lines)
{
    while (lines.size) {
        buffer_put_text(out, indent);
        terminal_escape(out, slice_cut(&lines, '\n'));
        buffer_put_char(out, '\n');
    }
}

void manifest_report_diagnostics(const char *file, const struct diagnostics *all)
{
    ARRAY_EACH (diagnostic, &all->list) {
        const char *severity = diagnostic->is_warning ? "warning" : "error";
        if (diagnostic->place.line)
            terminal_note("%s:%u:%u: %s: %s", file, diagnostic->place.line,
                          diagnostic->place.column, severity, diagnostic->problem);
        else
            terminal_note("%s: %s: %s", file, severity, diagnostic->problem);
        terminal_note("    fix: %s", diagnostic->fix);
    }
}

void manifest_report_title(struct buffer *out, const struct change *change)
{
    buffer_printf(out, "%s %s%s%s", action_names[change->action], change->kind,
                  *change->name ? " " : "", change->name);
    if (change->action == CHANGE_REMOVE && strcmp(change->kind, "topic") == 0)
        buffer_put_text(out, ", with all its messages");
}

void manifest_report_change(struct buffer *out, const struct change *change)
{
    manifest_report_title(out, change);
    buffer_put_char(out, '\n');
    manifest_report_lines(out, "    ", buffer_slice(&change->details));
}

void manifest_report_plan(struct buffer *out, const struct plan *plan)
{
    ARRAY_EACH (change, &plan->changes.list)
        manifest_report_change(out, change);
    if (plan->changes.list.count)
        buffer_printf(out, "%zu change(s)\n", plan->changes.list.count);
    else
        buffer_put_text(out, "no changes\n");

    struct buffer text = {0};
    ARRAY_EACH (leftover, &plan->kept)
        buffer_printf(&text, "%s %s\n", leftover->kind, leftover->name);
    if (text.size)
        buffer_put_text(out, "\nnot in the manifest, and kept unless you --prune:\n");
    manifest_report_lines(out, "  ", buffer_slice(&text));
    text.size = 0;
    draw_text(&text, &plan->goal);
    if (text.size)
        buffer_printf(out, "\ngraph:\n%s", buffer_text(&text));
    buffer_free(&text);
}

/* jansson refuses bytes that are not UTF-8, such as a file's name or a text that was cut. */
static json_t *text_value(struct slice text)
{
    struct buffer quoted = {0};
    json_put_string(&quoted, text);
    json_t *value = json_loadb(quoted.data, quoted.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    buffer_free(&quoted);
    return value;
}

static json_t *diagnostics_value(const char *file, const struct diagnostics *all, bool warnings)
{
    json_t *list = json_array();
    ARRAY_EACH (diagnostic, &all->list) {
        if (diagnostic->is_warning == warnings)
            json_array_append_new(list, json_pack("{s:o,s:I,s:I,s:o,s:o}", "file",
                                                  text_value(slice_of(file)), "line",
                                                  (json_int_t)diagnostic->place.line, "column",
                                                  (json_int_t)diagnostic->place.column, "problem",
                                                  text_value(slice_of(diagnostic->problem)), "fix",
                                                  text_value(slice_of(diagnostic->fix))));
    }
    return list;
}

static json_t *change_value(const struct change *change)
{
    json_t *details = json_array();
    for (struct slice lines = buffer_slice(&change->details); lines.size;)
        json_array_append_new(details, text_value(slice_cut(&lines, '\n')));
    return json_pack("{s:s,s:s,s:s,s:b,s:o}", "action", action_names[change->action], "kind",
                     change->kind, "name", change->name, "prunes", change->is_pruning, "details",
                     details);
}

json_t *manifest_report_json(const char *file, const struct diagnostics *all,
                             const struct plan *plan)
{
    json_t *report = json_pack("{s:b,s:o,s:o}", "valid", all->fault_count == 0, "faults",
                               diagnostics_value(file, all, false), "warnings",
                               diagnostics_value(file, all, true));
    if (!plan)
        return report;
    json_t *changes = json_array();
    json_t *kept = json_array();
    ARRAY_EACH (change, &plan->changes.list)
        json_array_append_new(changes, change_value(change));
    ARRAY_EACH (leftover, &plan->kept)
        json_array_append_new(kept, json_pack("{s:s,s:o}", "kind", leftover->kind, "name",
                                              text_value(slice_of(leftover->name))));
    json_object_set_new(report, "changes", changes);
    json_object_set_new(report, "kept", kept);
    json_object_set_new(report, "graph", draw_json(&plan->goal));
    return report;
}
