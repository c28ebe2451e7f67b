/* route.c: `route ls`, `info`, `set`, `rm`, `pause` and `resume`. */
#include "routing/route.h"

#include "cli/answer.h"
#include "cli/arguments.h"
#include "cli/input.h"
#include "cli/render.h"
#include "cli/render_routes.h"
#include "cli/terminal.h"

#define PAGE_SIZE_ROUTES 100
#define STATUS_CREATED 201
#define STATUS_BAD_REQUEST 400

static void prepare(struct call *call, const char *method, const struct arguments *arguments)
{
    call_prepare_path(call, method, "/v1/routes");
    call_add_segment(call, slice_of(arguments->operands.items[0]));
}

static bool print_routes(const struct arguments *arguments, struct slice answer,
                         void (*render_table)(struct buffer *, struct slice), struct error *error)
{
    struct buffer out = {0};
    (arguments_has(arguments, "json") ? render_json_text : render_table)(&out, answer);
    bool ok = terminal_print(buffer_slice(&out), error);
    buffer_free(&out);
    return ok;
}

static bool print_done(const char *verb, const struct arguments *arguments, struct error *error)
{
    struct buffer out = {0};
    buffer_printf(&out, "%s ", verb);
    terminal_escape(&out, slice_of(arguments->operands.items[0]));
    buffer_put_char(&out, '\n');
    bool ok = terminal_print(buffer_slice(&out), error);
    buffer_free(&out);
    return ok;
}

/* Appends the page after `token` to the open array in `list`, and leaves the next token there. */
static bool read_page(struct client *client, struct call *call, struct buffer *token,
                      struct buffer *list, struct error *error)
{
    call_prepare_path(call, "GET", "/v1/routes");
    call_add_number(call, "limit", PAGE_SIZE_ROUTES);
    if (token->size)
        call_add_query(call, "page_token", buffer_slice(token));
    if (!answer_fetch(client, call, error))
        return false;
    struct slice page = buffer_slice(&call->answer);
    struct json_scanner routes =
        answer_enter(answer_member(page, SLICE("routes")), JSON_KIND_ARRAY);
    if (routes.fault)
        return error_set(error, "the answer holds no list of routes");
    for (struct slice route; answer_next_element(&routes, &route);) {
        if (list->data[list->size - 1] != '[')
            buffer_put_char(list, ',');
        buffer_put(list, route);
    }
    struct slice next = answer_text(page, "next_page_token");
    if (next.size && slice_equal(next, buffer_slice(token)))
        return error_set(error, "the server gave the same page of routes twice");
    token->size = 0;
    buffer_put(token, next);
    return true;
}

static bool run_ls(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct call call = {0};
    struct buffer token = {0};
    struct buffer list = {0};
    buffer_put_text(&list, "{\"next_page_token\":\"\",\"routes\":[");
    bool ok = read_page(client, &call, &token, &list, error);
    while (ok && token.size)
        ok = read_page(client, &call, &token, &list, error);
    buffer_put_text(&list, "]}");
    ok = ok && print_routes(arguments, buffer_slice(&list), render_routes, error);
    buffer_free(&list);
    buffer_free(&token);
    call_free(&call);
    return ok;
}

static bool run_info(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct call call = {0};
    prepare(&call, "GET", arguments);
    bool ok = answer_fetch(client, &call, error) &&
              print_routes(arguments, buffer_slice(&call.answer), render_route, error);
    call_free(&call);
    return ok;
}

/* The server names the first fault. These are the others. */
struct later_faults {
    struct fault_sink sink;
    size_t seen;
};

static void note_later_fault(struct fault_sink *sink, const struct fault *fault)
{
    if (CONTAINER_OF(sink, struct later_faults, sink)->seen++)
        terminal_note("%s%s%s (%s)", fault->pointer, *fault->pointer ? ": " : "", fault->problem,
                      fault->fix);
}

