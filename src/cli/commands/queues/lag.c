/* lag.c: `lag`, which shows how far behind each group is. */
#include <errno.h>
#include <unistd.h>

#include "cli/client/answer.h"
#include "cli/client/lookup.h"
#include "cli/client/topic_answer.h"
#include "cli/render/render_queues.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/terminal.h"

#define CLEAR_SCREEN "\x1b[H\x1b[2J"

struct lag_survey {
    struct client *client;
    const char *topic; /* Each of these two is NULL for all. */
    const char *group;
    bool is_watching;
    struct client_call groups;
    struct client_call lag;
    struct buffer listing;
};

/* Of all topics, some may be deleted meanwhile, and some be out of the user's reach. */
static bool ask(struct lag_survey *survey, struct client_call *call, struct error *error)
{
    if (survey->is_watching ? client_send_until_answered(survey->client, call, error)
                            : client_send(survey->client, call, error))
        return answer_check(call, error);
    call->answer.size = 0;
    return !survey->topic && (call->status == CALL_NOT_FOUND || call->status == CALL_FORBIDDEN);
}

static bool add_group(struct lag_survey *survey, const char *topic, struct slice group,
                      struct error *error)
{
    struct buffer *listing = &survey->listing;
    call_prepare(&survey->lag, "GET", topic, "/lag");
    call_add_query(&survey->lag, "group", group);
    if (!ask(survey, &survey->lag, error))
        return false;
    if (survey->lag.answer.size == 0)
        return true;
    /* The server knew both names, so they need no escapes. */
    buffer_printf(listing, "%s{\"topic\":\"%s\",\"group\":\"%.*s\"",
                  listing->data[listing->size - 1] == '[' ? "" : ",", topic, SLICE_PRINT(group));
    struct json_scanner members = answer_enter(buffer_slice(&survey->lag.answer), JSON_KIND_OBJECT);
    for (struct slice name, value; answer_next_member(&members, &name, &value);)
        if (!slice_is(name, "topic") && !slice_is(name, "group"))
            buffer_printf(listing, ",\"%.*s\":%.*s", SLICE_PRINT(name), SLICE_PRINT(value));
    buffer_put_char(listing, '}');
    return true;
}

static bool add_topic(struct lag_survey *survey, const char *topic, struct error *error)
{
    if (survey->group)
        return add_group(survey, topic, slice_of(survey->group), error);
    call_prepare(&survey->groups, "GET", topic, "/groups");
    bool ok = ask(survey, &survey->groups, error);
    struct json_scanner groups = answer_enter_list(buffer_slice(&survey->groups.answer), "groups");
    for (struct slice group; ok && answer_next_element(&groups, &group);)
        ok = add_group(survey, topic, answer_text(group, "name"), error);
    return ok;
}

static bool add_all_topics(struct lag_survey *survey, struct error *error)
{
    struct buffer listing = {0};
    bool ok = lookup_topics(survey->client, &listing, error);
    struct json_scanner topics = answer_enter_list(buffer_slice(&listing), "topics");
    for (struct slice topic; ok && answer_next_element(&topics, &topic);) {
        char *name = slice_duplicate(answer_text(topic, "name"));
        ok = topic_answer_is_stub(topic) || add_topic(survey, name, error);
        free(name);
    }
    buffer_free(&listing);
    return ok;
}

static bool show(struct lag_survey *survey, const struct arguments *arguments, struct error *error)
{
    survey->listing.size = 0;
    buffer_put_text(&survey->listing, "{\"groups\":[");
    if (!(survey->topic ? add_topic(survey, survey->topic, error) : add_all_topics(survey, error)))
        return false;
    buffer_put_text(&survey->listing, "]}");
    struct slice listing = buffer_slice(&survey->listing);
    if (!survey->is_watching)
        return answer_print_as(listing, arguments, render_lag, error);

    struct buffer out = {0};
    if (arguments_has(arguments, "json")) {
        terminal_escape(&out, listing);
    } else {
        buffer_put_text(&out, isatty(STDOUT_FILENO) ? CLEAR_SCREEN : "");
        render_lag(&out, listing);
    }
    buffer_put_char(&out, '\n');
    return terminal_print_and_free(&out, error);
}

static bool watch(struct lag_survey *survey, const struct arguments *arguments, struct error *error)
{
    interrupt_catch();
    if (!client_begin_long_run(survey->client, error))
        return false;
    while (show(survey, arguments, error))
        if (!interrupt_sleep(arguments_number(arguments, "interval")))
            return true;
    return error->code == EINTR;
}

static bool run_lag(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct lag_survey survey = {.client = client,
                                .topic = arguments_operand(arguments, 0),
                                .group = arguments_text(arguments, "group"),
                                .is_watching = arguments_has(arguments, "watch")};
    if (arguments_has(arguments, "interval") && !survey.is_watching)
        return error_set(error, "--interval needs --watch");
    bool ok = (survey.is_watching ? watch : show)(&survey, arguments, error);
    call_free(&survey.groups);
    call_free(&survey.lag);
    buffer_free(&survey.listing);
    return ok;
}

const struct command command_lag = {
    .name = "lag",
    .operands = "[TOPIC]",
    .operands_max = 1,
    .summary = "Show each group's backlog, age, rates and state",
    .example = "leat lag jobs --watch",
    .flags = FLAGS({TEXT_FLAG("group", "GROUP", "only this group"), .letter = 'g'},
                   {SWITCH_FLAG("watch", "show it again and again, until Ctrl-C"), .letter = 'w'},
                   {DURATION_FLAG("interval", "the time between two looks"), .initial = "2s"},
                   {JSON_FLAG}),
    .call = run_lag,
};
