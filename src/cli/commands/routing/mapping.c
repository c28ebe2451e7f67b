/* mapping.c: `mapping ls`, `set` and `test`. */
#include <inttypes.h>
#include <unistd.h>

#include "cli/client/answer.h"
#include "cli/client/query_flags.h"
#include "cli/render/render.h"
#include "cli/terminal/input.h"
#include "cli/terminal/terminal.h"
#include "routing/mappings.h"
#include "server/system_host.h"

static void note_fault(UNUSED struct fault_sink *sink, const struct fault *fault)
{
    terminal_note("%.600s%s%s%s%s%s", fault->pointer + (*fault->pointer == '/'),
                  *fault->pointer ? ": " : "", fault->problem, *fault->fix ? " (" : "", fault->fix,
                  *fault->fix ? ")" : "");
}

static struct json_scanner enter_rules(struct slice answer)
{
    return answer_enter(answer_member(answer, SLICE("mappings")), JSON_KIND_OBJECT);
}

static void render_rules(struct buffer *out, struct slice answer)
{
    struct buffer scratch = {0};
    struct json_scanner rules = enter_rules(answer);
    for (struct slice source, destination; answer_next_member(&rules, &source, &destination);) {
        terminal_escape(out, answer_unquote_name(source, &scratch));
        buffer_put_text(out, " -> ");
        terminal_escape(out, answer_unquote(destination, &scratch));
        buffer_put_char(out, '\n');
    }
    if (out->size == 0)
        terminal_note("no mappings");
    buffer_free(&scratch);
}

static bool run_ls(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct client_call call = {0};
    call_prepare_path(&call, "GET", "/v1/mappings");
    bool ok = answer_fetch(client, &call, error) &&
              answer_print_as(buffer_slice(&call.answer), arguments, render_rules, error);
    call_free(&call);
    return ok;
}

/* The object of rules, which a file may hold alone, or wrapped as the API has it. */
static struct slice unwrap(struct slice text)
{
    struct json_scanner scanner;
    struct slice name;
    struct slice rules;
    json_scan_start(&scanner, text);
    if (json_scan_peek(&scanner) != JSON_KIND_OBJECT)
        return text;
    json_scan_enter(&scanner);
    bool is_wrapped = json_scan_next_member(&scanner, &name) && slice_is(name, "\"mappings\"") &&
                      json_scan_peek(&scanner) == JSON_KIND_OBJECT &&
                      json_scan_value(&scanner, &rules) &&
                      !json_scan_next_member(&scanner, &name) && json_scan_finish(&scanner);
    return is_wrapped ? rules : text;
}

/* Reads the rules here, so that all their faults are shown at once. */
static bool read_body(const char *path, struct buffer *body, struct error *error)
{
    if (strcmp(path, "-") == 0 && isatty(STDIN_FILENO))
        terminal_note("type the mappings as JSON, then Ctrl-D");
    if (!input_read_file(path, INPUT_SIZE_MAX, body, error) ||
        !input_check_json(buffer_slice(body), "the input", &(struct slice){0}, error))
        return false;
    struct mappings *mappings =
        mappings_parse(unwrap(buffer_slice(body)), &(struct fault_sink){note_fault});
    if (!mappings)
        return error_set(error, "the mappings have faults; nothing was changed");
    body->size = 0;
    buffer_put_text(body, "{\"mappings\":");
    mappings_put(body, mappings);
    buffer_put_char(body, '}');
    mappings_free(mappings);
    return true;
}

static void note_uncovered(struct slice answer)
{
    struct buffer scratch = {0};
    struct json_scanner subjects = answer_enter_list(answer, "uncovered");
    for (struct slice subject; answer_next_element(&subjects, &subject);) {
        struct slice text = answer_unquote(subject, &scratch);
        terminal_note("no topic claims %.*s", SLICE_PRINT(text));
    }
    if (answer_is_true(answer, "incomplete"))
        terminal_note("the server's report is incomplete");
    buffer_free(&scratch);
}

static bool print_outcome(struct slice answer, bool is_dry_run, struct error *error)
{
    struct buffer out = {0};
    size_t count = 0;
    struct json_scanner rules = enter_rules(answer);
    for (struct slice source, destination; answer_next_member(&rules, &source, &destination);)
        count++;
    buffer_printf(&out, "%s %zu mapping%s\n", is_dry_run ? "would set" : "set", count,
                  count == 1 ? "" : "s");
    struct json_scanner moving = answer_enter_list(answer, "moving");
    for (struct slice topic; answer_next_element(&moving, &topic);) {
        buffer_put_text(&out, "keys may move from ");
        terminal_escape(&out, answer_text(topic, "topic"));
        buffer_printf(&out, ": %" PRId64 " unacked\n", answer_number(topic, "unacked_messages"));
    }
    return terminal_print_and_free(&out, error);
}

