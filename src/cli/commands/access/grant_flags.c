#include "cli/commands/access/grant_flags.h"

#include "base/nearest.h"
#include "cli/client/call.h"
#include "cli/client/document.h"
#include "model/grants.h"

/* Changes the list for one of the grant's patterns, which is empty for `admin`. */
typedef bool grant_edit(json_t *grants, const struct grant *grant, struct slice pattern,
                        struct error *error);

static bool refuse_action(const struct argument *argument, struct slice name, struct error *error)
{
    struct nearest nearest = {.word = name};
    for (enum action action = 0; action < ACTION_COUNT; action++)
        nearest_offer(&nearest, action_name(action));
    return error_set(error,
                     "--%s \"%.64s\" has an unknown action; did you mean %s? Write "
                     "action:pattern[,pattern...], or admin",
                     argument->flag->name, argument->text, nearest.best);
}

static bool parse(const struct argument *argument, struct grant *grant, struct error *error)
{
    const char *flag = argument->flag->name;
    *grant =
        (struct grant){.denies = strcmp(flag, "deny") == 0, .patterns = slice_of(argument->text)};
    struct slice name = slice_trim(slice_cut(&grant->patterns, ':'));
    grant->action = action_of_name(name);
    if (grant->action == ACTION_COUNT)
        return refuse_action(argument, name, error);
    if (grant->action == ACTION_ADMIN)
        return (!grant->denies && !grant->patterns.size) ||
               error_set(error, "admin takes no patterns, and cannot be denied");
    return grant->patterns.size ||
           error_set(error, "--%s %s needs a pattern, as in '%s:jobs,logs.*'", flag,
                     action_name(grant->action), action_name(grant->action));
}

static bool apply(json_t *grants, const struct argument *argument, grant_edit *edit,
                  struct error *error)
{
    struct grant grant;
    if (!parse(argument, &grant, error))
        return false;
    struct slice rest = grant.patterns;
    do {
        struct slice pattern = slice_trim(slice_cut(&rest, ','));
        struct error fault;
        if (grant.action != ACTION_ADMIN && !grant_pattern_check(pattern, &fault))
            return error_set(error, "--%s \"%.64s\": %s", argument->flag->name, argument->text,
                             fault.text);
        if (!edit(grants, &grant, pattern, error))
            return false;
    } while (rest.size);
    return true;
}

static bool apply_all(json_t *grants, const struct arguments *arguments, grant_edit *edit,
                      struct error *error)
{
    ARRAY_EACH (argument, &arguments->flags) {
        struct slice flag = slice_of(argument->flag->name);
        if ((slice_is(flag, "grant") || slice_is(flag, "deny")) &&
            !apply(grants, argument, edit, error))
            return false;
    }
    return true;
}

static bool denies(const json_t *entry)
{
    return strcmp(document_text(entry, "effect"), "deny") == 0;
}

static bool is_alike(const json_t *entry, const struct grant *grant)
{
    return strcmp(document_text(entry, "action"), action_name(grant->action)) == 0 &&
           denies(entry) == grant->denies;
}

/* Where the list holds it: the grant's index, and the pattern's in that. */
static bool find(const json_t *grants, const struct grant *grant, struct slice pattern,
                 size_t *entry, size_t *index)
{
    for (*entry = 0; *entry < json_array_size(grants); ++*entry) {
        if (!is_alike(json_array_get(grants, *entry), grant))
            continue;
        const json_t *patterns = json_object_get(json_array_get(grants, *entry), "patterns");
        for (*index = 0; *index < json_array_size(patterns); ++*index)
            if (slice_equal(document_string(json_array_get(patterns, *index)), pattern))
                return true;
        if (grant->action == ACTION_ADMIN)
            return true;
    }
    return false;
}

static json_t *entry_for(json_t *grants, const struct grant *grant)
{
    for (size_t i = 0; i < json_array_size(grants); i++)
        if (is_alike(json_array_get(grants, i), grant))
            return json_array_get(grants, i);
    json_t *entry = json_pack("{s:s,s:o*,s:s*}", "action", action_name(grant->action), "patterns",
                              grant->action == ACTION_ADMIN ? NULL : json_array(), "effect",
                              grant->denies ? "deny" : NULL);
    json_array_append_new(grants, entry);
    return entry;
}

static bool add_one(json_t *grants, const struct grant *grant, struct slice pattern,
                    struct error *error)
{
    size_t entry;
    size_t index;
    if (find(grants, grant, pattern, &entry, &index))
        return true;
    json_t *patterns = json_object_get(entry_for(grants, grant), "patterns");
    if (pattern.size)
        json_array_append_new(patterns, json_stringn(pattern.data, pattern.size));
    return json_array_size(patterns) <= GRANT_PATTERNS_MAX ||
           error_set(error, "grants may have %d patterns in all", GRANT_PATTERNS_MAX);
}

static bool remove_one(json_t *grants, const struct grant *grant, struct slice pattern,
                       struct error *error)
{
    size_t entry;
    size_t index;
    bool was_held = false;
    for (; find(grants, grant, pattern, &entry, &index); was_held = true) {
        json_t *patterns = json_object_get(json_array_get(grants, entry), "patterns");
        json_array_remove(patterns, index);
        if (json_array_size(patterns) == 0)
            json_array_remove(grants, entry);
    }
    return was_held ||
           error_set(error, "the user has no %s %s%s%.*s; `leat user info` shows the exact ones",
                     grant->denies ? "deny" : "grant", action_name(grant->action),
                     pattern.size ? ":" : "", SLICE_PRINT(pattern));
}

bool grant_flags_given(const struct arguments *arguments)
{
    return arguments_has(arguments, "grant") || arguments_has(arguments, "deny");
}

bool grant_flags_add(json_t *grants, const struct arguments *arguments, struct error *error)
{
    return apply_all(grants, arguments, add_one, error);
}

bool grant_flags_remove(json_t *grants, const struct arguments *arguments, struct error *error)
{
    return apply_all(grants, arguments, remove_one, error);
}

void grant_flags_put(struct buffer *out, const json_t *grants)
{
    for (size_t i = 0; i < json_array_size(grants); i++) {
        const json_t *entry = json_array_get(grants, i);
        const json_t *patterns = json_object_get(entry, "patterns");
        buffer_printf(out, "%s%s%s", i ? " " : "", denies(entry) ? "deny " : "",
                      document_text(entry, "action"));
        for (size_t j = 0; j < json_array_size(patterns); j++) {
            buffer_put_char(out, j ? ',' : ':');
            buffer_put(out, document_string(json_array_get(patterns, j)));
        }
    }
}
