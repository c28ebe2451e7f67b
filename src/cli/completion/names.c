#include "cli/completion/names.h"

#include "cli/client/answer.h"
#include "cli/login/connection.h"
#include "cli/login/contexts.h"

#define PATIENCE_MS 1000
#define PAGES_MAX 10

struct name_listing {
    const char *what;
    const char *path;   /* NULL for the groups of the line's topic. */
    const char *member; /* That holds the list, unless the answer is one. */
    const char *key;    /* Of each entry's name. */
};

#define TOPICS "/v1/topics?limit=1000", "topics", "name"

static const struct name_listing listings[] = {
    {"topic", TOPICS},
    {"parent", TOPICS},
    {"child", TOPICS},
    {"group", NULL, "groups", "name"},
    {"route", "/v1/routes?limit=100", "routes", "name"},
    {"remote", "/v1/remotes?nodes=false", "remotes", "name"},
    {"namespace", "/v1/namespaces?limit=100", "namespaces", "name"},
    {"user", "/v1/users", "users", "username"},
    {"member", "/v1/cluster/members", "members", "id"},
};

static void add_name(struct buffer *names, struct slice name)
{
    buffer_put(names, name);
    buffer_put_char(names, '\0');
}

static void add_contexts(struct buffer *names)
{
    struct contexts contexts;
    struct error ignored;
    if (contexts_read(&contexts, &ignored))
        for (void *entry = json_object_iter(contexts.entries); entry;
             entry = json_object_iter_next(contexts.entries, entry))
            add_name(names, slice_of(json_object_iter_key(entry)));
    contexts_close(&contexts);
}

static void add_listed(struct buffer *names, struct client *client,
                       const struct name_listing *listing, const char *topic)
{
    struct client_call call = {0};
    struct error ignored;
    struct slice token = {0};
    for (int page = 0; page < PAGES_MAX && (page == 0 || token.size); page++) {
        if (listing->path)
            call_prepare_path(&call, "GET", listing->path);
        else
            call_prepare(&call, "GET", topic, "/groups");
        if (token.size)
            call_add_query(&call, "page_token", token);
        if (!client_try_once(client, &call, PATIENCE_MS) || !answer_check(&call, &ignored))
            break;
        struct slice answer = buffer_slice(&call.answer);
        struct slice list = answer_member(answer, slice_of(listing->member));
        struct json_scanner entries = answer_enter(list.size ? list : answer, JSON_KIND_ARRAY);
        for (struct slice entry; answer_next_element(&entries, &entry);)
            add_name(names, answer_text(entry, listing->key));
        token = answer_text(answer, "next_page_token");
    }
    call_free(&call);
}

static void ask_server(struct buffer *names, const struct arguments *line,
                       const struct name_listing *listing)
{
    const char *topic = arguments_operand(line, 0);
    struct profile profile = {0};
    struct client *client = (listing->path || topic) && connection_resolve_silently(&profile, line)
                                ? client_open(&profile)
                                : NULL;
    if (client) {
        add_listed(names, client, listing, topic);
        client_close(client);
    }
    profile_free(&profile);
}

void names_find(struct buffer *names, const struct arguments *line, struct slice what)
{
    if (slice_is(what, "CONTEXT") || slice_is(what, "ctx"))
        add_contexts(names);
    for (size_t i = 0; i < COUNT_OF(listings); i++)
        if (slice_equal_folded(what, slice_of(listings[i].what)))
            ask_server(names, line, &listings[i]);
}