static bool read_rules(const char *source, struct buffer *rules, struct error *error)
{
    if (source[strspn(source, " \t\r\n")] != '{')
        return input_read_file(source + (*source == '@'), ROUTE_SOURCE_BYTES_MAX, rules, error);
    buffer_put_text(rules, source);
    return true;
}

static bool run_set(struct client *client, const struct arguments *arguments, struct error *error)
{
    static const char *const verbs[2][2] = {{"replaced", "created"},
                                            {"would replace", "would create"}};
    bool is_dry = arguments_has(arguments, "dry-run");
    struct buffer rules = {0};
    struct call call = {0};
    prepare(&call, "PUT", arguments);
    if (is_dry)
        call_add_query(&call, "dry_run", SLICE("true"));
    bool ok = read_rules(arguments->operands.items[1], &rules, error);
    call.body = buffer_slice(&rules);
    call.body_is_json = true;
    if (arguments_has(arguments, "json"))
        ok = ok && answer_print(client, &call, error);
    else
        ok = ok && client_send(client, &call, error) &&
             print_done(verbs[is_dry][call.status == STATUS_CREATED], arguments, error);
    if (call.status == STATUS_BAD_REQUEST)
        route_free(route_parse(call.body, &(struct later_faults){.sink = {note_later_fault}}.sink));
    call_free(&call);
    buffer_free(&rules);
    return ok;
}

static bool act(struct client *client, const struct arguments *arguments, const char *method,
                const char *suffix, const char *verb, struct error *error)
{
    struct call call = {0};
    prepare(&call, method, arguments);
    buffer_put_text(&call.target, suffix);
    bool ok = client_send(client, &call, error) && print_done(verb, arguments, error);
    call_free(&call);
    return ok;
}

static bool run_rm(struct client *client, const struct arguments *arguments, struct error *error)
{
    return act(client, arguments, "DELETE", "", "deleted", error);
}

static bool run_pause(struct client *client, const struct arguments *arguments, struct error *error)
{
    return act(client, arguments, "POST", "/pause", "paused", error);
}

static bool run_resume(struct client *client, const struct arguments *arguments,
                       struct error *error)
{
    return act(client, arguments, "POST", "/resume", "resumed", error);
}

#define ON_ONE_ROUTE .group = "route", .operands = "NAME", .operands_min = 1, .operands_max = 1

const struct command command_route_ls = {
    .group = "route",
    .name = "ls",
    .summary = "List the routes",
    .example = "leat route ls",
    .flags = FLAGS({SWITCH_FLAG("json", "print the list as JSON")}),
    .call = run_ls,
};

const struct command command_route_info = {
    ON_ONE_ROUTE,
    .name = "info",
    .summary = "Show a route's ports, and what each did with its input",
    .example = "leat route info triage",
    .flags = FLAGS({SWITCH_FLAG("json", "print it as JSON, which `route set` takes")}),
    .call = run_info,
};

const struct command command_route_set = {
    .group = "route",
    .name = "set",
    .operands = "NAME RULES",
    .operands_min = 2,
    .operands_max = 2,
    .summary = "Create or replace a route; RULES is JSON, a file, or - for stdin",
    .example = "leat route set triage triage.json --dry-run",
    .flags = FLAGS({SWITCH_FLAG("dry-run", "check it, and change nothing")},
                   {SWITCH_FLAG("json", "print the route as JSON")}),
    .call = run_set,
};

const struct command command_route_rm = {
    ON_ONE_ROUTE,
    .name = "rm",
    .summary = "Delete a route; its topics keep their messages",
    .example = "leat route rm triage",
    .call = run_rm,
};

const struct command command_route_pause = {
    ON_ONE_ROUTE,
    .name = "pause",
    .summary = "Make a route wait where it stands",
    .example = "leat route pause triage",
    .call = run_pause,
};

const struct command command_route_resume = {
    ON_ONE_ROUTE,
    .name = "resume",
    .summary = "Let a paused route go on",
    .example = "leat route resume triage",
    .call = run_resume,
};
