/* report.c: `server report`, which sums up what each topic holds. */
#include <errno.h>

#include "cli/client/answer.h"
#include "cli/client/lookup.h"
#include "cli/render/render_topics.h"
#include "cli/terminal/progress.h"
#include "cli/terminal/terminal.h"

static bool report(struct client *client, struct slice listing, bool as_json, struct error *error)
{
    int width = render_name_width(listing);
    size_t count = answer_count(listing, "topics");
    size_t read = 0;
    struct render_totals totals = {0};
    struct client_call call = {0};
    struct buffer out = {0};
    json_t *rows = json_array();
    bool ok = true;
    struct json_scanner topics = answer_enter_list(listing, "topics");
    for (struct slice topic; ok && answer_next_element(&topics, &topic);) {
        if (!lookup_topic(client, answer_text(topic, "name"), &call, error))
            ok = error->code == ENOENT; /* Deleted since it was listed. */
        else if (as_json)
            json_array_append_new(rows, render_report_json(buffer_slice(&call.answer)));
        else
            render_report_row(&out, width, buffer_slice(&call.answer), &totals);
        progress_show("read %zu of %zu topics", ++read, count);
    }
    render_report_end(&out, width, &totals);
    ok = ok && (as_json ? answer_print_value(json_pack("{s:O}", "topics", rows), error)
                        : terminal_print(buffer_slice(&out), error));
    json_decref(rows);
    buffer_free(&out);
    call_free(&call);
    return ok;
}

static bool run_report(struct client *client, const struct arguments *arguments,
                       struct error *error)
{
    struct buffer listing = {0};
    bool ok = lookup_topics(client, &listing, error) &&
              report(client, buffer_slice(&listing), arguments_has(arguments, "json"), error);
    buffer_free(&listing);
    return ok;
}

const struct command command_server_report = {
    .group = "server",
    .name = "report",
    .summary = "Show each topic's messages and size",
    .example = "leat server report",
    .flags = FLAGS({JSON_FLAG}),
    .call = run_report,
};
