/* namespace.c: `namespace set`, `ls`, `info` and `rm`. */
#include "cli/client/answer.h"
#include "cli/commands/topics/number_flags.h"
#include "cli/render/listing.h"
#include "cli/render/outcome.h"
#include "cli/render/render.h"
#include "model/namespace_config.h"

#define PATH "/v1/namespaces"
#define PAGE_SIZE_NAMESPACES 100

static void prepare(struct client_call *call, const char *method, const struct arguments *arguments)
{
    call_prepare_path(call, method, PATH);
    call_add_segment(call, slice_of(arguments->operands.items[0]));
}

/* The rules that it has, as a PUT takes them: none if it is new. NULL on failure. */
static json_t *load_rules(struct client *client, struct client_call *call,
                          const struct arguments *arguments, struct error *error)
{
    prepare(call, "GET", arguments);
    call_want_fresh(call);
    json_t *rules = answer_load(client, call, error);
    json_object_del(rules, "name");
    json_object_del(rules, "usage");
    return call->status == CALL_NOT_FOUND ? json_object() : rules;
}

static json_t *part_of(json_t *rules, const char *name)
{
    if (!json_object_get(rules, name))
        json_object_set_new(rules, name, json_object());
    return json_object_get(rules, name);
}

static bool apply_flags(json_t *rules, const struct arguments *arguments, struct error *error)
{
    static const char *const fields[] = {NAMESPACE_LIMIT_NAMES};
    static const char *const flags[] = {"max-topics", "max-partitions", "max-bytes",
                                        "min-retention"};
    _Static_assert(COUNT_OF(flags) == COUNT_OF(fields), "one for each limit, in their order");
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        number_flags_set(rules, fields[i], arguments, flags[i], ZERO_REMOVES);
    number_flags_set_topic(part_of(rules, "defaults"), arguments, ZERO_REMOVES);
    number_flags_set_quota(part_of(rules, "quota"), arguments);
    return call_set_text(rules, "team", arguments_text(arguments, "team"), error) &&
           call_set_text(rules, "name_pattern", arguments_text(arguments, "name-pattern"), error);
}

static bool run_set(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct client_call call = {0};
    json_t *rules = load_rules(client, &call, arguments, error);
    bool ok = rules && apply_flags(rules, arguments, error);
    if (ok) {
        prepare(&call, "PUT", arguments);
        call_set_json(&call, json_incref(rules));
        ok = answer_print(client, &call, error);
    }
    json_decref(rules);
    call_free(&call);
    return ok;
}

/* 3, or with a limit 3/20. */
static void add_usage(struct buffer *cells, struct slice space, const char *used, const char *limit,
                      void (*put)(struct buffer *, uint64_t))
{
    put(cells, (uint64_t)answer_number(answer_member(space, SLICE("usage")), used));
    if (answer_number(space, limit)) {
        buffer_put_char(cells, '/');
        put(cells, (uint64_t)answer_number(space, limit));
    }
    table_end_cell(cells);
}

static void add_namespace(struct buffer *cells, struct slice space)
{
    table_add_text(cells, answer_text(space, "name"));
    add_usage(cells, space, "topics", "max_topics", buffer_put_decimal);
    add_usage(cells, space, "partitions", "max_partitions", buffer_put_decimal);
    add_usage(cells, space, "stored_bytes", "max_bytes", render_size);
    struct buffer team = {0};
    answer_put_text(&team, space, "team");
    table_add_text(cells, buffer_slice(&team));
    buffer_free(&team);
}

static void render_namespaces(struct buffer *out, struct slice listing)
{
    static const struct table_column columns[] = {
        {"NAME", false}, {"TOPICS", true}, {"PARTITIONS", true}, {"SIZE", true}, {"TEAM", false}};
    listing_put(out, answer_enter_list(listing, "namespaces"),
                (struct listing_table){"no namespaces", columns, COUNT_OF(columns), add_namespace});
}

static bool run_ls(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct buffer listing = {0};
    bool ok = answer_fetch_pages(client, "namespaces", PAGE_SIZE_NAMESPACES, &listing, error) &&
              answer_print_as(buffer_slice(&listing), arguments, render_namespaces, error);
    buffer_free(&listing);
    return ok;
}

static bool run_info(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct client_call call = {0};
    prepare(&call, "GET", arguments);
    return answer_print_and_free(client, &call, error);
}

static bool run_rm(struct client *client, const struct arguments *arguments, struct error *error)
{
    struct client_call call = {0};
    prepare(&call, "DELETE", arguments);
    bool ok = client_send(client, &call, error) &&
              outcome_print_done(arguments, "deleted", arguments->operands.items[0], error);
    call_free(&call);
    return ok;
}

const struct command command_namespace_set = {
    ON_ONE_NAME("namespace"),
    .name = "set",
    .summary = "Set limits, a quota or topic defaults; 0 removes one",
    .example = "leat namespace set shop --team checkout --max-topics 20 --retention 3d",
    .flags = FLAGS({TEXT_FLAG("team", "TEXT", "who it belongs to")},
                   {TEXT_FLAG("name-pattern", "P", "what a new topic's name must match")},
                   {INTEGER_FLAG("max-topics", 0, INT32_MAX, "cap on its topics")},
                   {INTEGER_FLAG("max-partitions", 0, INT32_MAX, "cap on all their partitions")},
                   {SIZE_FLAG("max-bytes", "cap on all that they store, as in 50GiB")},
                   {DURATION_FLAG("min-retention", "the shortest retention that one may have")},
                   QUOTA_FLAGS, TOPIC_SETTING_FLAGS),
    .prints_json = true,
    .call = run_set,
};

const struct command command_namespace_ls = {
    .group = "namespace",
    .name = "ls",
    .summary = "List the namespaces that have rules, and what each uses",
    .example = "leat namespace ls",
    .flags = FLAGS({JSON_FLAG}),
    .call = run_ls,
};

const struct command command_namespace_info = {
    ON_ONE_NAME("namespace"),
    .name = "info",
    .summary = "Show a namespace's rules and usage",
    .example = "leat namespace info shop",
    .prints_json = true,
    .call = run_info,
};

const struct command command_namespace_rm = {
    ON_ONE_NAME("namespace"),
    .name = "rm",
    .summary = "Delete a namespace's rules; its topics stay",
    .example = "leat namespace rm shop",
    .flags = FLAGS({JSON_FLAG}),
    .call = run_rm,
};