static bool send_mappings(struct client *client, struct client_call *call,
                          const struct arguments *arguments, struct error *error)
{
    bool ok = client_send(client, call, error);
    if (!answer_check(call, ok ? error : &(struct error){0}))
        return false;
    struct slice answer = buffer_slice(&call->answer);
    note_uncovered(answer);
    return ok && (arguments_has(arguments, "json")
                      ? answer_print_text(answer, error)
                      : print_outcome(answer, arguments_has(arguments, "dry-run"), error));
}

static bool run_set(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct client_call call = {0};
    call_prepare_path(&call, "PUT", "/v1/mappings");
    query_flags_add(&call, arguments, FLAG_NAMES("force", "dry-run"));
    const char *path = arguments_operand(arguments, 0);
    struct buffer body = {0};
    bool ok = read_body(path ? path : "-", &body, error);
    call.body = buffer_slice(&body);
    call.body_is_json = true;
    ok = ok && send_mappings(client, &call, arguments, error);
    call_free(&call);
    buffer_free(&body);
    return ok;
}

static bool map_subject(const struct mapping *rule, const char *text, uint64_t random,
                        struct buffer *mapped, struct error *error)
{
    struct slice subject = slice_of(text);
    struct error why;
    if (!subject_check(subject, &why))
        return error_set(error, "\"%.255s\" is not a subject: %s", text, why.text);
    if (subject_matches(slice_of(rule->source), subject))
        return mapping_apply(rule, subject, random, mapped, &why) ||
               error_set(error, "%s: %s", text, why.text);
    terminal_note("%s does not match %s, and stays as it is", text, rule->source);
    buffer_put(mapped, subject);
    return true;
}

static bool run_test(const struct arguments *arguments, struct error *error)
{
    const char *const *operands = arguments->operands.items;
    struct mapping rule;
    if (!mapping_parse(&rule, slice_of(operands[0]), slice_of(operands[1]),
                       &(struct fault_sink){note_fault}))
        return error_set(error, "the mapping is invalid");
    struct system_host system;
    system_host_init(&system, NULL);
    bool ok = true;
    bool as_json = arguments_has(arguments, "json");
    json_t *results = json_array();
    struct buffer mapped = {0};
    for (size_t i = 2; ok && i < arguments->operands.count; i++) {
        mapped.size = 0;
        ok = map_subject(&rule, operands[i], system.host.random(&system.host), &mapped, error) &&
             (as_json || terminal_print_line(error, "%s", buffer_text(&mapped)));
        json_array_append_new(results, json_pack("{s:s,s:s}", "subject", operands[i], "mapped",
                                                 buffer_text(&mapped)));
    }
    ok = ok && (!as_json || answer_print_value(json_incref(results), error));
    json_decref(results);
    buffer_free(&mapped);
    mapping_free(&rule);
    return ok;
}

const struct command command_mapping_ls = {
    .group = "mapping",
    .name = "ls",
    .summary = "List the subject mappings",
    .example = "leat mapping ls --json > mappings.json",
    .flags = FLAGS({SWITCH_FLAG("json", "print them as JSON, which `mapping set` reads")}),
    .call = run_ls,
};

const struct command command_mapping_set = {
    .group = "mapping",
    .name = "set",
    .operands = "[FILE]",
    .operands_max = 1,
    .summary = "Replace all mappings with those in a JSON file, or stdin",
    .example = "echo '{\"orders.*\":\"orders.$1.{{partition(3,1)}}\"}' | leat mapping set",
    .flags = FLAGS({SWITCH_FLAG("dry-run", "change nothing; show where keys would move from")},
                   {SWITCH_FLAG("force", "even if a partition number would reach no topic")},
                   {JSON_FLAG}),
    .call = run_set,
};

const struct command command_mapping_test = {
    .group = "mapping",
    .name = "test",
    .operands = "SOURCE DESTINATION SUBJECT...",
    .operands_min = 3,
    .operands_max = SIZE_MAX,
    .summary = "Show what a mapping makes of subjects, offline",
    .example = "leat mapping test 'orders.*' 'orders.$1.{{partition(3,1)}}' orders.1 orders.2",
    .flags = FLAGS({JSON_FLAG}),
    .run = run_test,
};
